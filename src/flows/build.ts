import { deliver } from "../build/deliver.ts";
import { surveyGround } from "../build/ground.ts";
import { approve } from "../build/planning/approval.ts";
import { draftOf } from "../build/planning/draft.ts";
import { Planner } from "../build/planning/planner.ts";
import type { Run } from "../build/run.ts";
import { paragraphs, section } from "../domain/wording.ts";
import type { Opening } from "./size.ts";

const carriedSection = ({ state: { carried, snapshot, why } }: Run): string =>
  section(
    "Work already begun",
    carried &&
      `One builder began this as a small change, and found it larger: ${why}\n\nIts work is in your workspace, and stays; \`git diff ${snapshot}\` shows it. Plan what remains.`,
  );

/** Plan, approve once, build in parallel, prove. `notes` are what an earlier step has to tell the planner. */
export async function build(run: Run, notes?: string, opening?: Opening): Promise<void> {
  const groundIsFirm = surveyGround(run);
  const { given } = run.state;
  const context = opening ? "" : paragraphs(notes, carriedSection(run));
  const planner = opening?.planner ?? new Planner(run, context ? { name: "build", context } : undefined);
  const draft = await approve(run, given ? draftOf(given) : await planner.draft(), { context });
  await groundIsFirm();
  await deliver(run, draft);
}
