import { isProse, isRunnerSetting, isTestFile, isTestSide } from "../domain/paths.ts";
import { testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { count, some } from "../domain/wording.ts";
import { isManifest } from "../workspace/project.ts";
import { keysWith, withStatus } from "./baseline.ts";
import { green, type TaskSubject } from "./check.ts";
import { ending } from "./checker.ts";
import { skip } from "./gate.ts";
import { declaredIn, testChanges } from "./test-changes.ts";

const CURE = "Add a test that calls the new behaviour and asserts its result, so that it fails on the code as it was.";

/** The task's new tests fail without its change and pass with it. */
export async function redGreen(subject: TaskSubject): Promise<Outcome> {
  const { checker, commit, task, files, check, before, after } = subject;
  if (task.proof === "none") return skip("The task needs no proof by tests.");
  if (task.proof === "same") return skip("A refactor: the existing tests are its proof.");
  if (!check) return skip("The task has no tests.");

  const tests = files.filter(({ path }) => isTestSide(path));
  const code = files.filter(({ path }) => !isTestSide(path));
  const unreadable = tests.some(
    ({ path, after: blob }) =>
      blob &&
      isTestFile(path) &&
      !declaredIn([[path, after.get(path) ?? ""]]).length &&
      !files.some((file) => file.before?.id === blob.id) &&
      before.get(path) !== after.get(path),
  );
  const wroteTests = unreadable || testChanges(subject).added.length > 0;
  const owesTests = wroteTests || (task.owns.some(isTestSide) && !tests.length);
  if (task.owns.every(isTestSide)) return skip("The task is only tests, so there is no change to take away.");
  if (!owesTests && (!task.check || code.every(({ path }) => isProse(path)))) return skip("The task adds no test.");

  // New packages and runner settings stay, or a test that can't fail would fail for want of them.
  const source = code.filter(({ path }) => !isManifest(path) && !isRunnerSetting(path));
  const reverted = (source.length ? source : code).map(({ path, before: blob }) => [path, blob] as const);
  const tree = await checker.site.repository.edit(commit, reverted, "Without the change");
  const [passing, plain] = await Promise.all([green(subject, check.command), checker.run(tree, check.command)]);
  if (passing.status === "fail") return skip("The check must pass first.");
  const build = passing.run.built?.evidence.command;
  const red = build ? await checker.run(tree, check.command, { build }) : plain;

  const evidence = [red.evidence, passing.run.evidence];
  const pass = (summary: string, notes?: string[]): Outcome => ({ status: "pass", summary, notes, evidence });
  const stillFailing = keysWith(passing.run, "fail");
  // An older test that happens to flake on the red tree must not prove a new one.
  const isOwn = (file: string): boolean =>
    !wroteTests ||
    !file ||
    files.some(({ path }) => path === file || path.startsWith(`${file}/`)) ||
    !isTestFile(file) ||
    !tests.some(({ path }) => isTestFile(path));
  const failed = withStatus(red, "fail").filter((test) => isOwn(test.file) && !stillFailing.has(testKey(test)));
  const vanished = failed.filter((test) => test.name && !passing.passed.has(testKey(test)));
  const turned = failed.filter((test) => test.name && !vanished.includes(test));
  if (turned.length) return pass(`${count(turned.length, "test")} failed without the change and passed with it.`);
  if (vanished.length)
    return {
      status: "fail",
      summary: `These tests fail without the change and don't run with it: ${some(vanished.map(testKey), 3)}.`,
      evidence,
    };
  if (failed.length)
    return pass("Weak proof: without the change the tests fail only as a whole file, as when it can't load.", [
      "Weak proof",
    ]);
  if (red.evidence.exit && (!red.tests?.length || red.broken))
    return pass(`Without the change ${ending(red)}.`, ["Only the exit status counts."]);
  if (wroteTests && !tests.length)
    return {
      ...skip("The new tests are inside the changed source files, so they can't be run without them."),
      evidence,
    };
  if (!owesTests) return { ...skip("The task adds no test, and its check passes without the change too."), evidence };
  return {
    status: "fail",
    summary: wroteTests
      ? "The new tests pass without the change too, so they prove nothing."
      : "The task owns test files, but no test fails without its change.",
    detail: CURE,
    evidence,
  };
}
