import { isTestSide, matcher } from "../domain/paths.ts";
import type { Plan } from "../domain/plan.ts";
import type { Checkpoint, Compliance, Outcome } from "../domain/verdict.ts";
import { count, some } from "../domain/wording.ts";
import { type Blame, outcomeOf } from "./blame.ts";
import { green } from "./check.ts";
import { suiteOf } from "./clean-room.ts";
import { type Subject, skip, subjectOf } from "./gate.ts";
import { leftEarly } from "./test-changes.ts";
import { testText } from "./test-text.ts";

/** `own` runs only the tasks' checks, for a tree that the suite has no reason to see. */
type Scope = "suite" | "own";

/** Each task's tests on the final tree: from the suite where it ran them all, else from the task's check. */
async function results(
  subject: Subject,
  scope: Scope = "suite",
): Promise<{ checkpoint: Checkpoint; result: Blame; inSuite: boolean }[]> {
  const { test } = await subject.checker.commands(subject.commit);
  const suite = test && scope === "suite" ? await suiteOf(subject, test) : undefined;
  const decided = new Set([...(suite?.passed ?? []), ...(suite?.failed ?? [])]);
  return Promise.all(
    subject.promises.checkpoints
      .filter(({ check }) => check)
      .map(async (checkpoint) => {
        const inSuite =
          suite !== undefined &&
          (checkpoint.check === test || checkpoint.passed?.every((key) => decided.has(key)) === true);
        return {
          checkpoint,
          inSuite,
          result: suite && inSuite ? suite : await green(subject, checkpoint.check as string),
        };
      }),
  );
}

/** What each task proved still holds on the final tree, and no fix has weakened a task's tests. */
export async function taskChecks(subject: Subject, scope?: Scope): Promise<Outcome> {
  const { checker, commit, promises, after } = subject;
  const all = await results(subject, scope);
  if (!all.length) return skip("No task has a check.");
  if (promises.built && promises.built !== commit) {
    const written = new Set(promises.checkpoints.flatMap(({ files }) => files));
    const since = await subjectOf(checker, promises.built, commit, promises);
    const text = await testText({
      ...since,
      files: since.files.filter(({ path, before }) => !before || written.has(path)),
      before: new Map([...since.before].filter(([path]) => written.has(path))),
    });
    if (text.status === "fail") return text;
  }
  const own = all.filter(({ inSuite }) => !inSuite);
  const evidence = [...new Set(own.map(({ result }) => result.run.evidence))];
  for (const { checkpoint, result } of own) {
    const summary = `The check of ${checkpoint.task} fails on the combined tree`;
    if (result.status === "fail") return { ...outcomeOf(result), summary: `${summary}: ${result.summary}`, evidence };
    const retested = checkpoint.files.filter(isTestSide).some(matcher(promises.retests));
    const fewer = !retested && result.passed.size < (checkpoint.passed?.length ?? 0);
    if (fewer || leftEarly(result.run.tests ?? [], after).length)
      return { status: "fail", summary: `${summary}: some of its tests no longer run.`, evidence };
  }
  if (all.some(({ result }) => result.status === "fail"))
    return skip("The suite, which holds the tasks' tests, fails.");
  return { status: "pass", summary: `The checks of ${count(all.length, "task")} hold on the combined tree.`, evidence };
}

/** For each requirement, the tests of the tasks that cover it. Tests that name its id are preferred. */
export async function compliance(subject: Subject, plan: Plan): Promise<Compliance[]> {
  if (!plan.requirements.length) return [];
  const all = await results(subject);
  return plan.requirements.map(({ id, text }): Compliance => {
    const tasks = plan.tasks.filter(({ covers }) => covers.includes(id)).map((task) => task.id);
    const covering = all.filter(({ checkpoint }) => tasks.includes(checkpoint.task));
    const tests = covering
      .flatMap(({ checkpoint, result }) => {
        const written = checkpoint.passed?.filter((key) => checkpoint.files.some((file) => key.startsWith(file)));
        if (!written) return [{ key: `\`${checkpoint.check}\``, passed: result.status === "pass" }];
        return (written.length || !result.run.tests ? written : []).map((key) => ({
          key,
          passed: result.passed.has(key),
          gone: !result.failed?.includes(key),
        }));
      })
      .filter((test) => test.passed || !("gone" in test && test.gone));
    const naming = tests.filter(({ key }) => key.split(/[^\w.-]+/).includes(id));
    const shown = naming.length ? naming : tests;
    const failed = shown.filter(({ passed }) => !passed);
    if (!shown.length) return { id, text, status: "SKIP", shownBy: `no test of ${tasks.join(", ")} shows it` };
    return {
      id,
      text,
      status: failed.length ? "FAIL" : "PASS",
      shownBy: some(
        (failed.length ? failed : shown).map(({ key }) => key),
        3,
        "; ",
      ),
    };
  });
}
