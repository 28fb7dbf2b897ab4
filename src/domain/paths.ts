import picomatch from "picomatch";

export const isGlob = (pattern: string): boolean => /[*?{]/.test(pattern);

/** Matches a plan's paths: a file, everything in a folder, or a glob. Brackets alone are part of a name. */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const glob = picomatch(patterns.filter(isGlob), { dot: true });
  return (path) => patterns.some((p) => p === "." || p === path || path.startsWith(`${p}/`)) || glob(path);
}

/** A file that a runner would run. */
export const isTestFile = (path: string): boolean =>
  /(^|\/)((.+[._-](test|spec)|test(-.+)?)\.[cm]?[jt]sx?|test_.+\.py|.+_test\.(py|go|rb|sh|exs))$/.test(path) ||
  /(^|\/)(tests?|__tests__)\/(?!(.*\/)?(fixtures?|support|helpers?|common|setup|utils?)[./]).*\.([cm]?[jt]sx?|rs|sh)$/.test(
    path,
  );

/** A test, or something that only tests use: fixtures, snapshots, shared set-up. */
export const isTestSide = (path: string): boolean =>
  isTestFile(path) || /(^|\/)((tests?|spec|__tests__|__mocks__|__snapshots__|testdata)\/|conftest\.py$)/.test(path);

/** A file that decides which tests run, and how. */
export const isRunnerSetting = (path: string): boolean =>
  /(^|\/)((jest|vitest)\.(config|setup|workspace)\.\w+|setupTests\.\w+|\.mocharc\.\w+|\.?pytest\.(ini|toml)|tox\.ini|conftest\.py|sitecustomize\.py)$/.test(
    path,
  );

export const isProse = (path: string): boolean =>
  /\.(mdx?|rst|adoc)$|(^|\/)(docs?\/.*\.txt|(LICENSE|NOTICE|AUTHORS|CHANGELOG|README)(\.txt)?)$/i.test(path);

/** A local file of settings and secrets. */
export const isEnvFile = (path: string): boolean => /(^|\/)\.env(\.(?!example|sample|template)[\w.-]+)?$/.test(path);
