import { setTimeout as sleep } from "node:timers/promises";
import { isGlob, isProse, isTestFile, isTestSide, matcher } from "../domain/paths.ts";
import type { Task } from "../domain/plan.ts";
import { testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { some } from "../domain/wording.ts";
import { baselineOf } from "./baseline.ts";
import { type Blame, blame, describeFailures, outcomeOf } from "./blame.ts";
import { runBuilt } from "./claims.ts";
import { type Subject, skip } from "./gate.ts";
import { leftEarly } from "./test-changes.ts";

/** A suite that takes longer than this is not run for a task with no tests of its own. */
const SLOW_SECONDS = 20;

export interface Check {
  command: string;
  /** Whether the command is the project's whole suite. */
  whole: boolean;
}

/** One task's change, on the work of its predecessors. */
export interface TaskSubject extends Subject {
  task: Task;
  check?: Check;
}

/** The plan's check; else the task's own test files; else the whole suite, unless that is slow. */
export async function checkOf({ checker, commit, files }: Subject, task: Task): Promise<Check | undefined> {
  const { test } = await checker.commands(commit);
  if (task.check && task.check !== test) return { command: task.check, whole: false };
  if (!test) return undefined;
  const changed = files.flatMap(({ path, after }) => (after && isTestFile(path) ? path : []));
  const owned = await checker.site.repository.read(
    commit,
    task.owns.filter((path) => isTestFile(path) && !isGlob(path) && !changed.includes(path)),
  );
  const own = [...changed, ...owned.keys()];
  const narrowed = task.check ? undefined : await checker.narrow(commit, test, own);
  if (narrowed) return { command: narrowed, whole: false };
  const isQuick = (): Promise<boolean> =>
    Promise.race([
      baselineOf(checker, test).then(({ evidence }) => evidence.seconds < SLOW_SECONDS),
      sleep(SLOW_SECONDS * 1000, false, { ref: false }),
    ]);
  return task.check || own.length || (await isQuick()) ? { command: test, whole: true } : undefined;
}

/** The check's results with the change. */
export async function green(subject: Subject, command: string): Promise<Blame> {
  const { checker, base, commit } = subject;
  const { built } = await runBuilt(subject, command);
  return blame({ checker, base, commit, command, build: built?.evidence.command });
}

/** The task's own tests pass, and it breaks none that passed without it. */
export async function check(subject: TaskSubject): Promise<Outcome> {
  const { checker, base, task, files, after } = subject;
  if (!subject.check) return skip("The task has no check or tests of its own.");
  const { command } = subject.check;
  const result = await green(subject, command);
  const { run } = result;
  const outcome = outcomeOf(result);
  const wroteTests = files.some(({ path }) => isTestSide(path));
  const mustProve = task.proof === "new" && !files.every(({ path }) => isProse(path));
  if (run.broken) return outcome;
  if (!run.tests) {
    const notItsOwn =
      outcome.status === "fail" && !task.check && !wroteTests && (await checker.run(base, command)).evidence.exit;
    return notItsOwn
      ? {
          ...skip("The suite fails without this task too, so only the combined tree can be judged."),
          evidence: outcome.evidence,
        }
      : outcome;
  }
  if (!run.tests.some(({ status }) => status !== "skip")) {
    if (!mustProve) return { ...skip(`\`${command}\` found no test to run.`), evidence: outcome.evidence };
    return {
      ...outcome,
      status: "fail",
      summary: `\`${command}\` ran no test.`,
      detail: "Write a test that the command finds, and that fails without your change.",
    };
  }
  const early = leftEarly(run.tests, after);
  if (early.length)
    return { ...outcome, status: "fail", summary: `The process exits before the tests in ${some(early)} have run.` };
  // Tests that were written ahead for this task are its own, although they failed before it.
  const owns = matcher(task.owns.filter(isTestSide));
  const targets =
    mustProve && !wroteTests ? result.old.filter(({ file }) => owns(file) || (file && task.check?.includes(file))) : [];
  if (!targets.length || outcome.status === "fail") return outcome;
  return {
    ...outcome,
    status: "fail",
    summary: `The task's own tests still fail: ${some(targets.map(testKey), 3)}.`,
    detail: describeFailures(targets, run),
  };
}
