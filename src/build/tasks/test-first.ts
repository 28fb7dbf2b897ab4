import { prompt } from "../../agents/roles.ts";
import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";
import { isProse, isRunnerSetting, isTestSide } from "../../domain/paths.ts";
import type { Task } from "../../domain/plan.ts";
import { testKey } from "../../domain/tests.ts";
import { paragraphs, some } from "../../domain/wording.ts";
import { withStatus } from "../../gates/baseline.ts";
import { checkOf, green } from "../../gates/check.ts";
import { ending, missingProgram } from "../../gates/checker.ts";
import { NO_PROMISES, subjectOf } from "../../gates/gate.ts";
import { isManifest } from "../../workspace/packages/project.ts";
import { isLockfile } from "../../workspace/packages/toolchains.ts";
import type { Submission } from "../jobs/conversation.ts";
import type { Run } from "../run.ts";

const MOST_TRIES = 3;

/** What came of a step: the files to go on from, and what was seen or is wrong. */
interface Seen {
  passed: boolean;
  files: Commit;
  said: string;
}

/** Rust keeps tests inside the files that they test. */
const mayComeFirst = (path: string): boolean =>
  isTestSide(path) || isManifest(path) || isLockfile(path) || isRunnerSetting(path) || path.endsWith(".rs");

export const isTestFirst = ({ state: { sdd } }: Run, task: Task): boolean =>
  sdd?.kind === "apply" &&
  sdd.tdd &&
  task.proof === "new" &&
  !task.owns.every((path) => isTestSide(path) || isProse(path)) &&
  (task.owns.some(isTestSide) || sdd.scenarios.some(({ id }) => task.covers.includes(id)));

/** Runs the tests that were handed in, without any code that came with them. */
async function seeRed(
  { repository, checker }: Run,
  task: Task,
  { start, commit }: Submission<"builder">,
): Promise<Seen> {
  const code = (await repository.changes(start, commit)).filter(({ path }) => !mayComeFirst(path));
  const files = await repository.edit(
    commit,
    code.map(({ path, before }) => [path, before] as const),
    "Tests first",
  );
  const undone = code.length
    ? ` Code comes after that, so your edits to ${some(code.map(({ path }) => path))} were undone.`
    : "";
  const seen = (passed: boolean, said: string): Seen => ({ passed, files, said: said + undone });
  const subject = await subjectOf(checker, start, files, NO_PROMISES);
  const check = subject.files.length ? await checkOf(subject, task) : undefined;
  if (!check) return seen(false, "No test was handed in that slipway can run.");
  const { run, old } = await green(subject, check.command);
  const isOwn = (file: string): boolean => subject.files.some(({ path }) => path === file);
  const older = new Set(old.filter(({ file }) => !isOwn(file)).map(testKey));
  const failed = withStatus(run, "fail")
    .map(testKey)
    .filter((key) => !older.has(key));
  if (failed.length) return seen(true, `Seen to fail before the code: ${some(failed, 5, "; ")}.`);
  return run.evidence.exit && !run.tests?.length && !run.broken && !missingProgram(run)
    ? seen(true, `Seen to fail before the code: ${ending(run)}.`)
    : seen(false, `No new test fails without the code: ${ending(run)}.`);
}

/** A task that consumes others has only their stubs so far, so its tests are first held to pass at its gates. */
async function seeGreen({ checker }: Run, task: Task, { start, commit }: Submission<"builder">): Promise<Seen> {
  const subject = await subjectOf(checker, start, commit, NO_PROMISES);
  const check = task.consumes.length ? undefined : await checkOf(subject, task);
  if (!check) return { passed: true, files: commit, said: "The code is in." };
  const { status, summary, detail } = await green(subject, check.command);
  return { passed: status !== "fail", files: commit, said: paragraphs(summary, detail) };
}

/** Takes a builder through red and green, and gives the turn in which it refactors. What comes of that meets the gates. */
export async function testFirst(
  run: Run,
  task: Task,
  start: Commit,
  ask: (files: Commit, feedback: string) => Promise<Submission<"builder">>,
): Promise<{ files: Commit; feedback: string }> {
  let seen: Seen = { passed: false, files: start, said: "" };
  for (const [step, see] of [
    ["red", seeRed],
    ["green", seeGreen],
  ] as const) {
    for (let tries = 1; ; tries++) {
      const submission = await ask(seen.files, paragraphs(seen.said, prompt(`sdd/${step}`)));
      seen = await run.journal.step(`${step}/${task.id}/${tries}`, () => see(run, task, submission));
      if (seen.passed) break;
      if (tries === MOST_TRIES) throw new Failure(`The ${step} step failed ${MOST_TRIES} times. ${seen.said}`);
    }
    if (step === "red") run.journal.note(`${task.id}: ${seen.said}`);
  }
  return { files: seen.files, feedback: paragraphs(seen.said, prompt("sdd/refactor")) };
}
