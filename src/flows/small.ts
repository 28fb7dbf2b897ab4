import { deliver } from "../build/deliver.ts";
import { surveyGround } from "../build/ground.ts";
import { moveUp, Outgrown } from "../build/growth.ts";
import { approve, publish } from "../build/planning/approval.ts";
import { draftOf, soleTask } from "../build/planning/draft.ts";
import type { Run } from "../build/run.ts";
import { headline } from "../domain/wording.ts";
import { build } from "./build.ts";
import type { Opening } from "./size.ts";

/** One builder and one reviewer, with no plan: the request is the brief, and any file is the builder's own. */
export async function small(run: Run, design?: string, opening?: Opening): Promise<void> {
  const groundIsFirm = surveyGround(run);
  const brief = design ?? "Do what the user's request asks, and no more.";
  let draft = draftOf(soleTask(headline(opening?.title ?? run.state.request ?? ""), { id: "change", brief }));
  if (opening?.trivial && !run.state.settings.asked) publish(run, draft.plan);
  else draft = await approve(run, draft);
  await groundIsFirm();
  try {
    await deliver(run, draft);
  } catch (error) {
    if (!(error instanceof Outgrown)) throw error;
    await moveUp(run, error);
    await build(run);
  }
}
