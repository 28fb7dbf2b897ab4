import { Failure } from "../../domain/errors.ts";
import type { Commit, Effort, Tier } from "../../domain/job.ts";
import type { Plan } from "../../domain/plan.ts";
import type { Finding, ResultOf } from "../../domain/result.ts";
import type { Verdict } from "../../domain/verdict.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { describeFinding, describeFindings } from "../findings.ts";
import { describeVerdicts, signatureOf } from "../jobs/briefs.ts";
import { Conversation } from "../jobs/conversation.ts";
import { intentSections } from "../jobs/packet.ts";
import type { Run } from "../run.ts";
import { withLockfiles } from "../tasks/combine.ts";
import { SAME_ERROR_LIMIT } from "../tasks/task.ts";

const MOST_FIXES = 5;

const RUNGS: { cause: Finding["fix"]; tier: Tier; effort: Effort }[] = [
  { cause: "local", tier: "middle", effort: "medium" },
  { cause: "seam", tier: "middle", effort: "high" },
  { cause: "unknown", tier: "top", effort: "high" },
];

/** These gates passed for each task alone, so a failure on the combined tree lies between tasks. */
const ACROSS_TASKS = ["clean-room", "task-checks", "claims", "typecheck", "build"];

export interface Problems {
  verdicts: Verdict[];
  findings: Finding[];
}

export const listProblems = ({ verdicts, findings }: Problems): string[] => [
  ...verdicts.map(({ gate, summary }) => `${gate}: ${summary}`),
  ...findings.map((finding) => `review: ${describeFinding(finding)}`),
];

/** The fixes of one run: which model gets each, and when to stop. */
export class Ladder {
  readonly #run: Run;
  readonly #plan: Plan;
  readonly #tried: { error: string; tier: Tier; summary: string }[] = [];

  constructor(run: Run, plan: Plan) {
    this.#run = run;
    this.#plan = plan;
  }

  #rung({ verdicts, findings }: Problems): (typeof RUNGS)[number] {
    const several = this.#plan.tasks.length > 1;
    const causes = [
      ...findings.map(({ fix }) => fix),
      ...verdicts.map(({ gate }) => (several && ACROSS_TASKS.includes(gate) ? "seam" : "local")),
    ];
    if (this.#tried.filter(({ tier }) => tier === "middle").length >= 2) causes.push("unknown");
    return RUNGS.findLast(({ cause }) => causes.includes(cause)) ?? (RUNGS[0] as (typeof RUNGS)[number]);
  }

  /** Has the problems fixed, or throws with a diagnosis once more tries would be a loop. */
  async fix(from: Commit, problems: Problems): Promise<{ round: number; commit: Commit; result: ResultOf<"fixer"> }> {
    const run = this.#run;
    const listed = listProblems(problems);
    const error = signatureOf(listed);
    const repeats = this.#tried.filter((one) => one.error === error).length;
    if (repeats >= SAME_ERROR_LIMIT || this.#tried.length >= MOST_FIXES) {
      const why =
        repeats >= SAME_ERROR_LIMIT
          ? `The same error outlasted ${repeats} fixes`
          : `${MOST_FIXES} fixes were not enough`;
      throw new Failure(`${why}:\n${bullets(listed)}\nThe last fixer's diagnosis: ${this.#tried.at(-1)?.summary}`);
    }
    const round = this.#tried.length + 1;
    const { tier, effort } = this.#rung(problems);
    const brief = async (): Promise<string> =>
      paragraphs(
        intentSections(run, this.#plan),
        section(
          "The change so far",
          `${fenced(await run.repository.diff(run.state.snapshot, from, ["--stat=200", "--stat-count=100"]))}\n\n\`git diff ${run.state.snapshot}\` shows it.`,
        ),
        section("Gates that fail", describeVerdicts(problems.verdicts)),
        section("Critical findings", describeFindings(problems.findings)),
        section("What earlier fixers said", bullets(this.#tried.map(({ summary }) => summary))),
        section("The project's test command", (await run.checker.commands(from)).test),
      );
    const { result, commit } = await Conversation.once(
      run,
      { name: `fix/${round}`, role: "fixer", keep: "commit" },
      { tier, effort, start: from, brief },
    );
    this.#tried.push({ error, tier, summary: result.executive_summary });
    for (const ruling of result.rulings) run.journal.record({ type: "ruling", by: "fixer", ruling });
    return { round, commit: await withLockfiles(run, from, commit), result };
  }
}
