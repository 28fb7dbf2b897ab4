// slipway's own time and memory, with agents that take none.
import { execFileSync } from "node:child_process";
import { MAIN } from "../test/support/project.js";
import { builds, NODE, task } from "../test/support/samples.js";
import { middle, most, times } from "./figures.js";
import { standInProject } from "./stand-in.js";
import { tidily, timedRun } from "./timed.js";

const ids = (count) => Array.from({ length: count }, (_, i) => `t${i + 1}`);

const note = (id) => ({
  planned: task(id, { owns: [`docs/${id}.md`], proof: "none", check: `test -s docs/${id}.md` }),
  files: { [`docs/${id}.md`]: `About ${id}.\n` },
});

async function runInstantly(context, files, tasks, sandbox) {
  const work = tasks.map(({ planned, files: written }) => ({ id: planned.id, files: written }));
  const user = standInProject(context, files, work, sandbox);
  const plan = user.file("plan.yaml", { goal: "Do the work", tasks: tasks.map(({ planned }) => planned) });
  return { ...(await timedRun(user, ["--plan", plan])), user };
}

/** For a chain of tasks, the milliseconds from each checkpoint to the start of the next task's agent. */
const handOvers = (files, count) =>
  tidily(async (context) => {
    const chain = ids(count).map((id, i) => ({
      planned: task(id, { after: i ? [`t${i}`] : [] }),
      files: builds(id).write,
    }));
    const { entries } = await runInstantly(context, files, chain);
    const checkpoints = entries.filter(({ type }) => type === "checkpoint");
    const starts = entries.filter(({ type, role }) => type === "job-started" && role === "builder");
    return starts.slice(1).map(({ at }, i) => at - checkpoints[i].at);
  });

const spread = (gaps) => `${middle(gaps)} ms (median of ${gaps.length}; the longest ${most(gaps)} ms)`;

export async function latencyRows() {
  const gaps = await handOvers(NODE, 10);
  const measure = "From a task being ready to its agent being started";
  return [{ measure, target: "under 100 ms", found: spread(gaps), met: middle(gaps) < 100 }];
}

export async function workspaceRows() {
  const bulk = Array.from({ length: 50_000 }, (_, i) => [`data/${i % 250}/${i}.txt`, `${i % 500}\n`]);
  const gaps = await handOvers({ ...NODE, ...Object.fromEntries(bulk) }, 4);
  const measure = "A warm workspace for the next task, at 50,000 files";
  return [{ measure, target: "under 1 s", found: spread(gaps), met: middle(gaps) < 1000 }];
}

function commandMs({ root, env }, ...args) {
  const once = () => {
    const startedAt = performance.now();
    execFileSync(process.execPath, [MAIN, ...args], { cwd: root, env, stdio: "ignore" });
    return Math.round(performance.now() - startedAt);
  };
  return middle(Array.from({ length: 9 }, once));
}

/** The tasks each write a line of prose, with no sandbox, so that no fixed cost of a command hides slipway's growth. */
const runOfNotes = (count) =>
  tidily(async (context) => {
    const run = await runInstantly(context, NODE, ids(count).map(note), false);
    return { ...run, help: commandMs(run.user, "--help"), status: commandMs(run.user, "status") };
  });

export async function scaleRows() {
  const [few, many] = [await runOfNotes(100), await runOfNotes(1000)];
  const [time, memory] = [many.seconds / few.seconds, many.peakMb / few.peakMb];
  return [
    {
      measure: "1,000 tasks against 100, instant agents",
      target: "at most 11× the time and memory",
      found: `${times(time, 1)} the time (${many.seconds.toFixed(0)} s, ${few.seconds.toFixed(1)} s); ${times(memory, 1)} the peak memory (${many.peakMb.toFixed(0)} MB, ${few.peakMb.toFixed(0)} MB)`,
      met: time <= 11 && memory <= 11,
    },
    {
      measure: "`--help`, and `status` on a run of 1,000 tasks",
      target: "under 150 ms",
      found: `${many.help} ms; ${many.status} ms (medians of 9)`,
      met: Math.max(many.help, many.status) < 150,
    },
  ];
}
