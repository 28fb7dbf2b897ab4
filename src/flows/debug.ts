import { deliver } from "../build/deliver.ts";
import { surveyGround } from "../build/ground.ts";
import { turnTo } from "../build/growth.ts";
import { type Diagnosis, diagnose } from "../build/inquiries/diagnosis.ts";
import { approve } from "../build/planning/approval.ts";
import { draftOf, soleTask } from "../build/planning/draft.ts";
import { draftPlan } from "../build/planning/planner.ts";
import type { Run } from "../build/run.ts";
import type { Plan } from "../domain/plan.ts";
import { fenced, headline, paragraphs, section } from "../domain/wording.ts";

const withReproduction = (plan: Plan, { witness }: Diagnosis): Plan => ({
  ...plan,
  constraints: [
    ...plan.constraints,
    ...(witness ? [`\`${witness.command}\` shows the fault, and must pass as it is written`] : []),
  ],
  scaffold: { ...plan.scaffold, ...witness?.files },
});

/** One builder makes the fix, unless it is large. The reproduction is its proof. */
async function planFix(run: Run, diagnosis: Diagnosis, round: number): Promise<Plan> {
  const { fix, text } = diagnosis;
  if (fix?.reach === "large") {
    turnTo(run, { flow: "build", why: "The fix is too large for one builder." });
    const context = section("The diagnosis", paragraphs(text, fix.brief));
    return (
      await draftPlan(run, { name: `fix-${round}`, context, complete: (plan) => withReproduction(plan, diagnosis) })
    ).whole;
  }
  const task = { id: "fix", brief: fix?.brief ?? text, proof: "none", retests: fix?.retests } as const;
  const plan = soleTask(headline(fix?.title ?? run.state.request ?? ""), task);
  return withReproduction({ ...plan, size: fix && fix.reach !== "local" ? "full" : "small" }, diagnosis);
}

/** Reproduce, find the cause, approve, fix with a model that fits the cause. */
export async function debug(run: Run, suspects?: string): Promise<void> {
  const groundIsFirm = surveyGround(run);
  let diagnosis = await diagnose(run, 1, section("First suspicions, not yet tried", suspects));
  const draft = await approve(run, draftOf(await planFix(run, diagnosis, 1)), {
    async revise(comment, round) {
      diagnosis = await diagnose(run, round + 1, section("The user's comment on it", fenced(comment)), diagnosis);
      return planFix(run, diagnosis, round + 1);
    },
  });
  await groundIsFirm();
  const isKnown = diagnosis.witness && diagnosis.fix && diagnosis.fix.reach !== "unknown";
  await deliver(run, { ...draft, tier: isKnown ? undefined : "top" });
}
