import type { PastRun, Plan } from "../domain/plan.ts";
import { count, dollars, duration } from "../domain/wording.ts";
import { linesOf, type Schedule, scheduleOf, secondsOf } from "./schedule.ts";

interface Amounts {
  seconds: number;
  usd: number;
}

/** What is left once a plan is there: building and proving it. */
export interface Estimate extends Amounts {
  /** How many of this repository's runs each figure rests on. With none, it rests on the published rates. */
  runs: Amounts;
}

/** Rough rates from superlite's published runs. Reviews, hidden tests and the verifier are `PROOF`. */
const BUILDER = { start: 0.06, line: 0.0012 };
const SMALL_SHARE = 0.07;
const PROOF = { seconds: 90, start: 0.4, line: 0.0005 };

function atPublishedRates(plan: Plan, schedule: Schedule, jobs: number): Amounts {
  let work = 0;
  let usd = PROOF.start;
  for (const task of plan.tasks) {
    const share = schedule.tiers.get(task.id) === "small" ? SMALL_SHARE : 1;
    usd += share * (BUILDER.start + BUILDER.line * linesOf(task)) + PROOF.line * linesOf(task);
    work += secondsOf(task);
  }
  return { seconds: Math.max(schedule.seconds, work / jobs) + PROOF.seconds, usd };
}

/** The median, so that one run which waited out a usage limit doesn't spoil the estimates after it. */
function usual(ratios: readonly number[]): number {
  const sorted = ratios.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 1) + (sorted[sorted.length >> 1] ?? 1)) / 2;
}

/** The published rates, corrected by how far earlier runs were from what those rates would have said. */
export function estimateOf(plan: Plan, schedule: Schedule, jobs: number, past: readonly PastRun[]): Estimate {
  const ratios: Record<keyof Amounts, number[]> = { seconds: [], usd: [] };
  for (const run of past) {
    const expected = atPublishedRates(run.plan, scheduleOf(run.plan.tasks), run.jobs);
    ratios.seconds.push(run.seconds / expected.seconds);
    if (run.usd !== undefined) ratios.usd.push(run.usd / expected.usd);
  }
  const { seconds, usd } = atPublishedRates(plan, schedule, jobs);
  return {
    seconds: seconds * usual(ratios.seconds),
    usd: usd * usual(ratios.usd),
    runs: { seconds: ratios.seconds.length, usd: ratios.usd.length },
  };
}

export function describeEstimate({ seconds, usd, runs }: Estimate): string {
  const basis = (n: number): string =>
    n ? `${count(n, "earlier run")} in this repository` : "the rates of published runs";
  const rests =
    runs.seconds === runs.usd
      ? `from ${basis(runs.usd)}`
      : `the time from ${basis(runs.seconds)}, the cost from ${basis(runs.usd)}`;
  return `about ${duration(seconds)} and ${dollars(usd)} (${rests})`;
}
