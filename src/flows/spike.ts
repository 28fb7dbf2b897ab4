import { conclude, verdictOn } from "../build/conclude.ts";
import { requestSection } from "../build/jobs/briefs.ts";
import { askUntil } from "../build/jobs/insist.ts";
import { keep, type Run } from "../build/run.ts";
import { Failure } from "../domain/errors.ts";
import { bullets, paragraphs, section } from "../domain/wording.ts";
import { claims } from "../gates/claims.ts";
import { NO_PROMISES, subjectOf } from "../gates/gate.ts";

/** Says what it will try, tries it, and answers. Its evidence is run again, and its files are only for reading. */
export async function spike(run: Run, intent?: string): Promise<void> {
  const { state, journal } = run;
  if (intent) journal.note(`It will try: ${intent}`);
  const brief = (): string =>
    paragraphs(
      requestSection(state),
      section("What to try", intent ?? "First hand in only `intent`: two sentences on what you will try."),
    );
  const { result, commit, outcome } = await askUntil(
    run,
    { name: "spike", role: "scout", keep: "commit" },
    { tier: "middle", effort: "high", start: state.snapshot, brief },
    async (handed, attempt) => {
      const { intent: said, claims: stated } = handed.result;
      if (said && !intent && attempt === 1) journal.note(`It will try: ${said}`);
      const checked = await claims(
        await subjectOf(run.checker, state.snapshot, handed.commit, { ...NO_PROMISES, claims: stated }),
      );
      const faults = checked.status === "fail" ? [paragraphs(checked.summary, checked.detail)] : [];
      return {
        outcome: checked,
        faults,
        more: said && attempt === 1 && !stated.length ? "Now try it, and hand in your answer." : undefined,
      };
    },
  );
  await keep(run, "result", commit);
  const evidence = bullets(result.claims.map(({ claim, command }) => `${claim}\n\`${command}\``));
  const text = paragraphs(result.executive_summary, result.detailed_report, evidence);
  conclude(run, { title: "Answer", text, verdicts: [await verdictOn(run, "claims", commit, outcome)] });
  if (outcome.status === "fail") throw new Failure(`The answer's evidence doesn't hold. ${outcome.summary}`);
  if (result.status === "blocked" || result.status === "failed") throw new Failure("The spike found no answer.");
}
