import type { Commit } from "./job.ts";
import type { Plan } from "./plan.ts";

/** Where spec-driven changes are kept. */
export const STORES = ["openspec", "engram", "none"] as const;

export type StoreKind = (typeof STORES)[number];

/** The phases that write one of a change's artifacts, in order. */
export const PHASES = ["explore", "proposal", "specs", "design", "tasks"] as const;

export type Phase = (typeof PHASES)[number];

/** The planning of a change. The phases of one round run side by side. */
export const ROUNDS: Phase[][] = [["proposal"], ["specs", "design"], ["tasks"]];

interface Place {
  store: StoreKind;
  /** The store's root, from the repository's. */
  root: string;
  /** The test command that the store's config names. */
  test?: string;
}

export interface ExploreOrder extends Place {
  kind: "explore";
  change?: string;
  topics: string[];
}

export interface PlanOrder extends Place {
  kind: "plan";
  change: string;
  /** The phases of one round run side by side. */
  rounds: Phase[][];
  topics: string[];
  /** Present where an artifact that exists is to be revised. It may be empty. */
  comment?: string;
}

export interface ApplyOrder extends Place {
  kind: "apply";
  change: string;
  scenarios: { id: string; title: string; text: string }[];
  /** The scenarios that the plan may leave out: an earlier run met them, or a later one can. */
  optional: string[];
  /** The items of tasks.md to build. */
  items: Plan["requirements"];
  tdd: boolean;
}

export interface VerifyOrder extends Place {
  kind: "verify";
  change: string;
  /** An apply run that is not accepted yet. Its result is verified, in place of the checkout. */
  applied?: { run: string; commit: Commit };
}

/** What an `sdd` command asked of its run. */
export type SddOrder =
  (Place & { kind: "init"; change?: undefined }) | ExploreOrder | PlanOrder | ApplyOrder | VerifyOrder;

/** What such a run has to tell when it is over, as the step `OUTCOME`. Other fields go into `--json` as they are. */
export interface SddOutcome {
  text: string;
  next?: string;
  [field: string]: unknown;
}

export const OUTCOME = "sdd/outcome";

/** Where agents find and write a change's files in their workspaces, whatever the store. */
export const openspecPath = ({ root }: Place, ...path: string[]): string =>
  [root, "openspec", ...path].filter(Boolean).join("/");
