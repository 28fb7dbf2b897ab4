import type { Commit } from "../domain/job.ts";
import { type TestResult, testKey } from "../domain/tests.ts";
import type { Evidence, Outcome } from "../domain/verdict.ts";
import { clip, count, fenced, paragraphs, some } from "../domain/wording.ts";
import { type Baseline, filesOf, keysWith, withStatus } from "./baseline.ts";
import { type Checker, type Execution, ending } from "./checker.ts";
import { findFlakes } from "./flakes.ts";

export const EXIT_ONLY = "It makes no report, so only its exit status counts.";

export interface Trial {
  checker: Checker;
  /** The tree without the change. */
  base: Commit;
  commit: Commit;
  command: string;
  build?: string;
  /** The same command's results on `base`, where they are known. */
  baseline?: Promise<Baseline>;
}

export interface Blame extends Outcome {
  run: Execution;
  /** Tests that pass, counting those that only flaked. */
  passed: Set<string>;
  /** Failures that the change did not cause. */
  old: TestResult[];
}

interface Sorted {
  fresh: TestResult[];
  old: TestResult[];
  flaky: string[];
  evidence: Evidence[];
}

export function describeFailures(failed: readonly TestResult[], run: Execution): string {
  const shown = failed.slice(0, 8).map((test) => `FAIL ${testKey(test)}\n${clip(test.message ?? "", 900)}`.trim());
  const needsOutput = !failed.length || failed.some(({ name, message }) => !name || !message);
  return fenced(paragraphs(...shown, needsOutput && clip(run.output.trim(), 4000)));
}

const rerun = (
  { checker, command, build }: Trial,
  commit: Commit,
  tests: readonly TestResult[],
  repeat: number,
): Promise<Execution> => checker.runFiles(commit, command, filesOf(tests), { build, repeat });

/** How the failing tests fare without the change. Files that the change adds needn't be asked about. */
async function without(trial: Trial, failed: readonly TestResult[]): Promise<Execution | undefined> {
  if (trial.baseline) return trial.baseline;
  const changes = await trial.checker.site.repository.changes(trial.base, trial.commit);
  const added = new Set(changes.filter(({ before }) => !before).map(({ path }) => path));
  const older = failed.filter(({ file }) => !added.has(file));
  return older.length ? rerun(trial, trial.base, older, 0) : undefined;
}

/** Tells the failures that the change caused from those that were there before, and from flakes. */
async function sortFailures(trial: Trial, failed: readonly TestResult[]): Promise<Sorted> {
  const before = await without(trial, failed);
  const [passedBefore, failedBefore] = [keysWith(before, "pass"), keysWith(before, "fail")];
  const known = new Set((await trial.baseline)?.flaky);
  const suspects = failed.filter((test) => passedBefore.has(testKey(test)) || known.has(testKey(test)));
  const { flaky, evidence } = await findFlakes(suspects.map(testKey), known, {
    withChange: (repeat) => rerun(trial, trial.commit, suspects, repeat),
    // The baseline has used the first repeat.
    withoutChange: (repeat) => rerun(trial, trial.base, suspects, repeat + 1),
  });
  const old = failed.filter((test) => failedBefore.has(testKey(test)) && !known.has(testKey(test)));
  const fresh = failed.filter((test) => !old.includes(test) && !flaky.includes(testKey(test)));
  return { fresh, old, flaky, evidence };
}

function byExitStatus(run: Execution): Blame {
  const passed = keysWith(run, "pass");
  const common = { run, passed, old: [], evidence: [run.evidence], notes: run.tests ? [] : [EXIT_ONLY] };
  if (run.evidence.exit)
    return { ...common, status: "fail", summary: `${ending(run)}.`, detail: describeFailures([], run) };
  return {
    ...common,
    status: "pass",
    summary: run.tests ? `${count(passed.size, "test")} passed.` : `${ending(run)}.`,
  };
}

async function blameOnce(trial: Trial): Promise<Blame> {
  const run = await trial.checker.run(trial.commit, trial.command, { build: trial.build });
  const failed = withStatus(run, "fail");
  if (run.broken || !failed.length) return byExitStatus(run);

  const { fresh, old, flaky, evidence } = await sortFailures(trial, failed);
  const passed = new Set([...keysWith(run, "pass"), ...flaky]);
  const notes = [
    ...(old.length ? [`Failing without the change too: ${some(old.map(testKey))}`] : []),
    ...(flaky.length ? [`Flaky: ${some(flaky)}`] : []),
  ];
  const common = { run, passed, old, notes, evidence: [run.evidence, ...evidence] };
  if (!fresh.length)
    return { ...common, status: "pass", summary: `${count(passed.size, "test")} passed, and no failure is new.` };
  const keys = fresh.map(testKey);
  const summary = `${count(keys.length, "test")} failed: ${some(keys, 3)}.`;
  return { ...common, status: "fail", summary, detail: describeFailures(fresh, run), failed: keys };
}

/** The command with each `a && b` made `a; b`, or undefined if it has no such chain. */
async function unchained({ checker, command, commit }: Trial): Promise<string | undefined> {
  const { scripts } = await checker.site.projects.of(commit);
  const name = /^(?:npm|pnpm|yarn)(?: run)? ([\w:-]+)$/.exec(command)?.[1] ?? "";
  const script = scripts[name]
    ? [scripts[`pre${name}`], scripts[name], scripts[`post${name}`]].filter(Boolean).join(" && ")
    : command;
  return script.includes(" && ") ? script.replaceAll(" && ", "; ") : undefined;
}

/** In `a && b`, an excused failure in `a` keeps `b` from running. This is the new failure that it hides there, if any. */
async function hiddenFailure(trial: Trial): Promise<Blame | undefined> {
  const command = await unchained(trial);
  if (!command) return undefined;
  const rest = await blameOnce({ ...trial, command, baseline: undefined });
  if (rest.status === "fail") return rest;
  if (!rest.run.evidence.exit) return undefined;
  const before = await trial.checker.run(trial.base, command, { build: trial.build });
  const isFlake = withStatus(rest.run, "fail").some((test) => rest.passed.has(testKey(test)));
  return before.evidence.exit || isFlake ? undefined : byExitStatus(rest.run);
}

/** Runs tests on a changed tree, and fails it only for what the change broke. */
export async function blame(trial: Trial): Promise<Blame> {
  const result = await blameOnce(trial);
  const isExcused = result.status === "pass" && result.run.evidence.exit !== 0;
  return (isExcused && (await hiddenFailure(trial))) || result;
}

/** A blame without its working data, fit for the journal. */
export const outcomeOf = ({ run: _run, passed: _passed, old: _old, ...outcome }: Blame): Outcome => outcome;
