import { matcher } from "../domain/paths.ts";
import { type TestResult, testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { bullets, count, paragraphs, some } from "../domain/wording.ts";
import { type Baseline, baselineOf, filesOf, keysWith, withStatus } from "./baseline.ts";
import { type Blame, blame, describeFailures } from "./blame.ts";
import { ending } from "./checker.ts";
import { suiteOf } from "./clean-room.ts";
import { type Subject, skip } from "./gate.ts";
import { originalTests } from "./original.ts";
import { isResultOf, testChanges } from "./test-changes.ts";
import { RETESTS_CURE, testText } from "./test-text.ts";

const refuse = (problem: string, tests: string[], detail = bullets(tests.slice(0, 100))): Outcome => ({
  status: "fail",
  summary: `${problem}: ${some(tests, 3)}.`,
  detail: paragraphs(detail, RETESTS_CURE),
  failed: tests,
});

/** Tests that passed at the baseline, and that the suite no longer runs under any name. */
async function silenced(
  subject: Subject,
  command: string,
  baseline: Baseline,
  suite: Blame,
  held: TestResult[],
): Promise<string[]> {
  const failing = keysWith(suite.run, "fail");
  const absent = held.filter((test) => !suite.passed.has(testKey(test)) && !failing.has(testKey(test)));
  if (!absent.length) return [];
  const older = new Set(baseline.tests?.map(testKey));
  const newcomers = new Set(withStatus(suite.run, "pass").filter((test) => !older.has(testKey(test))));
  const kept = [...testChanges(subject).kept];
  const movedWhole = (file: string): string | undefined => {
    const id = subject.files.find(({ path, after }) => path === file && !after)?.before?.id;
    return id && subject.files.find(({ after }) => after?.id === id)?.path;
  };
  const missing = absent.filter((test) => {
    const fromFile = kept.filter(([before]) => before.file === test.file);
    const heir = fromFile.find(([before]) => isResultOf(test, before))?.[1];
    // A title that the test computes can't be followed, so any new test in the same files stands in for it.
    const homes = [...fromFile.map(([, after]) => after.file), movedWhole(test.file)];
    const found = [...newcomers].find((one) =>
      heir
        ? one.file === heir.file && isResultOf(one, heir)
        : homes.includes(one.file) && Boolean(one.name) === Boolean(test.name),
    );
    return !(found && newcomers.delete(found));
  });
  if (!missing.length) return [];
  // A name with a time or a random value in it is missing from every other run, with or without the change.
  const { checker } = subject;
  const again = await checker.run(
    checker.base,
    (await checker.narrow(checker.base, command, filesOf(missing))) ?? command,
    { build: baseline.built?.evidence.command, repeat: 1 },
  );
  const stable = new Set(again.tests?.map(testKey));
  const size = (tests: TestResult[] | undefined, file: string): number =>
    tests?.filter((one) => one.file === file && one.name && one.status !== "skip").length ?? 0;
  return missing
    .filter(
      (test) =>
        stable.has(testKey(test)) ||
        !size(again.tests, test.file) ||
        size(suite.run.tests, test.file) < size(baseline.tests, test.file),
    )
    .map(testKey);
}

async function inOriginalText(
  subject: Subject,
  command: string,
  baseline: Baseline,
  held: TestResult[],
): Promise<Outcome | undefined> {
  const { checker, base } = subject;
  const original = await originalTests(subject, []);
  const wanted = held.filter(({ file }) => original && (!original.only || original.only.includes(file)));
  if (!original || !wanted.length) return undefined;
  const narrowed = original.only && (await checker.narrow(original.commit, command, filesOf(wanted)));
  const { build } = await checker.commands(subject.commit);
  const { passed, run, evidence } = await blame({
    checker,
    base,
    commit: original.commit,
    command: narrowed ?? command,
    build,
    baseline: Promise.resolve(baseline),
  });
  const ran = new Set(run.tests?.map(testKey));
  const broken = wanted.filter(
    (test) =>
      !passed.has(testKey(test)) &&
      (ran.has(testKey(test)) || !withStatus(run, "pass").some(({ file, name }) => file === test.file && name)),
  );
  if (!broken.length) return { status: "pass", summary: "", evidence };
  const failures = withStatus(run, "fail").filter(({ file }) => filesOf(broken).includes(file));
  return {
    ...refuse(
      "With their original text and settings, tests no longer pass",
      broken.map(testKey),
      describeFailures(failures, run),
    ),
    evidence,
  };
}

/** With no report there is one test, the command: it must keep its steps, and pass with its original files. */
async function byExitStatus(subject: Subject, command: string): Promise<Outcome> {
  const { checker, base, commit, promises } = subject;
  const [older, newer] = await Promise.all([checker.site.projects.of(base), checker.site.projects.of(commit)]);
  const script = /\b(npm|pnpm|yarn)\b/.test(command) ? (older.scripts.test ?? "") : "";
  const steps = (text = ""): string[] => text.split("&&").map((step) => step.trim());
  const dropped =
    script && !matcher(promises.retests)("package.json")
      ? steps(script).filter((step) => !steps(newer.scripts.test).includes(step))
      : [];
  if (dropped.length) return refuse("The test script in package.json no longer runs", dropped);
  const named = `${command} ${script}`
    .replace(/\bmake\b/, "Makefile")
    .split(/[\s;&|"']+/)
    .map((word) => word.replace(/^\.\//, ""));
  const original = await originalTests(subject, named);
  const notes = ["The command makes no report, so only its exit status counts."];
  if (!original) return { status: "pass", summary: "The existing tests and their settings are unchanged.", notes };
  const run = await checker.run(original.commit, command, { build: (await checker.commands(commit)).build });
  const outcome: Outcome = run.evidence.exit
    ? refuse("With the original tests and settings", [ending(run)], describeFailures([], run))
    : { status: "pass", summary: "The original tests still pass.", notes };
  return { ...outcome, evidence: [run.evidence] };
}

/** Every test that passed at the baseline still runs and passes, in its original text, unless `retests` names it. */
export async function tamper(subject: Subject): Promise<Outcome> {
  const { checker, commit, promises, files } = subject;
  const text = await testText(subject);
  const { test: command } = await checker.commands(commit);
  if (text.status === "fail" || !command) return text;
  const baseline = await baselineOf(checker, command);
  const allowed = matcher(promises.retests);
  const retested = files.flatMap(({ path, before }) =>
    before && allowed(path) ? `Changed under retests: ${path}` : [],
  );
  const noting = (outcome: Outcome): Outcome => ({ ...outcome, notes: [...retested, ...(outcome.notes ?? [])] });
  if (!baseline.tests)
    return noting(
      baseline.evidence.exit ? skip("No test passed before the change.") : await byExitStatus(subject, command),
    );

  const held = withStatus(baseline, "pass").filter(({ file }) => !allowed(file));
  if (!held.length)
    return noting(
      skip(
        retested.length
          ? "Every test that passed before the change is under `retests`."
          : "No test passed before the change.",
      ),
    );
  const [suite, original] = await Promise.all([
    suiteOf(subject, command),
    inOriginalText(subject, command, baseline, held),
  ]);
  if (suite.run.broken) return noting(skip("The suite did not finish."));
  if (original?.status === "fail") return noting(original);
  const unloaded = new Set(withStatus(suite.run, "fail").flatMap(({ file, name }) => (name ? [] : file)));
  const missing = await silenced(
    subject,
    command,
    baseline,
    suite,
    held.filter(({ file }) => !unloaded.has(file)),
  );
  const evidence = [suite.run.evidence, ...(original?.evidence ?? [])];
  if (missing.length)
    return noting({ ...refuse("Tests that passed before the change are skipped or no longer run", missing), evidence });
  if (suite.status === "fail") return noting(skip("No test was silenced, but the suite fails."));
  return noting({
    status: "pass",
    summary: `The ${count(held.length, "test")} that passed before still run and pass, in their original text.`,
    evidence,
  });
}
