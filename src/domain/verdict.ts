import type { Trial } from "./conclusion.ts";
import type { Commit } from "./job.ts";
import type { Contract, Task } from "./plan.ts";
import type { Script } from "./qa.ts";
import type { Claim } from "./result.ts";

/** One command that slipway ran. */
export interface Evidence {
  tree: string;
  command: string;
  exit: number;
  seconds: number;
  log: string;
  /** Absent where the command made no report, and only its exit status counts. */
  counts?: { pass: number; fail: number; skip: number };
}

export interface Outcome {
  status: "pass" | "fail" | "skip";
  /** One line: what was shown, what is wrong, or why nothing was checked. */
  summary: string;
  /** For whoever must mend a failure. */
  detail?: string;
  /** What a reader should know beside the status, such as old failures or weak proof. */
  notes?: string[];
  evidence?: Evidence[];
  /** The tests that failed, where the gate ran tests. */
  failed?: string[];
  /** Whether no change to the code can mend the failure. */
  lasting?: boolean;
  /** Where the gate ran the product. */
  trials?: Trial[];
}

export interface Verdict extends Outcome {
  gate: string;
  tree: string;
  task?: string;
}

/** A task whose gates passed. */
export interface Checkpoint {
  task: string;
  /** The tree that the task was checked on: its predecessors and its own change. */
  commit: Commit;
  /** The same without its change. */
  basis: Commit;
  summary: string;
  files: string[];
  /** Changed files that the plan did not give to this task. */
  unplanned: string[];
  /** The command that ran its own tests, and the tests that passed. */
  check?: string;
  passed?: string[];
  claims: Claim[];
  /** Existing test files that the builder asks to change. */
  retests: string[];
  /** Whether a builder with no plan asks to be excused from red-green. */
  excused?: boolean;
  risks: string[];
  /** Whether it comes from the run that this one amends. */
  inherited?: boolean;
}

export interface HiddenTests {
  files: Record<string, string>;
  command?: string;
  /** Tests that a reviewer ruled wrong. */
  dropped: { test: string; reason: string }[];
}

/** Black-box trials of the running product. */
export interface Trials {
  /** What their writer says of it. */
  text?: string;
  scripts: Script[];
  /** What was dropped or not tried. */
  notes: string[];
}

/** A test that was settled before any builder started. Its files are laid over the tree, so nobody can weaken it. */
export interface Witness {
  command: string;
  files: Record<string, string>;
  /** The tests that must be seen to pass, where the command makes a report. */
  tests: string[];
  /** How many runs in a row must pass. */
  times: number;
}

/** What a flow holds its change to. */
export interface Promised {
  /** Null where the fault could not be reproduced. */
  reproduction?: Witness | null;
  /** Tests of behaviour that must stay as it was. */
  pins?: Witness;
}

/** All that the hard gates hold a tree to, beyond the project's own tests. */
export interface Promises extends Promised {
  retests: string[];
  contracts: Contract[];
  stubs: Record<string, string>;
  /** In an amendment, the files that the amended run wrote. They may be what meets a contract. */
  earlier?: string[];
  checkpoints: Checkpoint[];
  /** The tree before any fix. */
  built?: Commit;
  claims: Claim[];
  regressions: Claim[];
  hidden?: HiddenTests;
  trials?: Trials;
  /** A task whose builder asked to be excused from red-green, and was not. */
  unproved?: Task;
}

export interface Compliance {
  id: string;
  text: string;
  status: "PASS" | "FAIL" | "SKIP";
  /** The tests that show it, or why there is none. */
  shownBy: string;
}

export const red = <T extends Outcome>(verdicts: readonly T[]): T[] =>
  verdicts.filter((verdict) => verdict.status === "fail");
