import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { causeOf } from "../domain/errors.ts";
import { journalFile } from "../journal/journal.ts";
import { Runs } from "../journal/runs.ts";
import { type RunState, refOf } from "../journal/state.ts";
import { conduct } from "../lifecycle/conduct.ts";
import { startRun } from "../lifecycle/start.ts";
import { type Fresh, grade, groundFault, withChecker, withFresh } from "./grading.ts";
import { plain } from "./plain.ts";
import type { Trial } from "./results.ts";
import type { Planned } from "./series.ts";
import type { Task } from "./tasks.ts";

/** How a run's reason begins when the machine failed it. By the time of grading, that may have passed. */
const NO_GROUND = "The project's tests can't run before any change";

type Judgement = Pick<Trial, "outcome" | "detail">;

/** An agent that never handed in a result or changed a file can't be told from one that never reached its model. */
const neverWorked = ({ steps, saved }: RunState): boolean =>
  ![...steps.values()].some((value) => Object.hasOwn(Object(value), "result")) &&
  [...saved.values()].every(({ work }) => work.commit === work.start);

async function judge(fresh: Fresh, task: Task, state: RunState, kept: string, signal: AbortSignal): Promise<Judgement> {
  const { status, reason = "", settings } = state;
  const commit = (await fresh.repository.resolve(refOf(state.run))) ?? fresh.start;
  const change = await fresh.repository.run(["diff-tree", "--patch", "--binary", fresh.start, commit]);
  writeFileSync(join(kept, "change.diff"), change.stdout);
  if (status === "paused") return { outcome: "paused", detail: reason };
  if (status === "interrupted" || reason.startsWith(NO_GROUND) || neverWorked(state)) throw new Error(reason);
  return withChecker(
    fresh,
    () => settings,
    signal,
    async (checker) => {
      const { status: graded, summary, evidence = [] } = await grade(checker, task, commit);
      for (const { log } of evidence) cpSync(log, join(kept, "hidden.log"));
      if (graded === "pass") return { outcome: "pass", detail: summary };
      const fault = await groundFault(checker);
      return { outcome: fault ? "fault" : "fail", detail: fault ?? summary };
    },
  );
}

/** A run aborts its controller when it ends, so each gets one of its own. */
async function work({ repository }: Fresh, { task, setup, settings }: Planned, signal: AbortSignal): Promise<RunState> {
  const { location, id } = await startRun({ cwd: repository.location.root, request: task.request, settings });
  signal.throwIfAborted();
  const stop = new AbortController();
  const relay = (): void => stop.abort(signal.reason);
  signal.addEventListener("abort", relay);
  return conduct(location, id, { stop, watch: () => {}, flow: setup.plain ? plain : undefined }).finally(() =>
    signal.removeEventListener("abort", relay),
  );
}

/** Runs a task in a fresh repository and grades what comes of it. Whatever goes wrong, its spend is in the answer. */
export async function runTrial(planned: Planned, kept: string, signal: AbortSignal): Promise<Trial> {
  const { task, setup, repeat } = planned;
  let state: RunState | undefined;
  const judgement = await withFresh(task, async (fresh) => {
    state = await work(fresh, planned, signal);
    mkdirSync(kept, { recursive: true });
    cpSync(journalFile(new Runs(fresh.repository.location.store).folder(state.run)), journalFile(kept));
    return judge(fresh, task, state, kept, signal);
  }).catch((error): Judgement => ({ outcome: signal.aborted ? "interrupted" : "fault", detail: causeOf(error) }));
  const reported = state?.usd ?? 0;
  return {
    task: task.name,
    setup: setup.name,
    repeat,
    ...judgement,
    done: state?.status === "verified",
    flow: setup.plain ? undefined : state?.flow,
    seconds: state?.seconds ?? 0,
    usd: [...(state?.jobs.values() ?? [])].some(({ usd }) => usd === undefined) ? null : reported,
    reported,
    kept,
  };
}
