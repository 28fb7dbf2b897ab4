import PQueue from "p-queue";
import { Failure } from "../../domain/errors.ts";
import type { Commit, Tier } from "../../domain/job.ts";
import type { Plan, Task } from "../../domain/plan.ts";
import { bullets } from "../../domain/wording.ts";
import { unfinishedWork } from "../../journal/state.ts";
import { keptTasks } from "../../plan/amendment.ts";
import { predecessors } from "../../plan/graph.ts";
import { ownersIn } from "../../plan/ownership.ts";
import { type Schedule, scheduleOf } from "../../plan/schedule.ts";
import { Outgrown } from "../growth.ts";
import { sharedWithBuilders } from "../jobs/briefs.ts";
import type { Draft } from "../planning/draft.ts";
import { keep, type Run } from "../run.ts";
import { Blocked, Candidates } from "./candidates.ts";
import { combine } from "./combine.ts";
import { makeSkeleton } from "./skeleton.ts";
import { buildTask } from "./task.ts";

/** What the tasks of one plan share while they are built. */
export interface Build extends Pick<Draft, "plan" | "briefOf"> {
  run: Run;
  schedule: Schedule;
  skeleton: Commit;
  candidates: Candidates;
  owners(path: string): Task[];
  shared(tier: Tier): string;
  /** Whether a task, or one that it waits for, can't get a candidate until an agent does more. */
  needsAgent(task: string): boolean;
  joining: PQueue;
}

/** In an amendment, takes over the checkpoints of the tasks that it leaves alone. Their work is in the skeleton. */
function inherit({ journal, state }: Run, plan: Plan, skeleton: Commit): void {
  const kept = keptTasks(state.parent, plan);
  for (const checkpoint of state.parent?.checkpoints ?? []) {
    if (!kept.has(checkpoint.task) || state.checkpoints.has(checkpoint.task)) continue;
    journal.record({
      type: "verdicts",
      verdicts: state.parent?.verdicts.filter(({ task }) => task === checkpoint.task) ?? [],
    });
    journal.record({ type: "checkpoint", checkpoint: { ...checkpoint, inherited: true }, combined: skeleton });
  }
}

export async function prepareBuild(run: Run, { plan, briefOf, tier }: Draft): Promise<Build> {
  const schedule = scheduleOf(plan.tasks);
  if (tier) for (const { id } of plan.tasks) schedule.tiers.set(id, tier);
  const skeleton = await makeSkeleton(run, plan);
  inherit(run, plan, skeleton);
  const needsAgent = (task: string): boolean => {
    const upstream = new Set([task]);
    for (const id of upstream) {
      const status = run.state.tasks.get(id)?.status;
      if (status === "waiting") for (const further of predecessors(schedule.graph, id)) upstream.add(further);
      else if (status !== "checking" && status !== "done") return true;
    }
    return false;
  };
  return {
    run,
    plan,
    briefOf,
    schedule,
    skeleton,
    candidates: new Candidates(),
    owners: ownersIn(plan.tasks),
    shared: sharedWithBuilders(run.state, plan),
    needsAgent,
    joining: new PQueue({ concurrency: 1 }),
  };
}

async function settle(build: Build, task: Task): Promise<void> {
  const { run, candidates } = build;
  const done = run.state.checkpoints.get(task.id);
  if (done) return candidates.offer(task.id, done.inherited ? build.skeleton : done.commit)(true);
  try {
    await buildTask(build, task);
  } catch (error) {
    if (error instanceof Outgrown) throw error;
    // A task that fails leaves the others to finish. Anything else stops the run.
    if (!(error instanceof Failure)) run.halt(error as Error);
    if (!run.signal.aborted)
      run.journal.record({
        type: "task",
        task: task.id,
        status: error instanceof Blocked ? "blocked" : "failed",
        reason: (error as Error).message,
      });
    candidates.fail(task.id);
  }
}

/** Builds every task, the longest remaining path first, and gives the combined tree. */
export async function buildTasks(build: Build): Promise<Commit> {
  const { run, plan, schedule } = build;
  const urgency = ({ id }: Task): number => schedule.remaining.get(id) ?? 0;
  await Promise.all(plan.tasks.toSorted((a, b) => urgency(b) - urgency(a)).map((task) => settle(build, task)));
  run.signal.throwIfAborted();
  let combined = run.state.combined ?? build.skeleton;
  const unfinished = plan.tasks.filter(({ id }) => !run.state.checkpoints.has(id));
  if (!unfinished.length) return combined;

  // The result of a failed run holds all the work that fits together, for `diff`, `open` and `accept --unverified`.
  for (const work of Object.values(unfinishedWork(run.state))) {
    const merged = await combine(run, combined, work);
    if (!merged.conflicts.length) combined = merged.commit;
  }
  await keep(run, "result", combined);
  const reasons = unfinished
    .map(({ id }) => ({ id, ...run.state.tasks.get(id) }))
    .sort((a, b) => Number(a.status === "blocked") - Number(b.status === "blocked"));
  throw new Failure(
    `Not every task was finished:\n${bullets(reasons.slice(0, 20).map(({ id, status, reason }) => `${id} ${status}. ${reason}`))}`,
  );
}
