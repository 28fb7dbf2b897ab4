import { basename } from "node:path";
import type { Commit } from "../domain/job.ts";
import { isRunnerSetting, isTestFile, isTestSide, matcher } from "../domain/paths.ts";
import { packageFields } from "../workspace/project.ts";
import type { Blob } from "../workspace/repository.ts";
import type { Subject } from "./gate.ts";

const RUNNER_FIELDS = ["jest", "mocha", "ava"];

/** package.json with the older version's judging scripts and runner settings, or undefined if those are the same. */
function withOlderSettings(before: string, after: string): string | undefined {
  const [older, newer] = [packageFields(before), packageFields(after)];
  const isJudging = (name: string): boolean => /^(pre|post)?(test|lint|type-?check|check)/.test(name);
  const judging = Object.entries(older.scripts ?? {}).filter(
    ([name, script]) => isJudging(name) && !script.includes("no test specified"),
  );
  // A `pretest` that the change adds could rewrite the tests before they run.
  const others = Object.entries(newer.scripts ?? {}).filter(
    ([name]) => !older.scripts?.test || !/^(pre|post)test$/.test(name),
  );
  const scripts = { ...Object.fromEntries(others), ...Object.fromEntries(judging) };
  const restored = { ...newer, ...Object.fromEntries(RUNNER_FIELDS.map((name) => [name, older[name]])), scripts };
  const comparable = (fields: typeof older): string =>
    JSON.stringify([Object.entries(fields.scripts ?? {}).sort(), RUNNER_FIELDS.map((name) => fields[name])]);
  return comparable(restored) === comparable(newer) ? undefined : JSON.stringify(restored, null, 2);
}

/** The changed package.json files, with the settings that judge a change put back. */
export function olderSettings({ before, after, promises }: Subject): [string, string][] {
  const allowed = matcher(promises.retests);
  return [...before].flatMap(([path, text]) => {
    const restored =
      basename(path) === "package.json" &&
      !allowed(path) &&
      after.has(path) &&
      withOlderSettings(text, after.get(path) ?? "");
    return restored ? [[path, restored]] : [];
  });
}

/**
 * The changed code under the tests, fixtures and runner settings that were there before, or undefined if the change
 * only adds to them. `named` are further files that count as tests. `only` is set if just these test files differ.
 */
export async function originalTests(
  subject: Subject,
  named: readonly string[],
): Promise<{ commit: Commit; only?: string[] } | undefined> {
  const allowed = matcher(subject.promises.retests);
  const judging = subject.files.filter(
    ({ path }) => (isTestSide(path) || isRunnerSetting(path) || named.includes(path)) && !allowed(path),
  );
  const touched = judging.filter(({ path, before }) => before || isRunnerSetting(path)).map(({ path }) => path);
  const settings = olderSettings(subject);
  if (!touched.length && !settings.length) return undefined;
  const edits = [...judging.map(({ path, before }): [string, Blob | undefined] => [path, before]), ...settings];
  const commit = await subject.checker.site.repository.edit(subject.commit, edits, "The original tests");
  return { commit, only: !settings.length && touched.every(isTestFile) ? touched : undefined };
}
