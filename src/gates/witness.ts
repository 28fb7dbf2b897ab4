import { matcher } from "../domain/paths.ts";
import type { Outcome, Witness } from "../domain/verdict.ts";
import { count, paragraphs, some } from "../domain/wording.ts";
import { keysWith, withStatus } from "./baseline.ts";
import { describeFailures } from "./blame.ts";
import { type Execution, ending } from "./checker.ts";
import { runBuilt } from "./claims.ts";
import { type Gate, type Subject, skip } from "./gate.ts";

/** Runs a command several times on one tree, with these files laid over it. */
export async function repeatedly(
  subject: Pick<Subject, "checker" | "commit">,
  { command, files, times }: Omit<Witness, "tests">,
): Promise<Execution[]> {
  const first = await runBuilt(subject, command, files);
  const conditions = { lay: files, build: first.built?.evidence.command };
  const more = Array.from({ length: times - 1 }, (_, i) =>
    subject.checker.run(subject.commit, command, { ...conditions, repeat: i + 1 }),
  );
  return [first, ...(await Promise.all(more))];
}

async function hear(subject: Subject, witness: Witness, held: string, cure: string): Promise<Outcome> {
  const runs = await repeatedly(subject, witness);
  const silent = (run: Execution): string[] => witness.tests.filter((test) => !keysWith(run, "pass").has(test));
  const failed = runs.filter((run) => run.evidence.exit || silent(run).length);
  const [first] = failed;
  if (!first) return { status: "pass", summary: held, evidence: runs.slice(0, 1).map(({ evidence }) => evidence) };
  const how = first.evidence.exit ? ending(first) : `${some(silent(first), 3)} did not run`;
  return {
    status: "fail",
    summary: `${how}.`,
    detail: paragraphs(
      witness.times > 1 && `It failed in ${failed.length} of ${witness.times} runs.`,
      describeFailures(withStatus(first, "fail"), first),
      cure,
    ),
    evidence: [first.evidence],
  };
}

/** What showed the fault before the fix now passes, in its first text, often enough to rule out luck. */
export const reproduction: Gate = async (subject) => {
  const witness = subject.promises.reproduction;
  if (!witness) {
    const summary = "The fault was never reproduced, so nothing shows that this change mends it.";
    return { status: "fail", summary, lasting: true };
  }
  const held = `The reproduction failed before the fix, and passed ${count(witness.times, "time")} in a row with it.`;
  return hear(subject, witness, held, "Mend the code. The reproduction runs as it was first written.");
};

/** Behaviour that was pinned before the change is still there, but for the test files that `retests` names. */
export const pins: Gate = async (subject) => {
  const { pins: pinned, retests } = subject.promises;
  if (!pinned) return skip("No old behaviour was pinned.");
  const freed = Object.keys(pinned.files).filter(matcher(retests));
  const witness = {
    ...pinned,
    files: Object.fromEntries(Object.entries(pinned.files).filter(([path]) => !freed.includes(path))),
    tests: pinned.tests.filter((test) => !freed.some((path) => test.startsWith(path))),
  };
  const cure =
    "These tests pin how the code behaved before. Keep that behaviour, or if the request changes it, change the test and name its file in `retests`.";
  return hear(subject, witness, "The behaviour that was pinned before the change still holds.", cure);
};
