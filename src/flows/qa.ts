import { verdictOn } from "../build/conclude.ts";
import { concludeTrials, inspect, QA_TITLE } from "../build/inquiries/qa.ts";
import { requestSection } from "../build/jobs/briefs.ts";
import { originOf, type Run } from "../build/run.ts";
import { Failure } from "../domain/errors.ts";
import { paragraphs } from "../domain/wording.ts";
import { outcomeOf } from "../gates/trials.ts";

/** Black-box trials of the product as it stands. An agent writes them, slipway runs them, and nothing is changed. */
export async function qa(run: Run, found?: string): Promise<void> {
  const commit = originOf(run.state);
  const { text, tried, incomplete, notes } = await inspect(run, commit, paragraphs(requestSection(run.state), found));
  const verdict = await verdictOn(run, "trials", commit, outcomeOf(tried, [...incomplete, ...notes]));
  concludeTrials(run, QA_TITLE, text, verdict);
  if (verdict.status !== "pass" || incomplete.length) throw new Failure([verdict.summary, ...incomplete].join("\n"));
}
