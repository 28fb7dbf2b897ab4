import type { Commit } from "../../domain/job.ts";
import type { Plan } from "../../domain/plan.ts";
import type { Claim, Finding } from "../../domain/result.ts";
import { fenced, paragraphs, section } from "../../domain/wording.ts";
import { missingProgram } from "../../gates/checker.ts";
import { runBuilt } from "../../gates/claims.ts";
import { describeFinding, trusting, type Vet } from "../findings.ts";
import { askUntil } from "../jobs/insist.ts";
import { intentSections } from "../jobs/packet.ts";
import type { Run } from "../run.ts";
import { neededBy, newFiles } from "../test-files.ts";
import { optional } from "./hidden-tests.ts";

const MOST_SHOWN = 10;

export interface Verified {
  /** Faults that a failing command shows. */
  regressions: Claim[];
  /** The same, as the verifier gave them. */
  shown?: (Finding & { command: string })[];
  /** The test files that those commands need. They become part of the change. */
  files: [path: string, text: string][];
  /** What the verifier said but could not show. */
  findings: Finding[];
}

const NOTHING: Verified = { regressions: [], files: [], findings: [] };

/** An adversary that sees the request and the tree, but no builder's account, tries to break the change. */
export async function verify(run: Run, plan: Plan, commit: Commit, vet: Vet = trusting): Promise<Verified> {
  if (plan.size === "small") return NOTHING;
  const { repository, state, checker } = run;
  const brief = async (): Promise<string> =>
    paragraphs(
      intentSections(run, plan),
      section(
        "What changed",
        `${fenced(await repository.diff(state.snapshot, commit, ["--stat=200", "--stat-count=300"]))}\n\n\`git diff ${state.snapshot} HEAD\` shows it.`,
      ),
      section("The project's test command", (await checker.commands(commit)).test),
    );
  const handed = await askUntil(
    run,
    { name: "verify", role: "verifier", keep: "apart" },
    { tier: "middle", effort: "high", start: commit, brief },
    ({ result }) => vet(result.findings),
  ).catch(optional(run));
  if (!handed) return NOTHING;

  return run.journal.step("verify/shown", async () => {
    const fresh = await newFiles(run, handed);
    const verified: Verified = { regressions: [], files: [], findings: [] };
    for (const { command, files: named, ...finding } of handed.result.findings) {
      const files = neededBy(fresh, named, command);
      const tried =
        command && verified.regressions.length < MOST_SHOWN
          ? await runBuilt({ checker, commit }, command, Object.fromEntries(files))
          : undefined;
      if (command && tried?.evidence.exit && !missingProgram(tried)) {
        verified.regressions.push({ claim: describeFinding(finding), command });
        verified.files.push(...files);
        verified.shown = [...(verified.shown ?? []), { ...finding, command }];
      } else {
        verified.findings.push({
          ...finding,
          severity: "suggestion",
          problem: `The verifier suspects, with no command that fails: ${finding.problem}`,
        });
      }
    }
    return verified;
  });
}
