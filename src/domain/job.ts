export const ROLES = [
  "planner",
  "builder",
  "reviewer",
  "fixer",
  "tester",
  "verifier",
  "debugger",
  "prototyper",
  "scout",
  "qa",
  "explainer",
  "surveyor",
  "explorer",
  "proposer",
  "specifier",
  "designer",
  "task-writer",
  "auditor",
] as const;
export type Role = (typeof ROLES)[number];

export const TIERS = ["small", "middle", "top"] as const;
export type Tier = (typeof TIERS)[number];

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** A git commit id. */
export type Commit = string;

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export const NO_TOKENS: Readonly<Tokens> = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** What becomes of the files that a job writes: a commit, text kept out of git, or nothing. */
export type Keep = "commit" | "apart" | "nothing";

/** The files that a job left. */
export interface Work {
  /** The commit that the job's change is measured from. */
  start: Commit;
  /** `start` plus the change; `start` itself unless the job keeps a commit. */
  commit: Commit;
  /** New files, by path, of a job that keeps them apart. */
  apart?: Record<string, string>;
}
