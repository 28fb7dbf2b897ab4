import { later } from "../domain/deferred.ts";
import type { Plan } from "../domain/plan.ts";
import { asBuilt } from "./growth.ts";
import type { Draft } from "./planning/draft.ts";
import { writeHiddenTests } from "./proving/hidden-tests.ts";
import { startMutating } from "./proving/mutating.ts";
import { type Alongside, prove } from "./proving/prove.ts";
import type { Run } from "./run.ts";
import { buildTasks, prepareBuild } from "./tasks/all.ts";
import { reviewTasks } from "./tasks/task-reviews.ts";

/** From an approved plan to a verified tree, with everything that can overlap the build doing so. */
export async function deliver(run: Run, draft: Draft): Promise<void> {
  const build = await prepareBuild(run, draft);
  const built = buildTasks(build);
  const hiddenFor = (plan: Plan): Alongside["hidden"] => later(writeHiddenTests(run, plan));
  const early = hiddenFor(draft.plan);
  const mutating = startMutating(build, built);
  const reviews = later(reviewTasks(build, mutating));
  try {
    const plan = await asBuilt(run, draft.plan, await built);
    const hidden = plan === draft.plan ? early : hiddenFor(plan);
    await prove(run, plan, await built, { hidden, reviews, survivors: mutating.seen(plan.tasks) });
  } finally {
    await mutating.finish();
  }
}
