// Loaded into slipway's own process, to measure it or to switch a lever off. The product has no option for either.
import { writeFileSync } from "node:fs";

const { BENCH_USAGE: usageFile, BENCH_FORGET: forget } = process.env;
delete process.env.NODE_OPTIONS;

process.on("exit", () => writeFileSync(usageFile, JSON.stringify(process.resourceUsage())));

if (forget) {
  const { load } = await import("../dist/cli/bundle.js");
  const { Checker } = load("./checker.js");
  const { run } = Checker.prototype;
  let repeat = 100;
  Checker.prototype.run = function (commit, command, conditions) {
    return run.call(this, commit, command, { ...conditions, repeat: repeat++ });
  };
}
