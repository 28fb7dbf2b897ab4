import { prompt } from "../../agents/roles.ts";
import type { Commit } from "../../domain/job.ts";
import type { Plan } from "../../domain/plan.ts";
import type { Finding, ResultOf } from "../../domain/result.ts";
import { bullets, paragraphs, section } from "../../domain/wording.ts";
import { describeFinding, describeFindings, mergeFindings, trusting, type Vet } from "../findings.ts";
import { Conversation } from "../jobs/conversation.ts";
import { askUntil } from "../jobs/insist.ts";
import { accountSections, changedLines, diffSection, guideSections, intentSections } from "../jobs/packet.ts";
import { sensitiveAreas } from "../risk.ts";
import type { Run } from "../run.ts";

const LARGE_LINES = 800;
const RUBRICS = ["correctness", "security", "maintainability"];

/** The word that a reviewer upholds to excuse a change from red-green. */
export const NO_NEW_TEST = "proof";

export interface Review {
  findings: Finding[];
  /** The requests that every reviewer agreed to. */
  upheld: string[];
}

const describeRequest = (item: string): string =>
  item === NO_NEW_TEST
    ? `${item}: the builder says that no test could fail without this change, as for a refactor or a change of tests alone`
    : `${item}: existing tests in this file were changed or removed, which the plan did not foresee`;

const requestsSection = (asked: readonly string[]): string =>
  section(
    "Exceptions that a builder asks for",
    asked.length > 0 && paragraphs(bullets(asked.map(describeRequest)), prompt("rubrics/requests")),
  );

function agreed(results: ResultOf<"reviewer">[], asked: readonly string[]): Review {
  return {
    // These reviewers can't edit, so nothing that they found is mended.
    findings: results.flatMap(({ findings }) => findings.map(({ mended: _, ...finding }) => finding)),
    upheld: asked.filter((item) => results.every(({ upheld }) => upheld.includes(item))),
  };
}

async function needsCommittee(run: Run, plan: Plan, commit: Commit): Promise<boolean> {
  const { state } = run;
  if (plan.size === "small") return false;
  if (plan.tasks.some((task) => sensitiveAreas(task, state.checkpoints.get(task.id)?.files ?? []).length)) return true;
  return (await changedLines(run, state.snapshot, commit)) > LARGE_LINES;
}

/** The final review: a committee in parallel for a large or sensitive change, one reviewer otherwise. */
export async function reviewChange(
  run: Run,
  plan: Plan,
  commit: Commit,
  asked: readonly string[],
  vet: Vet = trusting,
): Promise<Review> {
  const panels =
    run.state.flow === "review" || (await needsCommittee(run, plan, commit))
      ? RUBRICS.map((rubric) => [rubric])
      : [RUBRICS];
  const packet = async (): Promise<string> =>
    paragraphs(
      intentSections(run, plan),
      accountSections(
        run,
        plan.tasks.map(({ id }) => id),
      ),
      requestsSection(asked),
      await guideSections(run, plan.tasks, run.state.snapshot, commit),
      await diffSection(run, "The change", run.state.snapshot, commit),
    );
  const results = await Promise.all(
    panels.map(async (rubrics) => {
      const brief = async (): Promise<string> =>
        paragraphs(
          await packet(),
          section("Your rubric", paragraphs(...rubrics.map((name) => prompt(`rubrics/${name}`)))),
        );
      return (
        await askUntil(
          run,
          { name: `final/${rubrics.join("+")}`, role: "reviewer", keep: "nothing" },
          { tier: "top", start: commit, brief },
          ({ result }) => vet(result.findings),
        )
      ).result;
    }),
  );
  return agreed(results, asked);
}

export interface Fix {
  round: number;
  from: Commit;
  commit: Commit;
  summary: string;
  /** The critical findings that it answers. */
  open: readonly Finding[];
  /** The other findings so far, which it may have mended too. */
  lesser: readonly Finding[];
  /** The gates that it answers. */
  failures: readonly string[];
}

/**
 * After a fix, only the fix is reviewed. Gives the findings as they then stand: a critical one is cleared unless
 * the reviewer repeats it, and a lesser one is mended only if the reviewer says so.
 */
export async function reviewFix(run: Run, plan: Plan, fix: Fix, asked: readonly string[]): Promise<Review> {
  const brief = async (): Promise<string> =>
    paragraphs(
      intentSections(run, plan),
      section("Open findings", describeFindings(fix.open)),
      section(
        "Lesser findings from before the fix",
        fix.lesser.flatMap((finding, i) => (finding.mended ? [] : `${i + 1}. ${describeFinding(finding)}`)).join("\n"),
      ),
      section("Gates that failed before the fix", bullets(fix.failures)),
      section("What the fixer says", fix.summary),
      requestsSection(asked),
      await diffSection(run, "The fix", fix.from, fix.commit),
      section("Your rubric", prompt("rubrics/fix")),
    );
  const { result } = await Conversation.once(
    run,
    { name: `fix-review/${fix.round}`, role: "reviewer", keep: "nothing" },
    { tier: "top", start: fix.commit, brief },
  );
  const { findings, upheld } = agreed([result], asked);
  const lesser = fix.lesser.map((finding, i) =>
    result.settled.includes(i + 1) ? { ...finding, mended: true } : finding,
  );
  return { findings: mergeFindings([...findings, ...lesser]), upheld };
}
