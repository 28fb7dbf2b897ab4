import { type Flags, withFiles, withoutPaths } from "./arguments.ts";
import type { Runner } from "./runner.ts";
import { programOf, values } from "./shell.ts";

const FLAGS: Flags = {
  valued: `-c --config -t --testNamePattern --reporter --outputFile --project --environment --pool --mode --exclude
    --maxWorkers --minWorkers --maxConcurrency --testTimeout --hookTimeout --bail --retry --workspace
    --coverage.provider --coverage.reporter`,
  plain: "--run --coverage --globals --dom --silent --passWithNoTests --allowOnly --typecheck --isolate -u --update",
  unsafe: "-r --root --dir --shard --changed -w --watch",
};

export const vitest: Runner = {
  match: ([program]) => (programOf(program) === "vitest" ? 1 : 0),

  narrow({ args }, files) {
    if (values(args).some((word) => /^(watch|dev|related|bench|list|init|typecheck)$/.test(word))) return undefined;
    const flags = withoutPaths(args, FLAGS);
    return withFiles(flags && ["run", ...flags], files, /\.[cm]?[jt]sx?$/);
  },
};
