import { later } from "../domain/deferred.ts";
import type { Draft } from "./draft.ts";
import { writeHiddenTests } from "./hidden-tests.ts";
import { startMutating } from "./mutating.ts";
import { prove } from "./prove.ts";
import type { Run } from "./run.ts";
import { reviewTasks } from "./task-reviews.ts";
import { buildTasks, prepareBuild } from "./tasks.ts";

/** From an approved plan to a verified tree, with everything that can overlap the build doing so. */
export async function deliver(run: Run, draft: Draft): Promise<void> {
  const build = await prepareBuild(run, draft);
  const built = buildTasks(build);
  const hidden = later(writeHiddenTests(run, draft.plan));
  const mutating = startMutating(build, built);
  const reviews = later(reviewTasks(build, mutating));
  try {
    await prove(run, draft.plan, await built, { hidden, reviews, survivors: mutating.seen(draft.plan.tasks) });
  } finally {
    await mutating.finish();
  }
}
