import PQueue from "p-queue";
import { Failure } from "../domain/errors.ts";
import type { Commit, Tier } from "../domain/job.ts";
import type { Plan, Task } from "../domain/plan.ts";
import { bullets } from "../domain/wording.ts";
import { predecessors } from "../plan/graph.ts";
import { ownersIn } from "../plan/ownership.ts";
import { type Schedule, scheduleOf } from "../plan/schedule.ts";
import { SetupError } from "../workspace/installs.ts";
import { sharedWithBuilders } from "./briefs.ts";
import { Blocked, Candidates } from "./candidates.ts";
import { combine } from "./combine.ts";
import type { Draft } from "./planner.ts";
import { keep, type Run } from "./run.ts";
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
  latestWork: Map<string, Commit>;
}

/** The tree that all tasks start from: the scaffold, the stubs, and what the `prepare` commands make of them. */
function makeSkeleton(run: Run, plan: Plan): Promise<Commit> {
  return run.journal.step("skeleton", async () => {
    const files = [plan.scaffold, ...plan.tasks.map(({ stubs }) => stubs)].flatMap(Object.entries<string>);
    let skeleton = await run.repository.edit(run.state.snapshot, files, "Skeleton");
    try {
      if (plan.prepare.length) {
        const written = skeleton;
        skeleton = await run.pool.with(written, async (workspace) => {
          // A scaffold's lockfile may be what `prepare` is there to make.
          await run.pool.install(workspace, written).catch(() => {});
          for (const command of plan.prepare) await run.pool.installs.setUp(workspace, command);
          return workspace.capture(written, "Prepared");
        });
      }
      if (skeleton !== run.state.snapshot) await run.pool.installs.of(skeleton);
    } catch (error) {
      throw error instanceof SetupError
        ? new Failure(`The plan's set-up failed before any builder started. ${error.message}`)
        : error;
    }
    await keep(run, "result", skeleton);
    return skeleton;
  });
}

export async function prepareBuild(run: Run, { plan, briefOf }: Draft): Promise<Build> {
  const schedule = scheduleOf(plan.tasks);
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
    skeleton: await makeSkeleton(run, plan),
    candidates: new Candidates(),
    owners: ownersIn(plan.tasks),
    shared: sharedWithBuilders(run.state, plan),
    needsAgent,
    joining: new PQueue({ concurrency: 1 }),
    latestWork: new Map(),
  };
}

async function settle(build: Build, task: Task): Promise<void> {
  const { run, candidates } = build;
  const done = run.state.checkpoints.get(task.id);
  if (done) return candidates.offer(task.id, done.commit)(true);
  try {
    await buildTask(build, task);
  } catch (error) {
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
  for (const { id } of unfinished) {
    const saved = [...run.state.saved].findLast(
      ([key]) => key.startsWith(`build/${id}/`) && !run.state.steps.has(key),
    )?.[1];
    const merged = await combine(run, combined, saved?.work.commit ?? build.latestWork.get(id) ?? combined);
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
