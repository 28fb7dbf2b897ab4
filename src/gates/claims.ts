import type { Outcome } from "../domain/verdict.ts";
import { count, paragraphs } from "../domain/wording.ts";
import { withStatus } from "./baseline.ts";
import { describeFailures } from "./blame.ts";
import { type Execution, ending } from "./checker.ts";
import { type Gate, type Subject, skip } from "./gate.ts";

/** A command's result, after the project's build if it fails without one. */
export async function runBuilt(
  { checker, commit }: Pick<Subject, "checker" | "commit">,
  command: string,
  lay?: Record<string, string>,
): Promise<Execution> {
  const plain = await checker.run(commit, command, { lay });
  const { build } = await checker.commands(commit);
  return plain.evidence.exit && build && !plain.broken ? checker.run(commit, command, { lay, build }) : plain;
}

/** Statements that each come with a command, which must pass on this tree. */
const commanded =
  (kind: "claims" | "regressions", noun: string, none: string, cure: string): Gate =>
  async (subject): Promise<Outcome> => {
    const stated = subject.promises[kind];
    if (!stated.length) return skip(none);
    const results = await Promise.all(
      stated.map(async (one) => ({ ...one, run: await runBuilt(subject, one.command) })),
    );
    const evidence = [...new Set(results.map(({ run }) => run.evidence))];
    const untrue = results.filter(({ run }) => run.evidence.exit);
    if (!untrue.length) return { status: "pass", summary: `${count(stated.length, noun)} held.`, evidence };
    const details = untrue
      .slice(0, 5)
      .map(({ claim, run }) => `"${claim}": ${ending(run)}.\n${describeFailures(withStatus(run, "fail"), run)}`);
    return {
      status: "fail",
      summary: `${count(untrue.length, noun)} failed, first "${untrue[0]?.claim}".`,
      detail: paragraphs(...details, cure),
      evidence,
    };
  };

export const claims = commanded(
  "claims",
  "claim",
  "No claim was made.",
  "A claim stands until its command passes. If the command was wrong, hand in the same `claim` with the right one.",
);

export const regressions = commanded(
  "regressions",
  "regression test",
  "No verifier gave a test that shows a fault.",
  "Mend the code so that the command passes. Don't change the test.",
);
