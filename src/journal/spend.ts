import { NO_TOKENS, type Tokens } from "../domain/job.ts";
import { addTokens, tokenCount } from "../domain/prices.ts";
import { dollars } from "../domain/wording.ts";
import type { JobState, RunState } from "./state.ts";

export interface Spend {
  jobs: number;
  seconds: number;
  usd: number | null;
  tokens: Tokens;
  /** How many of those tokens came with no dollars. */
  unpricedTokens: number;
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
  const tokens = jobs.reduce((sum, job) => addTokens(sum, job.tokens), NO_TOKENS);
  const sent = tokens.input + tokens.cacheRead + tokens.cacheWrite;
  return {
    jobs: jobs.length,
    seconds: jobSeconds(jobs, state),
    usd: jobSpend(jobs) ?? null,
    tokens,
    unpricedTokens: jobs.reduce((sum, job) => sum + (job.usd === undefined ? tokenCount(job.tokens) : 0), 0),
    cacheHitRate: sent ? tokens.cacheRead / sent : null,
  };
}

/** Work that cost less than half a cent was not free. */
export const price = (usd: number): string => (usd > 0 && usd < 0.005 ? `<${dollars(0.01)}` : dollars(usd));

export const compact = (n: number): string => n.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

/** The dollars, and the tokens that came with none. Undefined where the agent reported neither. */
export function cost({ usd, unpricedTokens }: Spend): string | undefined {
  const parts = [
    ...(usd === null ? [] : [price(usd)]),
    ...(unpricedTokens ? [`${compact(unpricedTokens)} tokens`] : []),
  ];
  return parts.join(" + ") || undefined;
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
