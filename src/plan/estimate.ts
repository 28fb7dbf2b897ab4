import type { Plan } from "../domain/plan.ts";
import { linesOf, type Schedule, secondsOf } from "./schedule.ts";

export interface Estimate {
  seconds: number;
  usd: number;
}

/** Rough rates from superlite's published runs. Reviews, hidden tests and the verifier are `PROOF`. */
const BUILDER = { start: 0.06, line: 0.0012 };
const SMALL_SHARE = 0.07;
const PROOF = { seconds: 90, start: 0.4, line: 0.0005 };

export function estimateOf(plan: Plan, schedule: Schedule, jobs: number): Estimate {
  let work = 0;
  let usd = PROOF.start;
  for (const task of plan.tasks) {
    const share = schedule.tiers.get(task.id) === "small" ? SMALL_SHARE : 1;
    usd += share * (BUILDER.start + BUILDER.line * linesOf(task)) + PROOF.line * linesOf(task);
    work += secondsOf(task);
  }
  return { seconds: Math.max(schedule.seconds, work / jobs) + PROOF.seconds, usd };
}
