import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";
import { matcher } from "../../domain/paths.ts";
import type { Plan } from "../../domain/plan.ts";
import type { Finding } from "../../domain/result.ts";
import { type Compliance, type HiddenTests, type Promises, red, type Verdict } from "../../domain/verdict.ts";
import { bullets, paragraphs } from "../../domain/wording.ts";
import { compliance } from "../../gates/compliance.ts";
import { subjectOf } from "../../gates/gate.ts";
import { hardGates } from "../../gates/index.ts";
import { digest } from "../../workspace/location.ts";
import { conclude } from "../conclude.ts";
import { isCritical, mergeFindings } from "../findings.ts";
import { QA_TITLE } from "../inquiries/qa.ts";
import { keep, type Run } from "../run.ts";
import { combine } from "../tasks/combine.ts";
import { withClaims } from "../tasks/task.ts";
import type { TaskReview } from "../tasks/task-reviews.ts";
import { NO_NEW_TEST, reviewChange, reviewFix } from "./committee.ts";
import { ruleOnTrials, writeTrials } from "./final-qa.ts";
import { ruleOnHiddenTests } from "./hidden-tests.ts";
import { Ladder, listProblems } from "./ladder.ts";
import { verify } from "./verifier.ts";

const DATED = "The tester wrote this before the last changes. The trials below were run after them.";

/** Work that began beside the build, and may still be going on. */
export interface Alongside {
  hidden: Promise<HiddenTests | undefined>;
  reviews: Promise<TaskReview[]>;
  survivors: Promise<unknown>;
}

function promisesOf({ state }: Run, plan: Plan, built: Commit): Promises {
  const checkpoints = plan.tasks.flatMap(({ id }) => state.checkpoints.get(id) ?? []);
  return {
    ...state.promised,
    retests: [...(state.parent?.retests ?? []), ...plan.tasks.flatMap(({ retests }) => retests)],
    contracts: plan.tasks.flatMap(({ produces }) => produces),
    stubs: Object.fromEntries(plan.tasks.flatMap(({ stubs }) => Object.entries(stubs))),
    earlier: state.parent?.checkpoints.flatMap(({ files }) => files),
    checkpoints,
    built,
    claims: checkpoints.flatMap(({ claims }) => claims),
    regressions: [],
  };
}

async function gate(
  run: Run,
  plan: Plan,
  commit: Commit,
  promises: Promises,
): Promise<{ verdicts: Verdict[]; requirements: Compliance[] }> {
  const { retests, claims, regressions, hidden, unproved, trials } = promises;
  return run.journal.step(
    `gates/${await run.repository.treeOf(commit)}/${digest(retests, claims, regressions, hidden, unproved, trials)}`,
    async () => {
      const subject = await subjectOf(run.checker, run.state.snapshot, commit, promises);
      const [verdicts, requirements] = await Promise.all([hardGates(subject), compliance(subject, plan)]);
      return { verdicts, requirements };
    },
  );
}

/** The combined tree with the task reviewers' mends. A mend that doesn't fit leaves its findings open. */
async function withMends(
  run: Run,
  built: Commit,
  reviews: TaskReview[],
): Promise<{ commit: Commit; findings: Finding[] }> {
  let commit = built;
  const findings: Finding[] = [];
  for (const review of reviews) {
    const merged = review.mend && (await combine(run, commit, review.mend));
    const fits = merged && !merged.conflicts.length;
    if (fits) commit = merged.commit;
    findings.push(...review.findings.map((finding) => ({ ...finding, mended: Boolean(fits && finding.mended) })));
  }
  return { commit, findings };
}

/**
 * Takes the combined tree to verified: the hard gates beside the reviews, then fixes until no gate is red and no
 * critical finding is open. Throws when the ladder gives up.
 */
