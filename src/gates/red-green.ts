import type { Commit } from "../domain/job.ts";
import { isProse, isRunnerSetting, isTestFile, isTestSide } from "../domain/paths.ts";
import type { Task } from "../domain/plan.ts";
import { type TestResult, testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { count, some } from "../domain/wording.ts";
import type { FileChange } from "../workspace/git/repository.ts";
import { isManifest } from "../workspace/packages/project.ts";
import { keysWith, withStatus } from "./baseline.ts";
import type { Blame } from "./blame.ts";
import { checkOf, green, type TaskSubject } from "./check.ts";
import { type Execution, ending, patienceAfter } from "./checker.ts";
import { emptied } from "./code/emptied.ts";
import { isSameCode } from "./code/tokens.ts";
import { type Gate, skip } from "./gate.ts";
import { declaredIn, testChanges } from "./test-changes.ts";

/** Red starts beside green, before it is known how long the check takes. */
const FIRST_TRY_SECONDS = 30;

/** A task's change, split into its tests and the rest. */
interface Sides {
  tests: FileChange[];
  code: FileChange[];
  wroteTests: boolean;
  /** Whether some test has to fail without the change. */
  owesTests: boolean;
}

/** The check, run with the change and without it. */
interface Trial {
  passing: Blame;
  red: Execution;
  redTree: Commit;
}

const provesNothing = (summary: string): Outcome => ({
  status: "fail",
  summary,
  detail: "Add a test that calls the new behaviour and asserts its result, so that it fails on the code as it was.",
});

function sidesOf(subject: TaskSubject): Sides {
  const { task, files, before, after } = subject;
  const isCosmetic = (path: string): boolean =>
    before.has(path) && after.has(path) && isSameCode(path, before.get(path) ?? "", after.get(path) ?? "");
  const isMoved = ({ after: blob }: FileChange): boolean => files.some((file) => file.before?.id === blob?.id);
  const tests = files.filter(({ path }) => isTestSide(path) && !isCosmetic(path));
  // A test file in which we can find no test may still hold some.
  const isUnreadable = (file: FileChange): boolean =>
    isTestFile(file.path) &&
    after.has(file.path) &&
    !isMoved(file) &&
    !declaredIn([[file.path, after.get(file.path) ?? ""]]).length;
  const wroteTests = tests.some(isUnreadable) || testChanges(subject).added.length > 0;
  const owesTests = wroteTests || (task.owns.some(isTestSide) && !tests.length);
  return { tests, code: files.filter(({ path }) => !isTestSide(path)), wroteTests, owesTests };
}

async function tryBoth(subject: TaskSubject, command: string, { code }: Sides): Promise<Trial> {
  const { checker, commit } = subject;
  // New packages and runner settings stay, or a test that can't fail would fail for want of them.
  const source = code.filter(({ path }) => !isManifest(path) && !isRunnerSetting(path));
  const reverted = (source.length ? source : code).map(({ path, before }) => [path, before] as const);
  const redTree = await checker.site.repository.edit(commit, reverted, "Without the change");
  const [passing, first] = await Promise.all([
    green(subject, command),
    checker.run(redTree, command, { timeout: FIRST_TRY_SECONDS }),
  ]);
  const build = passing.run.built?.evidence.command;
  const timeout = patienceAfter(passing.run);
  const isEnough = !build && !(first.broken && timeout > FIRST_TRY_SECONDS);
  return {
    passing,
    redTree,
    red: isEnough ? first : await checker.run(redTree, command, { build, timeout, repeat: 1 }),
  };
}

/** The task's own tests that fail in this run, and don't with the change. */
function ownFailures(run: Execution, passing: Blame, { tests, wroteTests }: Sides): TestResult[] {
  const stillFailing = keysWith(passing.run, "fail");
  const written = tests.map(({ path }) => path).filter(isTestFile);
  // An older test that happens to flake must not prove a new one.
  const isOlder = (file: string): boolean =>
    wroteTests && written.length > 0 && isTestFile(file) && !written.includes(file);
  return withStatus(run, "fail").filter((test) => !isOlder(test.file) && !stillFailing.has(testKey(test)));
}

/**
 * Any test fails where the code that it imports is missing, or is a stub that throws. One that proves something also
 * fails where that code is there and does nothing. Gives the refusal if none does.
 */
async function againstEmptyCode(
  subject: TaskSubject,
  sides: Sides,
  { passing, redTree }: Trial,
): Promise<Outcome | undefined> {
  const { checker, before, after } = subject;
  const shells = sides.code.flatMap(({ path }) => {
    const shell = emptied(path, after.get(path) ?? "", before.get(path) ?? "");
    return shell ? { path, ...shell } : [];
  });
  const words = new Set(sides.tests.flatMap(({ path }) => after.get(path)?.split(/[^\w$]+/) ?? []));
  const mayTestData = shells.some(({ data }) => data.some((name) => words.has(name)));
  if (!sides.wroteTests || !shells.length || mayTestData) return undefined;
  const lay = Object.fromEntries(shells.map(({ path, text }) => [path, text]));
  const { evidence, built } = passing.run;
  const conditions = { lay, build: built?.evidence.command, timeout: patienceAfter(passing.run) };
  const run = await checker.run(redTree, evidence.command, conditions);
  const noticed = ownFailures(run, passing, sides).length > 0 || (run.evidence.exit !== 0 && !evidence.exit);
  if (noticed || run.broken) return undefined;
  const paths = some(Object.keys(lay), 3);
  const summary = `The new tests pass even when the new functions in ${paths} do nothing, so they prove nothing.`;
  return { ...provesNothing(summary), evidence: [run.evidence, evidence] };
}

function whenNothingFails({ tests, wroteTests, owesTests }: Sides): Outcome {
  if (wroteTests && !tests.length)
    return skip("The new tests are inside the changed source files, so they can't be run without them.");
  if (wroteTests) return provesNothing("The new tests pass without the change too, so they prove nothing.");
  if (owesTests) return provesNothing("The task owns test files, but no test fails without its change.");
  return skip("The task adds no test, and its check passes without the change too.");
}

async function weigh(subject: TaskSubject, sides: Sides, trial: Trial): Promise<Outcome> {
  const { red, passing } = trial;
  const failed = ownFailures(red, passing, sides);
  const named = failed.filter(({ name }) => name);
  const turned = named.filter((test) => passing.passed.has(testKey(test)));
  if (turned.length) {
    const hadStub = sides.code.some(({ path }) => path in subject.task.stubs);
    const refusal = hadStub ? await againstEmptyCode(subject, sides, trial) : undefined;
    return (
      refusal ?? {
        status: "pass",
        summary: `${count(turned.length, "test")} failed without the change and passed with it.`,
      }
    );
  }
  if (named.length) {
    const summary = `These tests fail without the change and don't run with it: ${some(named.map(testKey), 3)}.`;
    return { status: "fail", summary };
  }
  const failsUnreported = red.evidence.exit !== 0 && (!red.tests?.length || red.broken);
  if (!failed.length && !failsUnreported) return whenNothingFails(sides);
  const weak: Outcome = failed.length
    ? {
        status: "pass",
        summary: "Weak proof: without the change the tests fail only as a whole file, as when it can't load.",
        notes: ["Weak proof"],
      }
    : { status: "pass", summary: `Without the change ${ending(red)}.`, notes: ["Only the exit status counts."] };
  return (await againstEmptyCode(subject, sides, trial)) ?? weak;
}

/** The task's new tests fail without its change and pass with it. */
export async function redGreen(subject: TaskSubject): Promise<Outcome> {
  const { task, check } = subject;
  if (task.proof === "none") return skip("The task needs no proof by tests.");
  if (task.proof === "same") return skip("A refactor: the existing tests are its proof.");
  if (!check) return skip("The task has no tests.");
  if (task.owns.every(isTestSide)) return skip("The task is only tests, so there is no change to take away.");
  const sides = sidesOf(subject);
  const mayHaveTestsAhead = task.check && !sides.code.every(({ path }) => isProse(path));
  if (!sides.owesTests && !mayHaveTestsAhead) return skip("The task adds no test.");

  const trial = await tryBoth(subject, check.command, sides);
  if (trial.passing.status === "fail") return skip("The check must pass first.");
  return { evidence: [trial.red.evidence, trial.passing.run.evidence], ...(await weigh(subject, sides, trial)) };
}

/** Red-green for a whole change, taken as this task's work. */
export const redGreenOf =
  (task: Task): Gate =>
  async (subject) =>
    redGreen({ ...subject, task, check: await checkOf(subject, task) });
