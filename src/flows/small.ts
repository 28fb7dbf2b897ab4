import { approve } from "../build/approval.ts";
import { deliver } from "../build/deliver.ts";
import { draftOf } from "../build/draft.ts";
import { surveyGround } from "../build/ground.ts";
import type { Run } from "../build/run.ts";
import { planSchema } from "../domain/plan.ts";
import { headline } from "../domain/wording.ts";

/** One builder and one reviewer, with no planner: the request is the brief, and any file is the builder's own. */
export async function small(run: Run): Promise<void> {
  const groundIsFirm = surveyGround(run);
  const goal = headline(run.state.request ?? "");
  const task = {
    id: "change",
    title: goal,
    brief: "Do what the user's request asks, and no more.",
    owns: ["."],
    lines: 20,
  };
  const draft = await approve(run, draftOf(planSchema.parse({ goal, size: "small", tasks: [task] })));
  await groundIsFirm();
  await deliver(run, draft);
}
