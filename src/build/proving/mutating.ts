import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { deferred } from "../../domain/deferred.ts";
import type { Task } from "../../domain/plan.ts";
import { checkOf } from "../../gates/check.ts";
import { judge, NO_PROMISES, subjectOf } from "../../gates/gate.ts";
import { mutation } from "../../gates/mutation.ts";
import type { Build } from "../tasks/all.ts";

/** How long reviewers wait for survivors once nothing else holds them back. */
const GRACE_MS = 700;

export interface Mutating {
  /** Resolves when these tasks' survivors are in the journal, or the build has been over for a moment. */
  seen(tasks: readonly Task[]): Promise<unknown>;
  /** Ends what is still running, and records it as far as it got. */
  finish(): Promise<void>;
}

/** Runs the mutation gate on each task after its checkpoint, one at a time, so that it holds nothing up. */
export function startMutating({ run, plan, candidates }: Build, built: Promise<unknown>): Mutating {
  const queue = new PQueue({ concurrency: 1 });
  const enough = new AbortController();
  const until = AbortSignal.any([enough.signal, run.signal]);
  const grace = deferred();
  built.then(() => sleep(GRACE_MS, undefined, { ref: false })).then(grace.resolve, grace.resolve);

  async function mutate(planned: Task): Promise<void> {
    const checkpoint = run.state.checkpoints.get(planned.id);
    if (
      !checkpoint ||
      checkpoint.inherited ||
      until.aborted ||
      run.state.tasks.get(planned.id)?.verdicts.has("mutation")
    )
      return;
    const task = { ...planned, check: planned.check && checkpoint.check };
    const subject = await subjectOf(run.checker, checkpoint.basis, checkpoint.commit, NO_PROMISES);
    const check = checkpoint.check ? await checkOf(subject, task) : undefined;
    const verdicts = await judge(
      { mutation: (one: Parameters<typeof mutation>[0]) => mutation(one, until) },
      { ...subject, task, check },
      task.id,
    );
    if (!run.signal.aborted) run.journal.record({ type: "verdicts", verdicts });
  }
  const all = new Map(
    plan.tasks.map((task) => [
      task.id,
      candidates.checkpoint(task.id).then(
        () => queue.add(() => mutate(task)).catch(run.halt),
        () => {},
      ),
    ]),
  );
  return {
    seen: (tasks) => Promise.race([Promise.all(tasks.map(({ id }) => all.get(id))), grace.promise]),
    async finish() {
      enough.abort();
      await queue.onIdle();
    },
  };
}
