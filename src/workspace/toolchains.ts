/** What a tree's root holds, as far as finding its commands goes. */
export interface Clues {
  has(path: string): boolean;
  /** The text of a manifest at the root, or "". */
  text(path: string): string;
  some(pattern: RegExp): boolean;
  scripts: Record<string, string>;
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
  /** Makes again what the project's own install scripts derive from its source. */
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
  ...[
    "package.json",
    "pnpm-workspace.yaml",
    ".npmrc",
    ".yarnrc.yml",
    "*.patch",
    "go.mod",
    "go.work",
    "Cargo.toml",
    "Gemfile*",
    "composer.*",
  ],
  ...["pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "poetry.lock"],
];

function node({ has, text, some, scripts }: Clues): Toolchain | undefined {
  const ownTests = some(/(^|\/)[^/]+[._-]test\.[cm]?js$|^test\/.*\.[cm]?js$/) ? "node --test" : undefined;
  if (!has("package.json")) return ownTests ? { test: ownTests } : undefined;
  const berry = has(".yarnrc.yml");
  const manager = has("pnpm-lock.yaml") || has("pnpm-workspace.yaml") ? "pnpm" : has("yarn.lock") ? "yarn" : "npm";
  const locked = LOCKFILES.slice(0, 4).some(has);
  const installs = {
    npm: locked ? "npm ci --no-audit --no-fund" : "npm install --no-package-lock --no-audit --no-fund",
    pnpm: locked ? "pnpm install --frozen-lockfile" : "pnpm install --no-lockfile",
    yarn: `yarn install ${berry ? "--immutable" : "--frozen-lockfile"}`,
  };
  const relocks = {
    npm: "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
    pnpm: "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
    yarn: `yarn install ${berry ? "--mode=update-lockfile --no-immutable" : "--ignore-scripts"}`,
  };
  const monorepo = has("pnpm-workspace.yaml") || text("package.json").includes('"workspaces"');
  const inPackages = {
    npm: "npm test --workspaces --if-present",
    pnpm: "pnpm -r --no-bail test",
    yarn: "npm test --workspaces --if-present",
  };
  const script = (...names: string[]): string | undefined => {
    const name = names.find((one) => scripts[one]);
    return name && `${manager} run ${name}`;
  };
  const tested = scripts.test && !scripts.test.includes("no test specified");
  return {
    setup:
      monorepo || /"(dev|optional)?dependencies"\s*:\s*\{\s*"/i.test(text("package.json"))
        ? installs[manager]
        : undefined,
    relock: locked ? relocks[manager] : undefined,
    refresh:
      ["postinstall", "prepare"]
        .flatMap((name) => (scripts[name]?.includes("husky") ? [] : (script(name) ?? [])))
        .join(" && ") || undefined,
    test: tested ? `${manager} test` : monorepo ? inPackages[manager] : ownTests,
    build: script("build"),
    lint: script("lint"),
    typecheck: script("typecheck", "type-check", "check-types", "check:types"),
  };
}

function python({ has, text, some }: Clues): Toolchain | undefined {
  const packaged = ["pyproject.toml", "setup.py"].some(has);
  const requirements = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"].filter(has);
  const tested = some(/(^|\/)(test_[^/]+|[^/]+_test)\.py$/);
  if (!packaged && !requirements.length && !tested) return undefined;
  const project = text("pyproject.toml");
  const extra = /^\[project\.optional-dependencies\][^[]*?(?:\[[^\]]*\][^[]*?)*?^(tests?|testing|dev)\s*=/m.exec(
    project,
  )?.[1];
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
    ? `python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install pytest ${wanted.join(" ")}`
    : undefined;
  return {
    setup: has("uv.lock") ? "uv sync --frozen" : pip,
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
  const joined = (purpose: keyof Toolchain): string | undefined =>
    chosen.flatMap((one) => one[purpose] ?? []).join(" && ") || undefined;
  const make = /^test\s*:/m.test(clues.text("Makefile")) ? "make test" : undefined;
  return {
    setup: joined("setup"),
    relock: joined("relock"),
    refresh: joined("refresh"),
    test: joined("test") ?? make,
    build: joined("build"),
    lint: joined("lint"),
    typecheck: joined("typecheck"),
  };
}
