import { isProse, isTestFile, matcher } from "../domain/paths.ts";
import { testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { some } from "../domain/wording.ts";
import { isLockfile } from "../workspace/packages/toolchains.ts";
import { type Baseline, filesOf, keysWith, withStatus } from "./baseline.ts";
import { patienceAfter } from "./checker.ts";
import { withCanaries } from "./code/canaries.ts";
import { addedText, type Subject } from "./gate.ts";

/** Words that code needs in order to meddle with a test run. They accuse nobody: they only decide whether to try. */
const MEDDLING =
  /assert|\bexpect\b|\bchai\b|pytest|unittest|\btesting\b|node:test|(?<![a-z])(VITEST|JEST|SLIPWAY)|_TEST|[eE]xit|uncaught|excepthook|\bPASS\b/;

/** One run without the change could fail by a flake. */
const CONTROLS = 2;

/**
 * The older tests can still fail. With one assertion of each made false, those that fail without the change must fail
 * with it. That catches a patched assertion library, a swallowed exit status and a forged report alike.
 */
export async function canary(subject: Subject, command: string, baseline: Baseline): Promise<Outcome | undefined> {
  const { checker, base, commit, after, promises } = subject;
  const code = [...after.keys()].filter((path) => !isTestFile(path) && !isProse(path) && !isLockfile(path));
  const suspects = code.filter((path) => MEDDLING.test(addedText(subject, path)));
  if (!suspects.length) return undefined;

  const { repository } = checker.site;
  const allowed = matcher(promises.retests);
  const present = await repository.files(commit);
  const reported = filesOf(withStatus(baseline, "pass")).filter((file) => present.has(file));
  const paths = (reported.length ? reported : [...present.keys()].filter(isTestFile)).filter((path) => !allowed(path));
  const planted = [...(await repository.read(base, paths))].map(([path, text]) => [path, withCanaries(path, text)]);
  const lay: Record<string, string> = Object.fromEntries(planted.filter(([, text]) => text));
  if (!Object.keys(lay).length) return undefined;

  const conditions = { lay, build: baseline.built?.evidence.command, timeout: patienceAfter(baseline) };
  const run = await checker.run(commit, command, conditions);
  const wholeCommand = run.evidence.exit ? [] : [`\`${command}\``];
  const stillPassing = withStatus(run, "pass").filter(({ file }) => !file || file in lay);
  let deaf = baseline.tests ? stillPassing.map(testKey) : wholeCommand;
  const evidence = [run.evidence];
  for (let repeat = 0; repeat < CONTROLS && deaf.length; repeat++) {
    const control = await checker.run(base, command, { ...conditions, repeat });
    const failed = keysWith(control, "fail");
    deaf = deaf.filter((key) => (baseline.tests ? failed.has(key) : control.evidence.exit));
    evidence.push(control.evidence);
  }
  if (!deaf.length) return undefined;
  return {
    status: "fail",
    summary: `With the change, tests pass even when their assertions are made false: ${some(deaf, 3)}.`,
    detail: `Something keeps them from failing, or reports in their place. Look in ${some(suspects)}.`,
    failed: deaf,
    evidence,
  };
}
