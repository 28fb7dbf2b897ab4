import type { Commit } from "../domain/job.ts";
import { type TestResult, testKey } from "../domain/tests.ts";
import type { Evidence, Outcome } from "../domain/verdict.ts";
import { clip, count, fenced, paragraphs, some } from "../domain/wording.ts";
import { type Baseline, filesOf, keysWith, withStatus } from "./baseline.ts";
import { type Checker, type Execution, ending } from "./checker.ts";

const RERUNS = 4;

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

export function describeFailures(failed: readonly TestResult[], run: Execution): string {
  const shown = failed.slice(0, 8).map((test) => `FAIL ${testKey(test)}\n${clip(test.message ?? "", 900)}`.trim());
  const needsOutput = !failed.length || failed.some(({ name, message }) => !name || !message);
  return fenced(paragraphs(...shown, needsOutput && clip(run.output.trim(), 4000)));
}

async function rerun(
  { checker, command, build }: Trial,
  commit: Commit,
  tests: readonly TestResult[],
  repeat: number,
): Promise<Execution> {
  return checker.run(commit, (await checker.narrow(commit, command, filesOf(tests))) ?? command, { build, repeat });
}

/** How the failing tests fare without the change. Files that the change adds needn't be asked about. */
async function without(trial: Trial, failed: readonly TestResult[]): Promise<Execution | undefined> {
  if (trial.baseline) return trial.baseline;
  const added = new Set(
    (await trial.checker.site.repository.changes(trial.base, trial.commit)).flatMap((file) =>
      file.before ? [] : file.path,
    ),
  );
  const older = failed.filter(({ file }) => !added.has(file));
  return older.length ? rerun(trial, trial.base, older, 0) : undefined;
}

/**
 * Which of these older tests only flaked. Passing on a later try is not enough, since the change may have brought a
 * race: the test must also fail sometimes without the change, or pass on every further try.
 */
async function flakes(
  trial: Trial,
  suspects: readonly TestResult[],
  known: ReadonlySet<string>,
  evidence: Evidence[],
): Promise<string[]> {
  const passes = new Map(suspects.map((test) => [testKey(test), 0]));
  const unsteady = new Set(known);
  const hopeful = (tries: number): TestResult[] =>
    suspects.filter((test) => tries < 2 || known.has(testKey(test)) || passes.get(testKey(test)));
  const excused = (key: string): boolean => passes.get(key) === RERUNS || (unsteady.has(key) && passes.get(key) !== 0);
  const undecided = (tests: TestResult[]): TestResult[] => tests.filter((test) => !excused(testKey(test)));
  for (let tries = 0; tries < RERUNS && undecided(hopeful(tries)).length; tries++) {
    const run = await rerun(trial, trial.commit, suspects, tries + 1);
    evidence.push(run.evidence);
    for (const key of keysWith(run, "pass")) if (passes.has(key)) passes.set(key, (passes.get(key) ?? 0) + 1);
  }
  for (let tries = 0; tries < RERUNS && undecided(hopeful(RERUNS)).some((test) => passes.get(testKey(test))); tries++) {
    for (const key of keysWith(await rerun(trial, trial.base, suspects, tries + 2), "fail")) unsteady.add(key);
  }
  return [...passes.keys()].filter(excused);
}

/** In `a && b`, an old failure in `a` keeps `b` from running, and would hide a new one there. */
async function unchained({ checker, command, commit }: Trial): Promise<string | undefined> {
  const { scripts } = await checker.site.projects.of(commit);
  const name = /^(?:npm|pnpm|yarn)(?: run)? ([\w:-]+)$/.exec(command)?.[1] ?? "";
  const script = scripts[name]
    ? [scripts[`pre${name}`], scripts[name], scripts[`post${name}`]].filter(Boolean).join(" && ")
    : command;
  return script.includes(" && ") ? script.replaceAll(" && ", "; ") : undefined;
}

/** Runs tests on a changed tree, and fails it only for what the change broke. */
export async function blame(trial: Trial, split = false): Promise<Blame> {
  const run = await trial.checker.run(trial.commit, trial.command, { build: trial.build });
  const evidence = [run.evidence];
  const failed = withStatus(run, "fail");
  const common = { run, evidence, passed: keysWith(run, "pass"), old: [] };
  const exitOnly = run.tests ? [] : ["It makes no report, so only its exit status counts."];
  if (run.broken || !failed.length) {
    if (!run.evidence.exit)
      return {
        ...common,
        status: "pass",
        summary: run.tests ? `${count(common.passed.size, "test")} passed.` : `${ending(run)}.`,
        notes: exitOnly,
      };
    return {
      ...common,
      status: "fail",
      summary: `${ending(run)}.`,
      detail: describeFailures([], run),
      notes: exitOnly,
    };
  }

  const before = await without(trial, failed);
  const [passedBefore, failedBefore] = [keysWith(before, "pass"), keysWith(before, "fail")];
  const known = new Set((await trial.baseline)?.flaky);
  const suspects = failed.filter((test) => passedBefore.has(testKey(test)) || known.has(testKey(test)));
  const flaky = await flakes(trial, suspects, known, evidence);
  const old = failed.filter((test) => failedBefore.has(testKey(test)) && !known.has(testKey(test)));
  const fresh = failed.filter((test) => !old.includes(test) && !flaky.includes(testKey(test)));
  const notes = [
    ...(old.length ? [`Failing without the change too: ${some(old.map(testKey))}`] : []),
    ...(flaky.length ? [`Flaky: ${some(flaky)}`] : []),
  ];
  const judged = { ...common, passed: new Set([...common.passed, ...flaky]), old, notes };
  if (fresh.length) {
    const keys = fresh.map(testKey);
    return {
      ...judged,
      status: "fail",
      summary: `${count(keys.length, "test")} failed: ${some(keys, 3)}.`,
      detail: describeFailures(fresh, run),
      failed: keys,
    };
  }
  const command = split ? undefined : await unchained(trial);
  const rest = command && (await blame({ ...trial, command, baseline: undefined }, true));
  if (rest && rest.status === "fail") return rest;
  if (
    rest &&
    rest.run.evidence.exit &&
    !(await trial.checker.run(trial.base, command, { build: trial.build })).evidence.exit
  ) {
    return { ...judged, status: "fail", summary: `${ending(rest.run)}.`, detail: describeFailures([], rest.run) };
  }
  return { ...judged, status: "pass", summary: `${count(judged.passed.size, "test")} passed, and no failure is new.` };
}

/** A blame without its working data, fit for the journal. */
export const outcomeOf = ({ run: _run, passed: _passed, old: _old, ...outcome }: Blame): Outcome => outcome;
