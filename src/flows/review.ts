import { conclude, verdictOn } from "../build/conclude.ts";
import { isCritical, mergeFindings, type Vet } from "../build/findings.ts";
import { targetOf } from "../build/inquiries/review-target.ts";
import { soleTask } from "../build/planning/draft.ts";
import { reviewChange } from "../build/proving/committee.ts";
import { verify } from "../build/proving/verifier.ts";
import type { Run } from "../build/run.ts";
import { Failure } from "../domain/errors.ts";
import { red } from "../domain/verdict.ts";
import { count, fenced, paragraphs, section } from "../domain/wording.ts";
import { Checker } from "../gates/checker.ts";
import { citations, faultsAmong, misplaced } from "../gates/citations.ts";
import { cleanRoom } from "../gates/clean-room.ts";
import { NO_PROMISES, subjectOf } from "../gates/gate.ts";

/** The committee, the verifier and the suite, on work that slipway didn't build. */
export async function review(owned: Run): Promise<void> {
  const { base, commit, description } = await owned.journal.step("target", () => targetOf(owned));
  owned.journal.note(`It reviews ${description}.`);
  // The same live run, with its change measured from the base.
  const state = Object.create(owned.state, { snapshot: { value: base } });
  const run: Run = { ...owned, state, checker: new Checker({ ...owned.checker.parts, base }) };
  const plan = {
    ...soleTask(`Review ${description}`, { id: "review", brief: "Change nothing." }),
    size: "full",
  } as const;
  const vet: Vet = async (findings) => ({ faults: faultsAmong(await misplaced(run.repository, commit, findings)) });
  const [reviewed, { shown = [], findings: suspected, files }, suite] = await Promise.all([
    reviewChange(run, plan, commit, [], vet),
    verify(run, plan, commit, vet),
    subjectOf(run.checker, base, commit, NO_PROMISES).then(cleanRoom),
  ]);

  const proved = shown.map(({ command, ...one }) => ({ ...one, problem: `${one.problem} \`${command}\` shows it.` }));
  const all = [...reviewed.findings, ...proved, ...suspected];
  const faults = await misplaced(run.repository, commit, all);
  const findings = mergeFindings(all.filter((_, i) => !faults[i]));
  const placed = citations(faults.map((fault, i) => fault && `${fault} It says: ${all[i]?.problem}`));
  const verdicts = [
    await verdictOn(run, "citations", commit, placed),
    await verdictOn(run, "clean-room", commit, suite),
  ];
  const tests = [...new Map(files)].map(([path, text]) => `${path}:\n${fenced(text)}`);
  const text = paragraphs(
    `${count(findings.length, "finding")} in ${description}.`,
    section("The verifier's tests", paragraphs(...tests)),
  );
  conclude(run, { title: "Review", text, verdicts, findings });

  const critical = findings.filter(isCritical).length;
  const problems = [
    ...(critical ? [`It has ${count(critical, "critical finding")}.`] : []),
    ...red(verdicts).map(({ summary }) => summary),
  ];
  if (problems.length) throw new Failure(problems.join(" "));
}
