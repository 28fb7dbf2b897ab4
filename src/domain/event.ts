import type { Conclusion } from "./conclusion.ts";
import type { Commit, Keep, Role, Tier, Tokens, Work } from "./job.ts";
import type { Plan, Ruling } from "./plan.ts";
import type { Finding, Question } from "./result.ts";
import type { SddOrder } from "./sdd.ts";
import type { Settings } from "./settings.ts";
import type { Checkpoint, Compliance, Promised, Promises, Verdict } from "./verdict.ts";

export const JOURNAL_VERSION = 1;

export const STATUSES = ["running", "paused", "interrupted", "verified", "failed", "accepted", "discarded"] as const;

export type Status = (typeof STATUSES)[number];

export type TaskStatus = "pending" | "building" | "waiting" | "checking" | "refused" | "done" | "failed" | "blocked";

/** What an amendment takes over from the run that it amends. */
export interface Parent {
  run: string;
  words: string;
  /** Requirements that the user edited in a change's specs. One with no text is removed. */
  edits?: { id: string; text?: string }[];
  /** What the user said besides those edits. */
  said?: string;
  plan?: Plan;
  /** Its latest tree, if it had begun to build. */
  commit?: Commit;
  checkpoints: Checkpoint[];
  verdicts: Verdict[];
  retests: string[];
  promised?: Promised;
  /** The latest files of its unfinished tasks. */
  unfinished: Record<string, Commit>;
}

export interface Started {
  version: number;
  run: string;
  flow: string;
  request?: string;
  /** The plan that the user gave, if any. */
  given?: Plan;
  parent?: Parent;
  sdd?: SddOrder;
  attachments: string[];
  settings: Settings;
  /** The checkout that the run was started in. */
  root: string;
  head?: Commit;
  /** `head` with the uncommitted work. */
  snapshot: Commit;
}

export interface JobStarted {
  job: string;
  /** The step that the job answers. */
  key: string;
  role: Role;
  task?: string;
  tier: Tier;
  model: string;
  workspace: string;
  start: Commit;
  keep: Keep;
}

/** A run's turn to another flow. */
export interface Turning {
  flow: string;
  why: string;
  /** Work that a smaller flow had begun. The new flow starts its steps afresh, on this tree. */
  carried?: Commit;
  /** From here on the run carries out this order, for this request. */
  sdd?: SddOrder;
  request?: string;
}

/** What the run waits to hear from the user. */
export interface Stop {
  /** The step that the reply is recorded as. */
  key: string;
  /** What waits, in one sentence, if it is not a plan or questions. */
  waits?: string;
  page?: string;
  questions?: Question[];
  /** A folder to try. `page` is the HTML file in it to open, where it has one. */
  prototype?: { folder: string; page?: string };
}

/** The user's reply at a stop. A plan that comes with `approve` replaces the one on the page. */
export type Decision =
  | { kind: "approve"; plan?: Plan; answers?: string[] }
  | { kind: "edit"; plan: Plan }
  | { kind: "comment"; comment: string };

export interface Landing {
  /** The commit that was made; absent for working files only. */
  commit?: Commit;
  branch?: string;
  /** What the working files become, where no commit is made. */
  files?: Commit;
  /** The checkout, with its HEAD and the commit that the change is measured from. */
  root: string;
  head?: Commit;
  from: Commit;
  verified: boolean;
}

export type Event =
  | ({ type: "started" } & Started)
  | { type: "settings"; settings: Settings }
  | { type: "status"; status: Status; reason?: string }
  | ({ type: "flow" } & Turning)
  | { type: "promised"; promised: Promised }
  | { type: "attached"; file: string }
  | { type: "step"; key: string; value?: unknown }
  | { type: "stop"; stop: Stop }
  | { type: "planned"; plan: Plan; critical: string[] }
  | { type: "ruling"; by: string; ruling: Ruling }
  | { type: "note"; text: string }
  | { type: "task"; task: string; status: TaskStatus; reason?: string }
  | ({ type: "job-started" } & JobStarted)
  | { type: "job-turn"; job: string; key: string; start: Commit }
  | { type: "doing"; job: string; text: string }
  | { type: "job-handed"; job: string }
  | { type: "job-ended"; job: string }
  | { type: "saved"; key: string; work: Work; result?: unknown }
  | { type: "strike"; key: string; problem: string }
  | { type: "spend"; job: string; usd?: number; tokens: Tokens; notional?: boolean }
  | { type: "verdicts"; verdicts: Verdict[] }
  | { type: "checkpoint"; checkpoint: Checkpoint; combined: Commit }
  | {
      type: "proof";
      commit: Commit;
      promises: Promises;
      verdicts: Verdict[];
      findings: Finding[];
      requirements: Compliance[];
    }
  | { type: "conclusion"; conclusion: Conclusion }
  | { type: "landing"; landing: Landing };

/** An event as the journal holds it, with its time in milliseconds. */
export type Entry = Event & { at: number };
