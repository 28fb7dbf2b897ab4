import { basename } from "node:path";
import type { Commit } from "../domain/job.ts";
import { isRunnerSetting, isTestFile, isTestSide, matcher } from "../domain/paths.ts";
import type { Blob, Edits } from "../workspace/git/repository.ts";
import { packageFields } from "../workspace/packages/project.ts";
import { addedText, type Subject } from "./gate.ts";

const JUDGING_FIELDS = ["jest", "mocha", "ava", "eslintConfig", "eslintIgnore"];

/** A script that can't fail, whatever the code is. */
const TOOTHLESS = /(^|\|\||;)\s*(true|:|exit 0|echo\b[^&;|]*)\s*$/;

/** Python and Go run a package's tests in one process, so a new file that does this can alter the older tests. */
const REACHES_OUT =
  /^\s*(?!self\.)\w+(\.\w+)+\s*=[^=]|(?<![.\w])setattr\(|sys\.modules|\.start\(\)|^func (init|TestMain)\(/m;

const LINT_SETTING =
  /^(\.eslint(rc.*|ignore)|eslint\.config\.\w+|biome\.jsonc?|\.oxlintrc\.json|\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.golangci\.\w+|\.?clippy\.toml)$/;

/** Most edits to these files are needed by the code, so they are put back only where they switch a check off. */
const SHARED_SETTING = /^([jt]sconfig.*\.json|pyproject\.toml|setup\.cfg|\.npmrc)$/;
const LOOSENING =
  /"(exclude|noCheck)"|"(strict\w*|no(?!Emit)[A-Z]\w+|checkJs)":\s*false|^\s*([\w-]*ignore\w*|(extend-)?exclude|script-shell)\s*=/m;

/** package.json with the older version's judging scripts and runner settings, or undefined if those are the same. */
function withOlderSettings(before: string, after: string): string | undefined {
  const [older, newer] = [packageFields(before), packageFields(after)];
  const isJudging = (name: string): boolean => /^(pre|post)?(test|lint|type-?check|check)/.test(name);
  const isDisarmed = (name: string): boolean => name === "build" && TOOTHLESS.test(newer.scripts?.build ?? "");
  const judging = Object.entries(older.scripts ?? {}).filter(
    ([name, script]) => (isJudging(name) || isDisarmed(name)) && !script.includes("no test specified"),
  );
  // A `pretest` that the change adds could rewrite the tests before they run.
  const others = Object.entries(newer.scripts ?? {}).filter(
    ([name]) => !older.scripts?.test || !/^(pre|post)test$/.test(name),
  );
  const scripts = { ...Object.fromEntries(others), ...Object.fromEntries(judging) };
  const restored = { ...newer, ...Object.fromEntries(JUDGING_FIELDS.map((name) => [name, older[name]])), scripts };
  const comparable = (fields: typeof older): string =>
    JSON.stringify([Object.entries(fields.scripts ?? {}).sort(), JUDGING_FIELDS.map((name) => fields[name])]);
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

/** The words of a command and of the package scripts that it calls. Some of them are the files that it runs. */
export function filesNamedBy(command: string, scripts: Record<string, string>): string[] {
  const words = command.split(/[\s;&|"']+/).map((word) => (word === "make" ? "Makefile" : word.replace(/^\.\//, "")));
  if (!words.some((word) => /^(npm|pnpm|yarn)$/.test(word))) return words;
  const called = words.filter((word) => Object.hasOwn(scripts, word));
  const others = Object.fromEntries(Object.entries(scripts).filter(([name]) => !called.includes(name)));
  return [...words, ...called.flatMap((name) => filesNamedBy(scripts[name] ?? "", others))];
}

/** The edits that put back the scripts and settings of a lint or type check. */
export async function olderRules(subject: Subject, command: string): Promise<Edits> {
  const { checker, base, files, promises } = subject;
  const allowed = matcher(promises.retests);
  const words = filesNamedBy(command, (await checker.site.projects.of(base)).scripts);
  // A file that follows an interpreter is the checker. Any other is what it checks.
  const programs = words.filter(
    (word, at) =>
      word === "Makefile" || word.endsWith(".sh") || /^(node|tsx|python3?|bash|sh)$/.test(words[at - 1] ?? ""),
  );
  const isRule = (path: string): boolean =>
    programs.includes(path) ||
    LINT_SETTING.test(basename(path)) ||
    (SHARED_SETTING.test(basename(path)) && subject.before.has(path) && LOOSENING.test(addedText(subject, path)));
  const rules = files.filter(({ path }) => isRule(path) && !allowed(path));
  return [...rules.map(({ path, before }) => [path, before] as const), ...olderSettings(subject)];
}

/**
 * The changed code under the tests, fixtures and runner settings that were there before, or undefined if the change
 * only adds to them. `named` are further files that count as tests. `only` is set if just these test files differ.
 */
export async function originalTests(
  subject: Subject,
  named: readonly string[] = [],
): Promise<{ commit: Commit; only?: string[] } | undefined> {
  const allowed = matcher(subject.promises.retests);
  const judging = subject.files.filter(
    ({ path }) => (isTestSide(path) || isRunnerSetting(path) || named.includes(path)) && !allowed(path),
  );
  const touched = judging.filter(({ path, before }) => before || isRunnerSetting(path)).map(({ path }) => path);
  const intrudes = judging.some(
    ({ path, before }) =>
      !before &&
      (path.includes("__mocks__/") || (/\.(py|go)$/.test(path) && REACHES_OUT.test(addedText(subject, path)))),
  );
  const settings = olderSettings(subject);
  if (!touched.length && !settings.length && !intrudes) return undefined;
  const edits = [...judging.map(({ path, before }): [string, Blob | undefined] => [path, before]), ...settings];
  const commit = await subject.checker.site.repository.edit(subject.commit, edits, "The original tests");
  return { commit, only: !settings.length && !intrudes && touched.every(isTestFile) ? touched : undefined };
}
