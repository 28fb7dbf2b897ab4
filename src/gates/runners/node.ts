import { createRequire } from "node:module";
import { join } from "node:path";
import { type Flags, withFiles, withoutPaths } from "./arguments.ts";
import type { Runner } from "./runner.ts";
import { installRuntime, preloadOption, RUNTIME, readRuntimeReports } from "./runtime.ts";
import { programOf, quoted, texts, values } from "./shell.ts";

type NodeFlags = (options: string[], folder: string, defaultReporter: string) => string[];
const nodeFlags: NodeFlags = createRequire(import.meta.url)(join(RUNTIME, "node-flags.cjs"));

const FLAGS: Flags = {
  valued: `-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists
    --disable-warning --tsconfig --test-reporter --test-reporter-destination --test-name-pattern --test-skip-pattern
    --test-concurrency --test-timeout --test-isolation --experimental-test-isolation --test-global-setup
    --test-coverage-include --test-coverage-exclude --test-coverage-lines --test-coverage-branches
    --test-coverage-functions --test-random-seed --experimental-test-tag-filter`,
  plain: `--test --test-only --test-force-exit --test-update-snapshots --enable-source-maps --expose-gc --trace-warnings
    --experimental-test-coverage --experimental-test-module-mocks --experimental-test-snapshots --experimental-sqlite
    --experimental-strip-types --experimental-transform-types --experimental-vm-modules
    --test-forbid-only --test-randomize --test-coverage-include-all`,
  unsafe: "--test-shard --test-rerun-failures --watch",
};

/** Whether `--test` is Node's own flag, and not an argument of a script. */
function hasTestFlag(args: string[]): boolean {
  const at = args.indexOf("--test");
  const valued = FLAGS.valued.split(/\s+/);
  return at >= 0 && args.slice(0, at).every((arg, index) => /^-./.test(arg) || valued.includes(args[index - 1] ?? ""));
}

/** node:test. Its variables and its reader also serve the other JavaScript runners. */
export const node: Runner = {
  match: ([program, ...args]) => (/^(node|tsx)$/.test(programOf(program)) && hasTestFlag(args) ? 1 : 0),

  // This saves the second start of Node that the preload needs.
  instrument({ head, args }, { reports, env, alone }) {
    if (!alone || head.length > 1 || programOf(head[0]?.value) !== "node") return undefined;
    const options = [...(env.NODE_OPTIONS ?? "").split(/\s+/), ...values(args)];
    return [...nodeFlags(options, installRuntime(reports), "spec").map(quoted), ...texts(args)];
  },

  variables: (reports) => ({ NODE_OPTIONS: preloadOption(reports) }),
  read: readRuntimeReports,

  narrow({ head, args }, files) {
    // Node would read such a path as a glob.
    if (files.some((file) => /[*?[\]{}]/.test(file))) return undefined;
    const hasLoader = values([...head, ...args]).some((word) =>
      /(^|\/)tsx$|^(-r|--(import|require|loader))/.test(word),
    );
    return withFiles(withoutPaths(args, FLAGS), files, hasLoader ? /\.[cm]?[jt]sx?$/ : /\.[cm]?[jt]s$/);
  },
};
