import type { Entry } from "../../domain/event.ts";
import { red } from "../../domain/verdict.ts";
import { count, duration, some } from "../../domain/wording.ts";
import type { RunState } from "../../journal/state.ts";
import { inert, tell } from "../output.ts";
import { runSeconds, taskTable, totals } from "./tasks.ts";

/** What is worth a line that stays on the screen. */
function landmark(entry: Entry): string | undefined {
  if (entry.type === "note") return entry.text;
  if (entry.type === "flow") return `Flow: ${entry.flow}. ${entry.why}`;
  if (entry.type === "strike")
    return `${entry.key.replace(/\/\d+$/, "")}: unusable reply. ${entry.problem.split("\n")[0]}`;
  if (entry.type === "task" && ["refused", "failed", "blocked"].includes(entry.status))
    return `${entry.task}: ${entry.status}. ${entry.reason}`;
  if (entry.type !== "proof") return undefined;
  const problems = [
    ...red(entry.verdicts).map(({ gate, summary }) => `${gate}: ${summary}`),
    ...entry.findings.flatMap(({ severity, mended, problem }) =>
      severity === "critical" && !mended ? `review: ${problem}` : [],
    ),
  ];
  return problems.length ? `Not verified yet. ${some(problems, 5, "\n  ")}` : undefined;
}

/** What the live view shows in its table, and plain output needs a line for. */
function step(entry: Entry): string | undefined {
  if (entry.type === "job-started")
    return `${entry.task ? `${entry.task}: ` : ""}${entry.role} started (${entry.model})`;
  if (entry.type === "checkpoint") return `${entry.checkpoint.task}: done`;
  if (entry.type === "task" && entry.status === "waiting") return `${entry.task}: waiting ${entry.reason}`;
  if (entry.type === "planned" && entry.plan.tasks.every(({ brief }) => brief))
    return `Plan: ${count(entry.plan.tasks.length, "task")}; critical path ${some(entry.critical, 12, " → ")}`;
  return undefined;
}

export interface Progress {
  show(entry: Entry): void;
  /** Clears the live view, for a question or the summary. The next entry brings it back. */
  clear(): void;
}

/** A live table on a terminal, and plain lines anywhere else. */
export async function openProgress(current: () => RunState | undefined): Promise<Progress> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") {
    const show = (entry: Entry): void => {
      const [text, state] = [landmark(entry) ?? step(entry), current()];
      if (text && state) tell(`[${duration(runSeconds(state)).padStart(6)}] ${text}`);
    };
    return { show, clear() {} };
  }
  const screen = (await import("log-update")).createLogUpdate(process.stderr, { showCursor: true });
  let timer: NodeJS.Timeout | undefined;
  const draw = (): void => {
    const state = current();
    if (!state) return;
    const doing =
      state.plan && state.checkpoints.size === state.tasks.size
        ? "proving the combined tree"
        : state.plan
          ? "building"
          : ([...state.jobs.values()].flatMap(({ role, ended }) => (ended ? [] : `the ${role} is at work`)).at(-1) ??
            "checking");
    const text = [
      `${state.run}: ${doing}`,
      taskTable(state, Math.max(3, (process.stderr.rows || 24) - 14)),
      totals(state),
    ]
      .filter(Boolean)
      .join("\n");
    screen(inert(text).replace(/.+/g, (line) => line.slice(0, (process.stderr.columns || 80) - 1)));
  };
  return {
    show(entry) {
      const text = landmark(entry);
      if (text) screen.persist(inert(text));
      if (entry.type !== "stop" && !current()?.stop) timer ??= setInterval(draw, 200).unref();
    },
    clear() {
      clearInterval(timer);
      timer = undefined;
      screen.clear();
    },
  };
}
