import { isTestSide, matcher } from "../domain/paths.ts";
import type { Checkpoint, Outcome } from "../domain/verdict.ts";
import { count, paragraphs } from "../domain/wording.ts";
import { type Blame, outcomeOf } from "./blame.ts";
import { green } from "./check.ts";
import { suiteOf } from "./clean-room.ts";
import { type Subject, skip, subjectOf } from "./gate.ts";
import { originalTests } from "./original.ts";
import { leftEarly } from "./test-changes.ts";
import { RETESTS_CURE, testText } from "./test-text.ts";

/** `own` runs only the tasks' checks, for a tree that the suite has no reason to see. */
type Scope = "suite" | "own";

export interface TaskResult {
  checkpoint: Checkpoint;
  result: Blame;
  /** Whether `result` is the whole suite's. */
  inSuite: boolean;
}

/** Each task's tests on the final tree: from the suite where it ran them all, else from the task's check. */
export async function taskResults(subject: Subject, scope: Scope = "suite"): Promise<TaskResult[]> {
  const { test } = await subject.checker.commands(subject.commit);
  const suite = test && scope === "suite" ? await suiteOf(subject, test) : undefined;
  const decided = new Set([...(suite?.passed ?? []), ...(suite?.failed ?? [])]);
  const resultOf = async (checkpoint: Checkpoint, check: string): Promise<TaskResult> =>
    suite && (check === test || checkpoint.passed?.every((key) => decided.has(key)))
      ? { checkpoint, result: suite, inSuite: true }
      : { checkpoint, result: await green(subject, check), inSuite: false };
  return Promise.all(subject.promises.checkpoints.flatMap((one) => (one.check ? resultOf(one, one.check) : [])));
}

/** Whether fewer of a task's tests pass than at its checkpoint. They are counted, since a fix may rename them. */
function lostTests({ promises, after }: Subject, { checkpoint, result, inSuite }: TaskResult): boolean {
  if (leftEarly(result.run.tests ?? [], after).length) return true;
  if (checkpoint.files.filter(isTestSide).some(matcher(promises.retests))) return false;
  const passed = checkpoint.passed ?? [];
  if (!inSuite) return result.passed.size < passed.length;
  const fileOf = (key: string): string | undefined => key.split(" > ")[0];
  const files = new Set(passed.map(fileOf).filter((file) => file && after.has(file)));
  const countIn = (keys: Iterable<string>): number => [...keys].filter((key) => files.has(fileOf(key))).length;
  return countIn(result.passed) < countIn(passed);
}

/** The tamper rule for the tasks' own tests, which a fix came after: they pass as the builders left them. */
async function weakenedByFix(subject: Subject, scope?: Scope): Promise<Outcome | undefined> {
  const { checker, commit, promises } = subject;
  if (!promises.built || promises.built === commit) return undefined;
  const since = await subjectOf(checker, promises.built, commit, promises);
  const text = await testText(since);
  if (text.status === "fail") return text;

  const original = await originalTests(since);
  if (!original) return undefined;
  const results = await taskResults({ ...subject, commit: original.commit }, scope);
  const isOwnFailure = ({ checkpoint: { passed }, result }: TaskResult): boolean =>
    result.status === "fail" && (passed?.some((key) => !result.passed.has(key)) ?? true);
  const broken = results.find(isOwnFailure);
  return (
    broken && {
      ...outcomeOf(broken.result),
      summary: `As its builder left them, the tests of ${broken.checkpoint.task} fail: ${broken.result.summary}`,
      detail: paragraphs(broken.result.detail, RETESTS_CURE),
    }
  );
}

/** What each task proved still holds on the final tree, and no fix has weakened a task's tests. */
export async function taskChecks(subject: Subject, scope?: Scope): Promise<Outcome> {
  const all = await taskResults(subject, scope);
  if (!all.length) return skip("No task has a check.");
  const weakened = await weakenedByFix(subject, scope);
  if (weakened) return weakened;
  const evidence = [...new Set(all.flatMap(({ inSuite, result }) => (inSuite ? [] : result.run.evidence)))];
  for (const one of all) {
    const { checkpoint, result, inSuite } = one;
    const fails = `The check of ${checkpoint.task} fails on the combined tree`;
    if (result.status === "fail" && !inSuite)
      return { ...outcomeOf(result), summary: `${fails}: ${result.summary}`, evidence };
    if (result.status !== "fail" && lostTests(subject, one))
      return { status: "fail", summary: `${fails}: some of its tests no longer run.`, evidence };
  }
  if (all.some(({ result }) => result.status === "fail"))
    return skip("The suite, which holds the tasks' tests, fails.");
  return { status: "pass", summary: `The checks of ${count(all.length, "task")} hold on the combined tree.`, evidence };
}
