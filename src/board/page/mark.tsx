import type { VNode } from "preact";
import type { Status, TaskStatus } from "../../domain/event.ts";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

/** Each state has its own shape, so that colour is never the only sign of it. */
const SHAPES = {
  good: `${RING}M5.4 8.2l1.8 1.8l3.4-3.7`,
  bad: `${RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  warn: `${RING}M8 4.9v3.5M8 10.9v.1`,
  held: `${RING}M6.5 5.8v4.4M9.5 5.8v4.4`,
  none: `${RING}M5.5 8h5`,
  idle: RING,
  note: `${RING}M8 7.6v3.5M8 5v.1`,
  busy: "M8 1.75a6.25 6.25 0 1 0 6.25 6.25",
};

export type Tone = keyof typeof SHAPES;

export const Mark = ({ tone, label }: { tone: Tone; label?: string }): VNode => (
  <svg class={`mark ${tone}`} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
    <path d={SHAPES[tone]} />
  </svg>
);

export const OUTCOMES = {
  pass: { tone: "good", label: "Passed" },
  fail: { tone: "bad", label: "Failed" },
  skip: { tone: "none", label: "Not checked" },
} as const;

export const outcomeOf = (status: "PASS" | "FAIL" | "SKIP"): (typeof OUTCOMES)[keyof typeof OUTCOMES] =>
  OUTCOMES[status.toLowerCase() as keyof typeof OUTCOMES];

export interface Sign {
  tone: Tone;
  label: string;
}

const TASKS: Record<TaskStatus, Sign> = {
  pending: { tone: "idle", label: "Not begun" },
  building: { tone: "busy", label: "Building" },
  waiting: { tone: "held", label: "Waiting" },
  checking: { tone: "busy", label: "Checking" },
  refused: { tone: "warn", label: "Sent back" },
  done: { tone: "good", label: "Done" },
  failed: { tone: "bad", label: "Failed" },
  blocked: { tone: "none", label: "Blocked" },
};

/** Nothing is under way in a run that has stopped, whatever its tasks were doing. */
export const taskSign = (status: TaskStatus, run: Status): Sign =>
  TASKS[status].tone === "busy" && run !== "running" ? { tone: "held", label: "Unfinished" } : TASKS[status];

const RUNS: Record<Status, Sign> = {
  running: { tone: "busy", label: "Running" },
  paused: { tone: "held", label: "Paused" },
  interrupted: { tone: "held", label: "Interrupted" },
  verified: { tone: "good", label: "Verified" },
  failed: { tone: "bad", label: "Failed" },
  accepted: { tone: "good", label: "Accepted" },
  discarded: { tone: "none", label: "Discarded" },
};

export const runSign = ({ status, asks }: { status: Status; asks: boolean }): Sign =>
  asks ? { tone: "warn", label: "Waiting for you" } : RUNS[status];

export const Badge = ({ tone, label }: Sign): VNode => (
  <span class={`badge ${tone}`}>
    <Mark tone={tone} />
    {label}
  </span>
);
