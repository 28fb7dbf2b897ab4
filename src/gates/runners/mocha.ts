import { type Flags, withFiles, withoutPaths } from "./arguments.ts";
import type { Runner } from "./runner.ts";
import { programOf } from "./shell.ts";

const FLAGS: Flags = {
  valued: `-r --require -R --reporter -O --reporter-option -t --timeout -s --slow -u --ui -g --grep -f --fgrep -j --jobs
    -n --node-option --config --extension --file --ignore --exclude --retries --import --loader --spec`,
  plain: "--recursive --exit -b --bail -p --parallel --check-leaks --forbid-only --full-trace -c --color --colors",
  dropped: "--spec",
  unsafe: "-w --watch",
};

export const mocha: Runner = {
  match: ([program]) => (/^_?mocha$/.test(programOf(program)) ? 1 : 0),
  narrow: ({ args }, files) => withFiles(withoutPaths(args, FLAGS), files, /\.[cm]?[jt]sx?$/),
};
