const QUIETLY = "--ignore-scripts --no-audit --no-fund";

interface PackageManager {
  program: string;
  lockfiles: string[];
  locked: string;
  unlocked: string;
  relock: string;
  rebuild: string;
  /** Runs a script in each package of a monorepo that has it. */
  inPackages(script: string): string;
}

const NPM: PackageManager = {
  program: "npm",
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
  locked: `npm ci ${QUIETLY}`,
  unlocked: `npm install --no-package-lock ${QUIETLY}`,
  relock: `npm install --package-lock-only ${QUIETLY}`,
  rebuild: "npm rebuild",
  inPackages: (script) => `npm ${script === "test" ? "" : "run "}${script} --workspaces --if-present`,
};

const PNPM: PackageManager = {
  program: "pnpm",
  lockfiles: ["pnpm-lock.yaml"],
  locked: "pnpm install --frozen-lockfile --ignore-scripts",
  unlocked: "pnpm install --no-lockfile --ignore-scripts",
  relock: "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
  // The install has checked the lockfile against the registry, which can't be asked again without the login.
  rebuild: "pnpm_config_trust_lockfile=true pnpm rebuild --recursive --pending",
  inPackages: (script) => `pnpm -r --no-bail ${script === "test" ? "" : "run "}${script}`,
};

const YARN_1: PackageManager = {
  ...NPM,
  program: "yarn",
  lockfiles: ["yarn.lock"],
  locked: "yarn install --frozen-lockfile --ignore-scripts",
  unlocked: "yarn install --no-lockfile --ignore-scripts",
  relock: "yarn install --ignore-scripts",
};

const YARN: PackageManager = {
  ...YARN_1,
  locked: "yarn install --immutable --mode=skip-build",
  unlocked: "yarn install --no-immutable --mode=skip-build",
  relock: "yarn install --no-immutable --mode=update-lockfile",
  rebuild: "yarn rebuild",
  inPackages: (script) => `yarn workspaces foreach --all run ${script}`,
};

/** The one that package.json names, else the one whose lockfile is there. */
export function packageManager(manifest: string, has: (path: string) => boolean): PackageManager {
  const named = /"packageManager"\s*:\s*"(\w+@\d+)/.exec(manifest)?.[1] ?? "";
  const yarn = has(".yarnrc.yml") || /^yarn@(?!1$)/.test(named) ? YARN : YARN_1;
  const all = [PNPM, yarn, NPM];
  return (
    all.find(({ program }) => named.startsWith(`${program}@`)) ??
    all.find(({ lockfiles }) => lockfiles.some(has)) ??
    (has("pnpm-workspace.yaml") ? PNPM : NPM)
  );
}
