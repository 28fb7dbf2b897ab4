import { approve } from "../build/approval.ts";
import { deliver } from "../build/deliver.ts";
import { draftOf } from "../build/draft.ts";
import { surveyGround } from "../build/ground.ts";
import { draftPlan } from "../build/planner.ts";
import type { Run } from "../build/run.ts";

/** Plan, approve once, build in parallel, prove. `context` is what an earlier step has to tell the planner. */
export async function build(run: Run, context?: string): Promise<void> {
  const groundIsFirm = surveyGround(run);
  const { given } = run.state;
  const terms = context ? { context } : undefined;
  const draft = await approve(
    run,
    given ? draftOf(given) : await draftPlan(run, terms && { ...terms, name: "build" }),
    terms,
  );
  await groundIsFirm();
  await deliver(run, draft);
}
