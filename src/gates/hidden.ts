import { isTestFile } from "../domain/paths.ts";
import { agentOf } from "../domain/settings.ts";
import { type TestResult, testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { count, some } from "../domain/wording.ts";
import { withStatus } from "./baseline.ts";
import { describeFailures } from "./blame.ts";
import { missingProgram } from "./checker.ts";
import { runBuilt } from "./claims.ts";
import { type Subject, skip } from "./gate.ts";
import { leftEarly } from "./test-changes.ts";

/** Tests written from the request alone pass, but for those that a reviewer ruled wrong. */
export async function hidden(subject: Subject): Promise<Outcome> {
  const { checker, commit, promises } = subject;
  if (!promises.hidden) return skip("None were written: a small change, or a plan with no request, has none.");
  const { files, dropped } = promises.hidden;
  const paths = Object.keys(files);
  const { test } = await checker.commands(commit);
  const command =
    promises.hidden.command ?? (test && ((await checker.narrow(commit, test, paths.filter(isTestFile))) ?? test));
  if (!paths.length || !command) return skip(`Their writer handed in no ${paths.length ? "command" : "test"}.`);

  const run = await runBuilt(subject, command, files);
  // Outside the sandbox nothing stops a builder from looking for them.
  const settings = checker.parts.settings();
  const isHosted = [agentOf(settings, "builder"), agentOf(settings, "fixer")].includes("host");
  const unread = settings.sandbox && !isHosted ? "hidden" : "independent";
  const kind = settings.inline?.includes("tester") ? "acceptance" : unread;
  const common = {
    evidence: [run.evidence],
    notes: dropped.map(({ test: name, reason }) => `Dropped as wrong: ${name}: ${reason}`),
  };
  if (missingProgram(run))
    return { ...skip(`Their command needs \`${missingProgram(run)}\`, which is not installed.`), ...common };
  const isHidden = ({ file }: TestResult): boolean =>
    !file || file === "." || paths.some((path) => path === file || path.startsWith(`${file}/`));
  const whole: TestResult = { file: "", name: `the ${kind} tests`, status: run.evidence.exit ? "fail" : "pass" };
  const early = leftEarly(run.tests ?? [], new Map(Object.entries(files))).map(
    (file): TestResult => ({ file, name: "", status: "fail", message: "The process exits before the tests have run." }),
  );
  const results =
    run.tests && !run.broken
      ? [...withStatus(run, "fail"), ...early, ...withStatus(run, "pass")].filter(isHidden)
      : [whole];
  const standing = results.filter((result) => !dropped.some(({ test: name }) => name === testKey(result)));
  const failed = standing.filter(({ status }) => status === "fail");
  if (!standing.length)
    return { ...skip(dropped.length ? "All were ruled wrong." : `\`${command}\` ran none of them.`), ...common };
  if (!failed.length && standing.includes(whole))
    return {
      status: "pass",
      summary: `With the ${kind} tests, \`${command}\` exited 0. It makes no report.`,
      ...common,
    };
  if (!failed.length)
    return { status: "pass", summary: `${count(standing.length, `${kind} test`)} passed.`, ...common };
  const keys = failed.map(testKey);
  return {
    status: "fail",
    summary: `${count(keys.length, `${kind} test`)} failed: ${some(keys, 3)}.`,
    detail: describeFailures(failed, run),
    failed: keys,
    ...common,
  };
}
