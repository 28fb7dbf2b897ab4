import { NO_TOKENS, type Tokens } from "../domain/job.ts";
import type { JobState, RunState } from "./state.ts";

export interface Spend {
  jobs: number;
  seconds: number;
  usd: number | null;
  tokens: Tokens;
  /** The share of input tokens that were read from the provider's cache. */
  cacheHitRate: number | null;
}

export type NamedSpend = Spend & { name: string };

const since = (start: number | undefined, state: RunState): number =>
  start === undefined ? 0 : ((state.status === "running" ? Date.now() : state.lastAt) - start) / 1000;

export const runSeconds = (state: RunState): number => state.seconds + since(state.runningSince, state);

export const jobSeconds = (jobs: readonly JobState[], state: RunState): number =>
  jobs.reduce((sum, job) => sum + job.seconds + since(job.workingSince, state), 0);

/** Undefined where no job reported its spend: that is not the same as free. */
export const jobSpend = (jobs: readonly JobState[]): number | undefined =>
  jobs.some(({ usd }) => usd !== undefined) ? jobs.reduce((sum, { usd = 0 }) => sum + usd, 0) : undefined;

export function spendOf(jobs: readonly JobState[], state: RunState): Spend {
  const tokens = { ...NO_TOKENS };
  for (const job of jobs) for (const kind of Object.keys(tokens) as (keyof Tokens)[]) tokens[kind] += job.tokens[kind];
  const sent = tokens.input + tokens.cacheRead + tokens.cacheWrite;
  return {
    jobs: jobs.length,
    seconds: jobSeconds(jobs, state),
    usd: jobSpend(jobs) ?? null,
    tokens,
    cacheHitRate: sent ? tokens.cacheRead / sent : null,
  };
}

/** The dearest first, or the slowest where no spend was reported. */
export function spendBy(state: RunState, key: "role" | "model" | "task"): NamedSpend[] {
  const groups = new Map<string, JobState[]>();
  for (const job of state.jobs.values()) {
    const name = job[key];
    if (name !== undefined) groups.set(name, [...(groups.get(name) ?? []), job]);
  }
  return [...groups]
    .map(([name, jobs]) => ({ name, ...spendOf(jobs, state) }))
    .sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || b.seconds - a.seconds);
}
