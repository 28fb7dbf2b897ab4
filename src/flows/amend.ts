import { prompt } from "../agents/roles.ts";
import { deliver } from "../build/deliver.ts";
import { surveyGround } from "../build/ground.ts";
import { approve } from "../build/planning/approval.ts";
import { type Draft, draftOf } from "../build/planning/draft.ts";
import { draftPlan, planText } from "../build/planning/planner.ts";
import type { Run } from "../build/run.ts";
import type { Parent } from "../domain/event.ts";
import type { Plan } from "../domain/plan.ts";
import { fenced, paragraphs, section, some } from "../domain/wording.ts";
import { amendByRule, amendWith, keptTasks, withEdits } from "../plan/amendment.ts";
import { lint } from "../plan/lint.ts";

async function replan(run: Run, parent: Parent, old: Plan): Promise<Draft> {
  const ruled = amendByRule(parent, old);
  const edited = withEdits(parent, ruled ?? old);
  // Beside edits to the specs, a new scenario or words that name no requirement still need a planner.
  const isSettled = (): boolean =>
    !lint(edited, run.layout).length && (!parent.said || !!amendByRule({ ...parent, words: parent.said }, old));
  if (parent.edits ? isSettled() : ruled) return draftOf(edited);
  const context = paragraphs(
    section("The plan so far", planText(edited)),
    section("Its finished tasks", parent.checkpoints.map(({ task }) => task).join(", ") || "None."),
    section("The amendment", paragraphs(fenced(parent.words), prompt("planner-amending"))),
  );
  return draftPlan(run, { name: "amendment", context, complete: (added) => amendWith(parent, edited, added) });
}

/** Goes on from another run's tree: builds only the tasks that the new words touch, then proves the whole. */
export async function amend(run: Run, parent: Parent, old: Plan): Promise<void> {
  const groundIsFirm = surveyGround(run);
  const draft = await approve(run, await replan(run, parent, old));
  const kept = keptTasks(parent, draft.plan);
  const touched = draft.plan.tasks.flatMap(({ id }) => (kept.has(id) ? [] : id));
  run.journal.note(
    `To build for the amendment: ${some(touched, 30) || "nothing"}. Kept, and checked again at the end: ${some([...kept], 30) || "nothing"}.`,
  );
  await groundIsFirm();
  await deliver(run, draft);
}
