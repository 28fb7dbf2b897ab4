import { isTestFile } from "../domain/paths.ts";
import type { Outcome } from "../domain/verdict.ts";
import { some } from "../domain/wording.ts";
import { baselineOf } from "./baseline.ts";
import { type Blame, blame, outcomeOf } from "./blame.ts";
import { type Subject, skip } from "./gate.ts";
import { leftEarly } from "./test-changes.ts";

/** The whole suite on the changed tree, after the project's build. */
export async function suiteOf({ checker, commit }: Subject, command: string): Promise<Blame> {
  const { build } = await checker.commands(commit);
  const baseline = baselineOf(checker, command);
  const [blamed] = await Promise.all([
    blame({ checker, base: checker.base, commit, command, build, baseline }),
    baseline,
  ]);
  return blamed;
}

/** The project's tests pass on a checkout that holds nothing but the tree and its installed packages. */
export async function cleanRoom(subject: Subject): Promise<Outcome> {
  const { checker, commit, files, after } = subject;
  const { test } = await checker.commands(commit);
  if (!test) return skip("The project has no test command, so no suite ran.");
  const suite = await suiteOf(subject, test);
  const { tests, broken } = suite.run;
  const narrowed = checker.parts.settings().narrowed
    ? [`--test chose the command \`${test}\`, so other tests of the project may not have run.`]
    : [];
  const outcome = { ...outcomeOf(suite), notes: [...narrowed, ...(suite.notes ?? [])] };
  if (!tests || broken) return outcome;
  const early = leftEarly(tests, after);
  if (early.length)
    return { ...outcome, status: "fail", summary: `The process exits before the tests in ${some(early)} have run.` };
  if (tests.some(({ status }) => status !== "skip")) return outcome;
  const wroteTests = files.some((file) => file.after && isTestFile(file.path));
  return wroteTests
    ? { ...outcome, status: "fail", summary: `\`${test}\` ran no test, although the change has test files.` }
    : { ...outcome, ...skip(`\`${test}\` found no test to run.`), detail: undefined };
}
