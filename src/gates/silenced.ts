import { type TestResult, testKey } from "../domain/tests.ts";
import { type Baseline, filesOf, keysWith, withStatus } from "./baseline.ts";
import type { Blame } from "./blame.ts";
import type { Execution } from "./checker.ts";
import type { Subject } from "./gate.ts";
import { isResultOf, testChanges } from "./test-changes.ts";

/** Where a deleted file went, if its bytes are now at another path. */
function movedTo({ files }: Subject, file: string): string | undefined {
  const id = files.find(({ path, after }) => path === file && !after)?.before?.id;
  return id && files.find(({ after }) => after?.id === id)?.path;
}

/** The absent tests that did not come back renamed or moved. Each new result can stand for one of them. */
function withoutHeirs(subject: Subject, absent: TestResult[], newcomers: Set<TestResult>): TestResult[] {
  const kept = [...testChanges(subject).kept];
  return absent.filter((test) => {
    const fromFile = kept.filter(([before]) => before.file === test.file);
    const heir = fromFile.find(([before]) => isResultOf(test, before))?.[1];
    // A title that the test computes can't be followed, so any new test in the same files stands in for it.
    const homes = [...fromFile.map(([, after]) => after.file), movedTo(subject, test.file)];
    const standsIn = (one: TestResult): boolean =>
      heir
        ? one.file === heir.file && isResultOf(one, heir)
        : homes.includes(one.file) && Boolean(one.name) === Boolean(test.name);
    const found = [...newcomers].find(standsIn);
    if (found) newcomers.delete(found);
    return !found;
  });
}

const testsRunIn = ({ tests = [] }: Execution, file: string): number =>
  tests.filter((test) => test.file === file && test.name && test.status !== "skip").length;

/** The tests among `held` that the suite no longer runs under any name. */
export async function silenced(
  subject: Subject,
  command: string,
  baseline: Baseline,
  suite: Blame,
  held: TestResult[],
): Promise<string[]> {
  const { checker } = subject;
  const failing = keysWith(suite.run, "fail");
  // The tests of a file that fails to load are a failure of the suite, and are reported there.
  const isAccountedFor = (test: TestResult): boolean =>
    suite.passed.has(testKey(test)) ||
    failing.has(testKey(test)) ||
    (suite.status === "fail" && failing.has(test.file));
  const absent = held.filter((test) => !isAccountedFor(test));
  if (!absent.length) return [];
  const older = new Set(baseline.tests?.map(testKey));
  const newcomers = withStatus(suite.run, "pass").filter((test) => !older.has(testKey(test)));
  const missing = withoutHeirs(subject, absent, new Set(newcomers));
  if (!missing.length) return [];

  // A name with a time or a random value in it is missing from every other run, with or without the change.
  const build = baseline.built?.evidence.command;
  const again = await checker.runFiles(checker.base, command, filesOf(missing), { build, repeat: 1 });
  const stable = new Set(again.tests?.map(testKey));
  const onlyChangesName = (test: TestResult): boolean =>
    !stable.has(testKey(test)) &&
    testsRunIn(again, test.file) > 0 &&
    testsRunIn(suite.run, test.file) >= testsRunIn(baseline, test.file);
  return missing.filter((test) => !onlyChangesName(test)).map(testKey);
}
