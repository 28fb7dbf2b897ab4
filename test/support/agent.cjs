// A command agent that follows a script: the steps for "role:task", else for "role", one a call, the last repeated.
// The suite starts it hundreds of times, and Node starts CommonJS faster.
const { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");

const sleep = (seconds = 0) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);

const folder = process.argv[2];
const { SLIPWAY_ROLE: role, SLIPWAY_TASK: task, SLIPWAY_RESULT: resultFile, SLIPWAY_MODEL: model } = process.env;
const script = JSON.parse(readFileSync(join(folder, "script.json"), "utf8"));
const log = join(folder, "calls.jsonl");
const name = role === "reviewer" && task ? "task-reviewer" : role;
const key = [`${name}:${task}`, name].find((one) => one in script);
const earlier = readFileSync(log, "utf8")
  .split("\n")
  .filter((line) => line.startsWith(`${JSON.stringify({ role, task }).slice(0, -1)},"model"`));
const steps = [script[key] ?? {}].flat();
const step = steps[Math.min(earlier.length, steps.length - 1)];
const call = {
  role,
  task,
  model,
  effort: process.env.SLIPWAY_EFFORT,
  cwd: process.cwd(),
  pid: process.pid,
  prompt: readFileSync(0, "utf8"),
};
appendFileSync(log, `${JSON.stringify(call)}\n`);

for (const [path, text] of Object.entries(step.write ?? {})) {
  mkdirSync(dirname(path), { recursive: true });
  if (text === null) rmSync(path);
  else writeFileSync(path, text);
}
if (step.sh) require("node:child_process").execFileSync("bash", ["-c", step.sh], { stdio: "inherit" });
sleep(step.sleep);
if (step.exit === undefined)
  writeFileSync(resultFile, step.raw ?? JSON.stringify({ status: "ok", executive_summary: "Done.", ...step.result }));
appendFileSync(join(folder, "finished.txt"), `${role}:${task ?? ""}\n`);
sleep(step.linger);
process.exit(step.exit ?? 0);
