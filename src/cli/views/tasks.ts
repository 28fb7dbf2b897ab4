import { charged, tokenCount } from "../../domain/prices.ts";
import { count, dollars, duration } from "../../domain/wording.ts";
import { cost, jobSeconds, jobSpend, runSeconds, spendOf } from "../../journal/spend.ts";
import type { JobState, RunState } from "../../journal/state.ts";
import { table } from "../output.ts";

export { jobSeconds, jobSpend, runSeconds };

const MARKS = {
  pending: "·",
  building: "●",
  waiting: "○",
  checking: "◐",
  refused: "↻",
  done: "✓",
  failed: "✗",
  blocked: "⊘",
};

function spendText(state: RunState): string {
  const { usd, unpriced, notional, settings, jobs } = state;
  const budget = dollars(settings.budget);
  const paid = `${dollars(usd ?? 0)}${notional ? " (notional: you are on a subscription)" : ""}`;
  if (unpriced)
    return `${usd === undefined ? "" : `${paid} and `}${tokenCount(unpriced).toLocaleString("en")} tokens with no dollars reported (at top prices, up to ${dollars(Math.max(charged(state), 0.01))} of ${budget})`;
  return usd === undefined && jobs.size
    ? "spend not reported by the agent, so not held to the budget"
    : `${paid} of ${budget}`;
}

export const totals = (state: RunState): string =>
  `${duration(runSeconds(state))}, ${count(state.jobs.size, "job")}, ${spendText(state)}`;

/** Each task's state, model, time and spend, then the other agents at work. Past `most` rows, the active ones are kept. */
export function taskTable(state: RunState, most: number): string {
  const critical = new Set(state.tasks.size > 1 ? state.critical : []);
  const cells = (jobs: readonly JobState[]): string[] => {
    const spend = spendOf(jobs, state);
    return jobs.length ? [jobs.at(-1)?.model ?? "", duration(spend.seconds), cost(spend) ?? ""] : ["", "", ""];
  };
  const quiet = (status: string): number => ["pending", "done"].indexOf(status);
  const tasks = [...state.tasks];
  const shown =
    tasks.length > most ? tasks.toSorted(([, a], [, b]) => quiet(a.status) - quiet(b.status)).slice(0, most) : tasks;
  const others = [...state.jobs.values()].filter(
    ({ role, workingSince }) => role !== "builder" && workingSince !== undefined && state.status === "running",
  );
  const rows = [
    ...shown.map(([id, { status, jobs, reason = "" }]) => [
      `${MARKS[status]} ${id}${critical.has(id) ? "*" : ""}`,
      status,
      ...cells(jobs.filter(({ role }) => role === "builder")),
      reason.split("\n")[0]?.slice(0, 100) ?? "",
    ]),
    ...others.slice(0, 8).map((job) => [`● ${job.role}`, "working", ...cells([job]), job.task ?? ""]),
  ];
  const done = tasks.filter(([, { status }]) => status === "done").length;
  const footer = [
    ...(shown.length < tasks.length ? [`${done} of ${tasks.length} tasks done`] : []),
    ...(critical.size ? ["* on the critical path"] : []),
  ];
  return [table(rows), footer.join("; ")].filter(Boolean).join("\n");
}
