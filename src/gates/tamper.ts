import { matcher } from "../domain/paths.ts";
import { type TestResult, testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { bullets, count, paragraphs, some } from "../domain/wording.ts";
import { type Baseline, baselineOf, filesOf, withStatus } from "./baseline.ts";
import { blame, describeFailures, EXIT_ONLY } from "./blame.ts";
import { canary } from "./canary.ts";
import { ending } from "./checker.ts";
import { suiteOf } from "./clean-room.ts";
import { type Subject, skip } from "./gate.ts";
import { filesNamedBy, originalTests } from "./original.ts";
import { silenced } from "./silenced.ts";
import { RETESTS_CURE, testText } from "./test-text.ts";

const NONE_PASSED = "No test passed before the change.";

const refuse = (problem: string, tests: string[], detail = bullets(tests.slice(0, 100))): Outcome => ({
  status: "fail",
  summary: `${problem}: ${some(tests, 3)}.`,
  detail: paragraphs(detail, RETESTS_CURE),
  failed: tests,
});

/** Runs the changed code under the tests and settings that were there before. Undefined where they are the same. */
async function inOriginalText(
  subject: Subject,
  command: string,
  baseline: Baseline,
  held: TestResult[],
): Promise<Outcome | undefined> {
  const { checker, base } = subject;
  const original = await originalTests(subject);
  if (!original) return undefined;
  const { commit, only } = original;
  const wanted = only ? held.filter(({ file }) => only.includes(file)) : held;
  if (!wanted.length) return undefined;
  const narrowed = only && (await checker.narrow(commit, command, filesOf(wanted)));
  const { build } = await checker.commands(subject.commit);
  const trial = { checker, base, commit, command: narrowed ?? command, build, baseline: Promise.resolve(baseline) };
  const { passed, run, evidence } = await blame(trial);

  const reported = new Set(run.tests?.map(testKey));
  const filesThatRan = filesOf(withStatus(run, "pass").filter(({ name }) => name));
  const hasNewName = (test: TestResult): boolean => !reported.has(testKey(test)) && filesThatRan.includes(test.file);
  const broken = wanted.filter((test) => !passed.has(testKey(test)) && !hasNewName(test));
  if (!broken.length) return { status: "pass", summary: "The original tests still pass.", evidence };
  const failures = withStatus(run, "fail").filter(({ file }) => filesOf(broken).includes(file));
  const problem = "With their original text and settings, tests no longer pass";
  return { ...refuse(problem, broken.map(testKey), describeFailures(failures, run)), evidence };
}

/** The steps of the package's test script that the change took out. */
async function droppedSteps({ checker, base, commit, promises }: Subject, command: string): Promise<string[]> {
  if (!/\b(npm|pnpm|yarn)\b/.test(command) || matcher(promises.retests)("package.json")) return [];
  const stepsAt = async (at: string): Promise<string[]> => {
    const { scripts } = await checker.site.projects.of(at);
    return scripts.test?.split("&&").map((step) => step.trim()) ?? [];
  };
  const [older, newer] = await Promise.all([stepsAt(base), stepsAt(commit)]);
  return older.filter((step) => !newer.includes(step));
}

/** With no report there is one test, the command: it must keep its steps, and pass with its original files. */
async function byExitStatus(subject: Subject, command: string, baseline: Baseline): Promise<Outcome> {
  const { checker, base, commit } = subject;
  if (baseline.evidence.exit) return skip(NONE_PASSED);
  const dropped = await droppedSteps(subject, command);
  if (dropped.length) return refuse("The test script in package.json no longer runs", dropped);
  const named = filesNamedBy(command, (await checker.site.projects.of(base)).scripts);
  const original = await originalTests(subject, named);
  const notes = [EXIT_ONLY];
  if (!original) return { status: "pass", summary: "The existing tests and their settings are unchanged.", notes };
  const run = await checker.run(original.commit, command, { build: (await checker.commands(commit)).build });
  const evidence = [run.evidence];
  return run.evidence.exit
    ? { ...refuse("With the original tests and settings", [ending(run)], describeFailures([], run)), evidence }
    : { status: "pass", summary: "The original tests still pass.", notes, evidence };
}

async function testByTest(subject: Subject, command: string, baseline: Baseline): Promise<Outcome> {
  const allowed = matcher(subject.promises.retests);
  const passedBefore = withStatus(baseline, "pass");
  if (!passedBefore.length) return skip(NONE_PASSED);
  const held = passedBefore.filter(({ file }) => !allowed(file));
  if (!held.length) return skip("Every test that passed before the change is under `retests`.");

  const [suite, original] = await Promise.all([
    suiteOf(subject, command),
    inOriginalText(subject, command, baseline, held),
  ]);
  if (suite.run.broken) return skip("The suite did not finish.");
  if (original?.status === "fail") return original;
  const missing = await silenced(subject, command, baseline, suite, held);
  const evidence = [suite.run.evidence, ...(original?.evidence ?? [])];
  if (missing.length)
    return { ...refuse("Tests that passed before the change are skipped or no longer run", missing), evidence };
  if (suite.status === "fail") return skip("No test was silenced, but the suite fails.");
  const summary = `${count(held.length, "test")} passed before, and each still runs and passes in its original text.`;
  return { status: "pass", summary, evidence };
}

/** Every test that passed at the baseline still runs and passes, in its original text, unless `retests` names it. */
export async function tamper(subject: Subject): Promise<Outcome> {
  const { checker, commit, promises, files } = subject;
  const text = await testText(subject);
  const { test: command } = await checker.commands(commit);
  if (text.status === "fail" || !command) return text;
  const baseline = await baselineOf(checker, command);
  const [ran, rigged] = await Promise.all([
    (baseline.tests ? testByTest : byExitStatus)(subject, command, baseline),
    canary(subject, command, baseline),
  ]);
  const outcome = rigged && ran.status !== "fail" ? rigged : ran;
  const allowed = matcher(promises.retests);
  const retested = files.filter(({ path, before }) => before && allowed(path));
  const notes = [...retested.map(({ path }) => `Changed under retests: ${path}`), ...(outcome.notes ?? [])];
  return { ...outcome, notes };
}
