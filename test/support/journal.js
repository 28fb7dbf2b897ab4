import { execFileSync } from "node:child_process";
import { NO_TOKENS } from "../../dist/domain/job.js";
import { planSchema } from "../../dist/domain/plan.js";
import { scheduleOf } from "../../dist/plan/schedule.js";
import { builds, task } from "./samples.js";

/**
 * Writes the journal of a finished run, for exact times and prices. A job's `turns` are pairs of seconds since the
 * start, and `more` holds other events as [seconds, event].
 */
export function recordRun(repo, run, { tasks, jobs, more = [], end, status = "verified", flow = "build", ...rest }) {
  const { settings, request, reason, critical = [], goal = "Do the work", from = 0 } = rest;
  const snapshot = repo.git("rev-parse", "HEAD");
  const ofJob = ({ turns, usd, tokens, ...given }, i) => {
    const job = { job: `${run}/${i}`, key: `${given.role}/${i}`, model: "sonnet", ...given };
    const typeOf = (place) => (place % 2 ? "job-handed" : place ? "job-turn" : "job-started");
    return [
      ...turns.map((at, place) => [at, { ...job, type: typeOf(place) }]),
      ...(usd || tokens ? [[turns[1], { type: "spend", job: job.job, usd, tokens: tokens ?? NO_TOKENS }]] : []),
    ];
  };
  const events = [
    [
      0,
      {
        type: "started",
        version: 1,
        run,
        flow,
        request,
        snapshot,
        root: repo.root,
        settings: { budget: 20, ...settings },
      },
    ],
    [0, { type: "status", status: "running" }],
    ...(tasks ? [[0, { type: "planned", plan: planSchema.parse({ goal, tasks }), critical }]] : []),
    ...jobs.flatMap(ofJob),
    ...more,
    [end, { type: "status", status, reason }],
  ];
  const lines = events
    .sort(([a], [b]) => a - b)
    .map(([at, event]) => JSON.stringify({ ...event, at: from + at * 1000 }));
  repo.write({ [`.git/slipway/runs/${run}/journal.jsonl`]: `${lines.join("\n")}\n` });
}

/** Puts a commit for each task on `ref`, in one call of git. Gives HEAD and then those commits. */
function commitEach(repo, ref, tasks) {
  const head = repo.git("rev-parse", "HEAD");
  const fileOf = ([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`;
  const commitOf = ({ id }) =>
    `commit ${ref}\ncommitter <user@example.com> 0 +0000\ndata 0\n${Object.entries(builds(id).write).map(fileOf).join("")}`;
  const input = `reset ${ref}\nfrom ${head}\n${tasks.map(commitOf).join("")}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.root, env: repo.env, input });
  return [head, ...repo.git("rev-list", "--reverse", `${head}..${ref}`).split("\n")];
}

/** A verified run of `size` tasks in ten stages, sixteen at a time, with a result to diff and five gates on each task. */
export function recordLargeRun(repo, run, size) {
  const width = Math.ceil(size / 10);
  const tasks = Array.from({ length: size }, (_, i) =>
    task(`part${i}`, { after: i < width ? [] : [`part${i - width}`], lines: 20 + ((i * 37) % 90) }),
  );
  const commits = commitEach(repo, `refs/slipway/${run}/result`, tasks);
  const commit = commits.at(-1);
  const checkpointOf = ({ id, owns }, i) => ({
    task: id,
    basis: commits[i],
    commit: commits[i + 1],
    files: owns,
    unplanned: [],
  });

  const log = `.git/slipway/runs/${run}/logs/suite.log`;
  repo.write({ [log]: "All tests passed.\n" });
  const evidence = [{ tree: commit, command: "node --test", exit: 0, seconds: 2, log: `${repo.root}/${log}` }];
  const passed = (gate, id) => ({ gate, task: id, tree: commit, status: "pass", summary: "It holds.", evidence });
  const gates = ["change", "contracts", "tamper", "check", "red-green"];
  const startOf = (i) => 1 + Math.floor(i / 16) * 80;
  const endOf = (i) => startOf(i) + 20 + tasks[i].lines / 2;
  const end = startOf(size) + 100;
  const tokens = { input: 400, output: 2000, cacheRead: 30_000, cacheWrite: 4000 };
  const proof = { commit, verdicts: [passed("clean-room"), passed("tamper")], findings: [], requirements: [] };
  recordRun(repo, run, {
    tasks,
    critical: scheduleOf(planSchema.parse({ goal: "Do the work", tasks }).tasks).critical,
    jobs: tasks.map(({ id }, i) => ({ role: "builder", task: id, turns: [startOf(i), endOf(i)], usd: 0.06, tokens })),
    more: [
      ...tasks.flatMap(({ id }, i) => [
        [endOf(i), { type: "task", task: id, status: "checking" }],
        [endOf(i) + 4, { type: "verdicts", verdicts: gates.map((gate) => passed(gate, id)) }],
        [endOf(i) + 4, { type: "checkpoint", checkpoint: checkpointOf(tasks[i], i) }],
      ]),
      [end, { type: "proof", ...proof }],
    ],
    settings: { budget: size / 10 },
    from: Date.now() - end * 1000,
    end,
  });
}
