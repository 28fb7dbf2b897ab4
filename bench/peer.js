import { execFile } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { NODE } from "../test/support/samples.js";
import { most, times } from "./figures.js";
import { filesOf, planOf, sourceOf } from "./product.js";
import { standInProject } from "./stand-in.js";
import { tidily, timedRun } from "./timed.js";

const PEER = "ralphy-cli@4.7.2";
const SCALE = 0.1;

const execute = promisify(execFile);

async function install(tell) {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "slipway-bench", PEER);
  const program = join(folder, "node_modules/ralphy-cli/bin.js");
  if (existsSync(program)) return program;
  tell(`Installing ${PEER} (431 MB) in ${folder}`);
  mkdirSync(folder, { recursive: true });
  await execute("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", PEER]);
  return program;
}

/** It sends nothing anywhere unless a webhook, an issue or a pull request is asked for, and none is. */
async function runPeer(program, user, tasks) {
  const list = tasks.map(({ id, level }) => ({ title: `Write ${id}`, completed: false, parallel_group: level }));
  user.commit({ "tasks.yaml": JSON.stringify({ tasks: list }) });
  const env = { HOME: user.home, PATH: [join(user.shared, "bin"), user.env.PATH].join(delimiter) };
  const args = [program, "--yaml", "tasks.yaml", "--parallel", "--max-parallel", "16", "--no-browser"];
  const startedAt = Date.now();
  const { stdout } = await execute(process.execPath, args, {
    cwd: user.root,
    env: { ...env, STAND_IN_FOLDER: user.shared },
  });
  if (!tasks.every((task) => user.read(sourceOf(task)))) throw new Error(`${PEER} left tasks undone:\n${stdout}`);
  return (Date.now() - startedAt) / 1000;
}

/** Both tools build one graph at the same time, with a stand-in that sleeps a tenth of each builder's seconds. */
export async function peerRows(workload, tell) {
  const program = await install(tell);
  const { tasks } = workload;
  const work = tasks.map((task) => ({ id: task.id, files: filesOf(tasks, task), seconds: SCALE * task.part.seconds }));
  const [theirs, ours] = await tidily(async (context) => {
    const [peer, user] = [standInProject(context, NODE, work), standInProject(context, NODE, work)];
    const runs = [runPeer(program, peer, tasks), timedRun(user, ["--plan", user.file("plan.yaml", planOf(workload))])];
    await Promise.allSettled(runs);
    return Promise.all(runs);
  });
  const ratio = theirs / ours.seconds;
  const reviewed = theirs / (ours.seconds + SCALE * workload.verifier.seconds);
  return [
    {
      measure: `Against \`${PEER}\`, same graph and stand-in, side by side`,
      target: "at least 2× faster",
      found: `${times(ratio)}: ${ours.seconds.toFixed(1)} s against ${theirs.toFixed(1)} s, where the longest task takes ${most(work, ({ seconds }) => seconds).toFixed(1)} s. Our reviews answer at once; with their recorded time it would be ${times(reviewed)} (computed)`,
      met: ratio >= 2,
    },
  ];
}