export async function prove(run: Run, plan: Plan, built: Commit, alongside: Alongside): Promise<void> {
  let promises = promisesOf(run, plan, built);
  const hoping = (asked: string[]): Promises => ({ ...promises, retests: [...promises.retests, ...asked] });
  const asked = promises.checkpoints.flatMap(({ retests, excused }) => [...retests, ...(excused ? [NO_NEW_TEST] : [])]);
  const [review, verified, reviews, hidden, trials] = await Promise.all([
    alongside.survivors.then(() => reviewChange(run, plan, built, asked)),
    verify(run, plan, built),
    alongside.reviews,
    alongside.hidden,
    writeTrials(run, plan, built),
    gate(run, plan, built, hoping(asked)),
  ]);
  const mended = await withMends(run, built, reviews);
  let commit = await run.repository.edit(mended.commit, verified.files, "Regression tests");
  const unproved = asked.includes(NO_NEW_TEST) && !review.upheld.includes(NO_NEW_TEST) ? plan.tasks[0] : undefined;
  let findings = mergeFindings([...review.findings, ...mended.findings, ...verified.findings]);
  promises = { ...hoping(review.upheld), built: commit, hidden, trials, regressions: verified.regressions, unproved };

  const ladder = new Ladder(run, plan);
  const ruled = new Set<string>();
  const upheld = new Set<string>();
  const faults: string[] = [];
  for (;;) {
    await keep(run, "result", commit);
    const { verdicts, requirements } = await gate(run, plan, commit, promises);
    const failing = verdicts.find((verdict) => verdict.gate === "hidden" && verdict.failed);
    const unruled = failing?.failed?.filter((test) => !ruled.has(test)) ?? [];
    if (failing && promises.hidden && unruled.length) {
      const ruling = await ruleOnHiddenTests(run, plan, commit, promises.hidden, failing, unruled);
      for (const test of unruled) ruled.add(test);
      faults.push(...ruling.faults);
      promises = {
        ...promises,
        hidden: { ...promises.hidden, dropped: [...promises.hidden.dropped, ...ruling.dropped] },
      };
      continue;
    }
    const tried = verdicts.find((verdict) => verdict.gate === "trials");
    const doubted = tried?.failed?.filter((name) => !upheld.has(name)) ?? [];
    if (tried && promises.trials && doubted.length) {
      promises = { ...promises, trials: await ruleOnTrials(run, plan, commit, promises.trials, tried, doubted) };
      for (const name of doubted) upheld.add(name);
      continue;
    }
    if (tried?.trials) {
      const text = paragraphs(trials?.text && commit !== built && DATED, trials?.text);
      conclude(run, { title: QA_TITLE, text, verdicts: [], trials: tried.trials });
    }
    run.journal.record({ type: "proof", commit, promises, verdicts, findings, requirements });

    // A fixer learns what is wrong with the code, never what the hidden tests say.
    const told = (verdict: Verdict): Verdict =>
      verdict === failing
        ? {
            ...verdict,
            detail: paragraphs(
              "They were written from the request alone, and you can't see them. A reviewer ruled that the code is wrong.",
              bullets(faults),
            ),
          }
        : verdict;
    const lasting = red(verdicts).find((verdict) => verdict.lasting);
    const mendable = red(verdicts).filter((verdict) => !verdict.lasting);
    const problems = { verdicts: mendable.map(told), findings: findings.filter(isCritical) };
    if (!listProblems(problems).length) {
      if (lasting) throw new Failure(lasting.summary);
      return;
    }
    const { round, result, commit: fixed } = await ladder.fix(commit, problems);
    promises = { ...promises, claims: withClaims(promises.claims, result.claims) };
    if (fixed !== commit || problems.findings.length || result.retests.length) {
      const allowed = matcher(promises.retests);
      const wanted = result.retests.filter((path) => !allowed(path));
      const fix = {
        round,
        from: commit,
        commit: fixed,
        summary: result.executive_summary,
        open: problems.findings,
        lesser: findings.filter((finding) => !isCritical(finding)),
        failures: listProblems({ ...problems, findings: [] }),
      };
      const [again] = await Promise.all([reviewFix(run, plan, fix, wanted), gate(run, plan, fixed, hoping(wanted))]);
      promises = hoping(again.upheld);
      findings = again.findings;
    }
    commit = fixed;
  }
}
