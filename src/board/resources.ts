import type { Conclusion } from "../domain/conclusion.ts";
import type { Status, Stop, TaskStatus } from "../domain/event.ts";
import type { Role } from "../domain/job.ts";
import type { Ruling, Task } from "../domain/plan.ts";
import type { Finding } from "../domain/result.ts";
import type { Compliance, Verdict } from "../domain/verdict.ts";
import type { NamedSpend, Spend } from "../journal/spend.ts";

export interface RunRow {
  run: string;
  title: string;
  status: Status;
  /** Whether it waits for a reply. */
  asks: boolean;
  startedAt: number;
  done: number;
  tasks: number;
  spend: Spend;
  seconds: number;
}

export interface TaskRow {
  id: string;
  title: string;
  status: TaskStatus;
  reason?: string;
  /** The tasks whose work it is checked on. It starts only after those in `waits`. */
  needs: string[];
  waits: string[];
  /** The length of the longest chain of tasks before it. */
  stage: number;
  model?: string;
  seconds: number;
  cost?: string;
}

/** An agent at work. */
export interface Activity {
  job: string;
  role: Role;
  task?: string;
  model: string;
  seconds: number;
  doing?: string;
}

export interface StopView extends Omit<Stop, "prototype"> {
  /** `frame` is the address of its page. A report has neither. */
  prototype?: { folder?: string; frame?: string };
}

/** All that the first screen needs. In a view, evidence names its log by its path from the folder of runs. */
export interface RunView extends RunRow {
  /** Changes whenever the journal does. */
  version: string;
  reason?: string;
  flow: string;
  why?: string;
  request?: string;
  amends?: string;
  buildsNothing: boolean;
  next?: string;
  landed?: { commit?: string; branch?: string; verified: boolean };
  stop?: StopView;
  rows: TaskRow[];
  critical: string[];
  working: Activity[];
  /** The result's gates, then those that ran only on tasks. */
  gates: Verdict[];
  /** The first few red gates of unfinished tasks. */
  refusals: Verdict[];
  /** Red gates of the result that a fix came after. */
  earlier: Verdict[];
  requirements: Compliance[];
  findings: Finding[];
  rulings: (Ruling & { by: string })[];
  conclusions: Conclusion[];
  unplanned: string[];
  notes: string[];
  /** Ways in which the run was checked less strictly than usual. */
  caveats: string[];
  budget: number;
  /** The dollars that count against the budget, with tokens that came with none at top prices. */
  charged: number;
  notional: boolean;
}

export interface Attempt {
  model: string;
  said?: string;
  refused?: string;
  /** Why replies could not be used. */
  strikes: string[];
  /** The gates that were red on it. */
  verdicts: Verdict[];
}

export interface TaskView
  extends Pick<Task, "brief" | "owns" | "produces" | "consumes" | "covers" | "check" | "retests"> {
  /** The latest verdict of each gate. */
  gates: Verdict[];
  attempts: Attempt[];
  risks: string[];
  inherited: boolean;
}

export interface ChangedFile {
  path: string;
  /** Its old path, if it moved. */
  from?: string;
  binary: boolean;
  added: number;
  removed: number;
  /** Its hunks, in a diff. */
  patch?: string;
  /** Why a diff has no hunks for it. */
  withheld?: string;
}

export interface Span {
  kind: "model" | "checking" | "waiting";
  from: number;
  to: number;
}

export interface Lane {
  role: Role;
  task?: string;
  model: string;
  spans: Span[];
}

export interface TimeView {
  seconds: number;
  lanes: Lane[];
  /** The critical path as it ran. Its stretches with no agent are `checking`. */
  path: (Span & { name: string })[];
  roles: NamedSpend[];
  models: NamedSpend[];
}

/** What the page can ask for, by kind. The board answers over HTTP, and a report holds the answers. */
export interface Resources {
  runs: { repository: string; rows: RunRow[] };
  run: RunView;
  task: TaskView;
  time: TimeView;
  files: ChangedFile[];
  /** Of the task that is named, or else of the whole run. */
  diff: ChangedFile[];
  log: string;
  /** As a data address. */
  screenshot: string;
}

export type Kind = keyof Resources;

export const keyOf = (kind: Kind, name = ""): string => `${kind}/${name}`;

/** One run, as a report holds it. */
export interface Report {
  run: string;
  madeAt: number;
  resources: Record<string, unknown>;
}

/** What the user can do from the page. `stop` is the key of the stop that they saw. */
export type Action =
  | { kind: "approve"; stop: string; answers?: string[] }
  | { kind: "comment"; stop: string; comment: string }
  | { kind: "discard"; stop: string }
  | { kind: "stop" };
