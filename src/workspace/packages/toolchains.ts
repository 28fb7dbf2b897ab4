import { packageManager } from "./package-managers.ts";

/** What a tree's root holds, as far as finding its commands goes. */
export interface Clues {
  has(path: string): boolean;
  /** The text of a manifest at the root, or "". */
  text(path: string): string;
  some(pattern: RegExp): boolean;
  scripts: Record<string, string>;
  /** The names of the scripts in the package.json files below the root. */
  innerScripts: string[];
}

export interface Commands {
  setup?: string;
  test?: string;
  build?: string;
  lint?: string;
  typecheck?: string;
}

export interface Toolchain extends Commands {
  /** Brings the lockfile in line with the manifests. */
  relock?: string;
  /** Runs the packages' install scripts. `setup` leaves them out, since it can read the user's registry login. */
  rebuild?: string;
  /** Runs the project's own install scripts, whose results depend on its source and so can't be shared. */
  refresh?: string;
}

export const LOCKFILES = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "uv.lock",
  "go.sum",
  "Cargo.lock",
];

export const isLockfile = (path: string): boolean => LOCKFILES.includes(path.slice(path.lastIndexOf("/") + 1));

/** Files that decide what an install gives. */
export const MANIFESTS = [
  ...LOCKFILES,
  ..."package.json pnpm-workspace.yaml .pnpmfile.?js .npmrc .yarnrc .yarnrc.yml *.patch".split(" "),
  ..."pyproject.toml setup.py setup.cfg requirements*.txt poetry.lock".split(" "),
  ..."go.mod go.work Cargo.toml Gemfile* composer.*".split(" "),
];

const inTurn = (commands: (string | undefined)[]): string | undefined =>
  commands.filter(Boolean).join(" && ") || undefined;

/** Install scripts that only put git hooks in place, which a workspace neither needs nor allows. */
const INSTALLS_HOOKS = /husky|lefthook|simple-git-hooks|core\.hooksPath/;

function node({ has, text, some, scripts, innerScripts }: Clues): Toolchain | undefined {
  const ownTests = some(/(^|\/)[^/]+[._-]test\.[cm]?js$|^test\/.*\.[cm]?js$/) ? "node --test" : undefined;
  if (!has("package.json")) return ownTests ? { test: ownTests } : undefined;
  const manager = packageManager(text("package.json"), has);
  const locked = manager.lockfiles.some(has);
  const monorepo = has("pnpm-workspace.yaml") || text("package.json").includes('"workspaces"');
  const needsPackages = monorepo || /"(dev|optional)?dependencies"\s*:\s*\{\s*"/i.test(text("package.json"));
  const script = (...names: string[]): string | undefined => {
    const name = names.find((one) => scripts[one]);
    return name && `${manager.program} run ${name}`;
  };
  const inPackages = (name: string): string | undefined =>
    monorepo && innerScripts.includes(name) ? manager.inPackages(name) : undefined;
  const tested = scripts.test && !scripts.test.includes("no test specified");
  return {
    ...(needsPackages && { setup: locked ? manager.locked : manager.unlocked, rebuild: manager.rebuild }),
    relock: locked ? manager.relock : undefined,
    refresh: inTurn(
      ["postinstall", "prepare"].flatMap((name) => [
        inPackages(name),
        INSTALLS_HOOKS.test(scripts[name] ?? "") ? undefined : script(name),
      ]),
    ),
    test: tested ? `${manager.program} test` : (inPackages("test") ?? ownTests),
    build: script("build") ?? inPackages("build"),
    lint: script("lint"),
    typecheck: script("typecheck", "type-check", "check-types", "check:types"),
  };
}

/** The extra of a pyproject.toml that holds what its tests need. */
function testExtra(project: string): string | undefined {
  const table = project.split(/^(?=\[)/m).find((text) => text.startsWith("[project.optional-dependencies]"));
  return ["test", "tests", "testing", "dev"].find((name) => new RegExp(`^${name}\\s*=`, "m").test(table ?? ""));
}

function python({ has, text, some }: Clues): Toolchain | undefined {
  const packaged = ["pyproject.toml", "setup.py"].some(has);
  const requirements = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"].filter(has);
  const tested = some(/(^|\/)(test_[^/]+|[^/]+_test)\.py$/);
  if (!packaged && !requirements.length && !tested) return undefined;
  const project = text("pyproject.toml");
  const extra = testExtra(project);
  const needsPackages =
    extra ||
    /^dependencies\s*=\s*\[\s*["'#]|tool\.poetry|install_requires/m.test(
      project + text("setup.py") + text("setup.cfg"),
    );
  const wanted = [
    ...requirements.map((file) => `-r ${file}`),
    ...(packaged && needsPackages ? [`-e '.${extra ? `[${extra}]` : ""}'`] : []),
  ];
  const pip = wanted.length
    ? `python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install --retries 1 pytest ${wanted.join(" ")}`
    : undefined;
  return {
    setup: has("uv.lock") ? `uv sync --frozen${extra ? ` --extra ${extra}` : ""}` : pip,
    relock: has("uv.lock") ? "uv lock" : undefined,
    test: tested || has("pytest.ini") || project.includes("[tool.pytest") ? "python3 -m pytest" : undefined,
    lint: project.includes("[tool.ruff") || has("ruff.toml") ? "ruff check --no-cache ." : undefined,
    typecheck: project.includes("[tool.mypy]") || has("mypy.ini") ? "mypy ." : undefined,
  };
}

function go({ has, text }: Clues): Toolchain | undefined {
  if (!has("go.mod")) return undefined;
  const requires = /^require\b/m.test(text("go.mod")) && !has("vendor/modules.txt");
  return {
    setup: requires ? "go mod download" : undefined,
    relock: requires ? "go list -mod=mod -deps -test ./..." : undefined,
    test: "go test ./...",
    // Besides its own checks, vet compiles every package.
    lint: "go vet ./...",
  };
}

function cargo({ has }: Clues): Toolchain | undefined {
  if (!has("Cargo.toml")) return undefined;
  return {
    setup: "cargo fetch",
    relock: has("Cargo.lock") ? "cargo fetch" : undefined,
    test: "cargo test --workspace",
  };
}

/** The commands of each toolchain that the tree uses, run one after another. */
export function detectToolchain(clues: Clues): Toolchain {
  const found = [node, python, go, cargo].flatMap((toolchain) => toolchain(clues) ?? []);
  // Stray test files of another language, such as fixtures, don't make a second toolchain.
  const declared = [node, python, go, cargo].flatMap(
    (toolchain) => (toolchain({ ...clues, some: () => false }) && toolchain(clues)) || [],
  );
  const chosen = declared.some(({ test }) => test) ? declared : found;
  const joined = (purpose: keyof Toolchain): string | undefined => inTurn(chosen.map((one) => one[purpose]));
  const make = /^test\s*:/m.test(clues.text("Makefile")) ? "make test" : undefined;
  return {
    setup: joined("setup"),
    relock: joined("relock"),
    rebuild: joined("rebuild"),
    refresh: joined("refresh"),
    test: joined("test") ?? make,
    build: joined("build"),
    lint: joined("lint"),
    typecheck: joined("typecheck"),
  };
}
