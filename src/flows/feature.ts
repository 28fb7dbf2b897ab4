import { prompt } from "../agents/roles.ts";
import { conclude, verdictOn } from "../build/conclude.ts";
import { deliver } from "../build/deliver.ts";
import { surveyGround } from "../build/ground.ts";
import { describeCitations } from "../build/inquiries/notes.ts";
import { pinOldBehaviour } from "../build/inquiries/pinning.ts";
import { following, tryOut } from "../build/inquiries/try-out.ts";
import { approve } from "../build/planning/approval.ts";
import { type Method, Planner } from "../build/planning/planner.ts";
import type { Run } from "../build/run.ts";
import { citations, faultsAmong, misplaced } from "../gates/citations.ts";
import type { Opening } from "./size.ts";

/** A plan that rests on research into the code, in which each cited line exists. */
const researched = (run: Run): Method => ({
  instructions: prompt("planner-feature"),
  async check({ research }) {
    const { snapshot } = run.state;
    const checked = await misplaced(run.repository, snapshot, research);
    const verdicts = [await verdictOn(run, "citations", snapshot, citations(checked))];
    if (research.length) conclude(run, { title: "Research", text: describeCitations(research), verdicts });
    return faultsAmong(checked).map((fault) => `research: ${fault}`);
  },
});

/** Research and a surgical plan, a prototype to try, tests that pin the old behaviour, and then the real thing. */
export async function feature(run: Run, _notes?: string, opening?: Opening): Promise<void> {
  const groundIsFirm = surveyGround(run);
  const method = researched(run);
  const planner = opening?.planner ?? new Planner(run);
  const approved = await (await approve(run, await planner.draft(method), { method })).whole;
  await groundIsFirm();
  const prototype = await tryOut(run, approved);
  const plan = await pinOldBehaviour(run, prototype?.plan ?? approved);
  await deliver(run, following(run, plan, prototype));
}
