import { planSchema } from "../../dist/domain/plan.js";

/**
 * Writes the journal of a finished run, for exact times and prices. A job's `turns` are pairs of seconds since the
 * start, and `more` holds other events as [seconds, event].
 */
export function recordRun(repo, run, { tasks, jobs, more = [], end, status = "verified", flow = "build", settings }) {
  const snapshot = repo.git("rev-parse", "HEAD");
  const ofJob = ({ turns, usd, tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }, ...rest }, i) => {
    const job = { job: `${run}/${i}`, key: `${rest.role}/${i}`, model: "sonnet", ...rest };
    const typeOf = (place) => (place % 2 ? "job-handed" : place ? "job-turn" : "job-started");
    return [
      ...turns.map((at, place) => [at, { ...job, type: typeOf(place) }]),
      ...(usd ? [[turns[1], { type: "spend", job: job.job, usd, tokens }]] : []),
    ];
  };
  const events = [
    [0, { type: "started", version: 1, run, flow, snapshot, settings: { budget: 20, ...settings } }],
    [0, { type: "status", status: "running" }],
    [0, { type: "planned", plan: planSchema.parse({ goal: "Do the work", tasks }), critical: [] }],
    ...jobs.flatMap(ofJob),
    ...more,
    [end, { type: "status", status }],
  ];
  const lines = events.sort(([a], [b]) => a - b).map(([at, event]) => JSON.stringify({ ...event, at: at * 1000 }));
  repo.write({ [`.git/slipway/runs/${run}/journal.jsonl`]: `${lines.join("\n")}\n` });
}
