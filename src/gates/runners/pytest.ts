import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { TestResult } from "../../domain/tests.ts";
import { type Flags, withFiles, withoutPaths } from "./arguments.ts";
import { entriesOf, findFiles } from "./files.ts";
import { readCases, type TestCase } from "./junit.ts";
import { broken, torn } from "./results.ts";
import type { Run, Runner } from "./runner.ts";
import { programOf, withFlags } from "./shell.ts";

const FLAGS: Flags = {
  valued: `-k -m -c -p -o -W -n -r --override-ini --config-file --rootdir --tb --maxfail --durations --timeout --color
    --ignore --ignore-glob --deselect --import-mode --basetemp --capture --dist --numprocesses --junitxml --junit-xml
    --log-level --log-cli-level --cov-report --cov-config --cov-fail-under --asyncio-mode --ds`,
  plain: `-q -qq -v -vv -vvv -x -s -l -ra -rA -xq -qx -xv -vx -sv -vs -xvs --quiet --verbose --exitfirst --showlocals
    --strict-markers --strict-config --disable-warnings --doctest-modules --cov-branch`,
  optional: "--cov",
  unsafe: "--pyargs --lf --last-failed",
};

// pytest expands variables in the report's path. $PWD records where it ran, and keeps the packages of a monorepo apart.
// $PYTEST_CURRENT_TEST is set only in a pytest that a test started, whose report so lands outside the folder we read.
const OUTERMOST = "$PYTEST_CURRENT_TEST";
const REPORT = "pytest.junit";
const callsIn = (reports: string): string => join(reports, "pytest");

const reportFlags = (reports: string, call: string): string[] => [
  `--junitxml=${join(callsIn(reports), call, OUTERMOST, "$PWD", REPORT)}`,
  // Only this dialect names files.
  "--override-ini=junit_family=xunit1",
  `--override-ini=cache_dir=${join(reports, "pytest-cache")}`,
  // An old failure must not end the run, or it would hide new ones.
  "--continue-on-collection-errors",
  "--maxfail=0",
  // A quiet pytest prints no heading, which is all that shows that one began and died.
  "--verbosity=0",
];

/** pytest's rootdir, which its paths start from: the folder where it ran, one above, or one below with settings. */
function rootdirOf(cases: TestCase[], cwd: string): string {
  const files = [...new Set(cases.map((test) => test.file))];
  const holdsAll = (folder: string): boolean => files.every((file) => existsSync(join(folder, file)));
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) if (holdsAll(folder)) return folder;
  const settings = findFiles(cwd, /^(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.(cfg|py))$/);
  return settings.map(dirname).find(holdsAll) ?? cwd;
}

/** Splits `tests.test_a.Class` into a file and classes. `file` is where the function is written, maybe a base class. */
function locate(dotted: string, file: string, rootdir: string): { file: string; classes: string[] } {
  const module = file.replace(/\.py$/, "").replaceAll("/", ".");
  if (`${dotted}.`.startsWith(`${module}.`)) return { file, classes: dotted.slice(module.length).split(".").slice(1) };
  const parts = dotted.split(".");
  for (let length = parts.length; length > 0; length--) {
    const candidate = `${parts.slice(0, length).join("/")}.py`;
    if (existsSync(join(rootdir, candidate))) return { file: candidate, classes: parts.slice(length) };
  }
  return { file, classes: [] };
}

function readReport(path: string, cwd: string): TestResult[] {
  const cases = readCases(path);
  if (!Array.isArray(cases)) return torn(cwd);
  const rootdir = rootdirOf(cases, cwd);
  const tests = new Map<string, TestResult>();
  for (const test of cases) {
    const { file, classes } = locate(test.classname || test.name, test.file, rootdir);
    // A case with no class is a file that wasn't collected, and one with no name is where the run was interrupted.
    const name = test.classname ? [...classes, test.name].join(" > ") : "";
    const result = { file: join(rootdir, file), name, status: test.status, message: test.message };
    // A test that fails and whose teardown fails too is listed twice.
    const key = `${file}\0${name}`;
    if (tests.get(key)?.status !== "fail") tests.set(key, test.name ? result : broken(cwd, "pytest was interrupted."));
  }
  return [...tests.values()];
}

function read({ root, reports, output }: Run): TestResult[] | undefined {
  const found = entriesOf(callsIn(reports)).flatMap((call) => {
    const base = join(callsIn(reports), call.name, OUTERMOST);
    return findFiles(base, /^pytest\.junit$/, true).map((path) => {
      const cwd = `/${relative(base, dirname(path))}`;
      return readReport(path, existsSync(cwd) ? realpathSync(cwd) : root);
    });
  });
  if (found.length > 0) return found.flat();
  // This stops pytest before it opens a report.
  const conftest = /^ImportError while loading conftest '(.+)'\.$/m.exec(output);
  if (conftest?.[1]) return [broken(conftest[1], output.slice(conftest.index))];
  // The report is written at the end, so a pytest that dies leaves only its output.
  const began = /= test session starts =|^Fatal Python error: [\s\S]*_pytest/m.test(output);
  return began && !/ in \d+\.\d+s\b/.test(output) ? [broken("", `pytest ended early.\n${output}`)] : undefined;
}

export const pytest: Runner = {
  match(words) {
    if (/^py\.?test(-3)?$/.test(programOf(words[0]))) return 1;
    const at = words.indexOf("pytest");
    return /^(python[\d.]*|coverage)$/.test(programOf(words[0])) && words[at - 1] === "-m" ? at + 1 : 0;
  },

  // With a report each, two calls in one folder don't overwrite one another.
  instrument: ({ head, args }, { reports }) => withFlags(args, reportFlags(reports, `at-${head[0]?.pos}`)),

  variables: (reports) => ({
    PYTEST_ADDOPTS: reportFlags(reports, "any")
      .map((flag) => `'${flag.replaceAll("'", `'"'"'`)}'`)
      .join(" "),
  }),

  read,

  narrow({ args }, files) {
    // pytest reads a bracket in a path as a test's parameters.
    if (files.some((file) => file.includes("["))) return undefined;
    // A bare --cov would take the first file for its value.
    const flags = withoutPaths(args, FLAGS);
    return withFiles(
      flags?.at(-1) === "--cov" ? [...flags, "--"] : flags,
      files,
      /(?<!(^|\/)(conftest|__init__))\.py$/,
    );
  },
};
