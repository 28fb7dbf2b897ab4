// A command agent that follows a script: the steps for "role:task", else for "role", one a call, the last repeated.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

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
if (step.sh) execFileSync("bash", ["-c", step.sh], { stdio: "inherit" });
await sleep((step.sleep ?? 0) * 1000);
if (step.exit === undefined)
  writeFileSync(resultFile, step.raw ?? JSON.stringify({ status: "ok", executive_summary: "Done.", ...step.result }));
appendFileSync(join(folder, "finished.txt"), `${role}:${task ?? ""}\n`);
await sleep((step.linger ?? 0) * 1000);
process.exit(step.exit ?? 0);
