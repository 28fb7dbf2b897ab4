import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type TestResult, testKey } from "../domain/tests.ts";
import type { Outcome } from "../domain/verdict.ts";
import { clip, count, some } from "../domain/wording.ts";
import { digest } from "../workspace/location.ts";
import { type Checker, type Execution, ending, missingProgram } from "./checker.ts";
import { type Subject, skip } from "./gate.ts";

/** The suite before any change. */
export interface Baseline extends Execution {
  /** Tests that failed, and passed when they were run again. */
  flaky: string[];
}

export const withStatus = (run: Execution | undefined, status: TestResult["status"]): TestResult[] =>
  run?.tests?.filter((test) => test.status === status) ?? [];

export const keysWith = (run: Execution | undefined, status: TestResult["status"]): Set<string> =>
  new Set(withStatus(run, status).map(testKey));

export const filesOf = (tests: readonly TestResult[]): string[] => [...new Set(tests.map(({ file }) => file))];

async function measure(checker: Checker, command: string, build: string | undefined): Promise<Baseline> {
  const run = await checker.run(checker.base, command, { build });
  const failed = withStatus(run, "fail");
  if (!failed.length || run.broken) return { ...run, flaky: [] };
  const again = await checker.runFiles(checker.base, command, filesOf(failed), { build, repeat: 1 });
  const passed = keysWith(again, "pass");
  return { ...run, flaky: failed.map(testKey).filter((key) => passed.has(key)) };
}

/** A green baseline is kept for later runs. A red one may be the machine's fault, and must not excuse their failures. */
async function recall(checker: Checker, command: string): Promise<Baseline> {
  const { repository } = checker.site;
  const { build } = await checker.commands(checker.base);
  const { setup, sandbox, grants } = checker.parts.settings();
  const name = `${digest(await repository.treeOf(checker.base), command, build, setup, sandbox, grants.allow, process.version)}.json`;
  const [shared, own] = [join(repository.location.store, "baselines", name), join(checker.parts.logs, name)];
  const kept = [shared, own].find(existsSync);
  if (kept) return JSON.parse(readFileSync(kept, "utf8"));
  const baseline = await measure(checker, command, build);
  if (await setupFault(checker, baseline)) return baseline;
  const file = baseline.evidence.exit || withStatus(baseline, "fail").length ? own : shared;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(baseline));
  renameSync(`${file}.${process.pid}`, file);
  return baseline;
}

const baselines = new WeakMap<Checker, Map<string, Promise<Baseline>>>();

export function baselineOf(checker: Checker, command: string): Promise<Baseline> {
  const known = baselines.getOrInsertComputed(checker, () => new Map());
  return known.getOrInsertComputed(command, () => recall(checker, command));
}

function blockedConnection(text: string): string | undefined {
  const port =
    /ECONNREFUSED (?:127\.0\.0\.1|::1|localhost):(\d+)|(?:localhost|127\.0\.0\.1|::1)\W[^\n]{0,40}?(?:port[ =]|:|, )?(\d{2,5})\b[^\n]{0,200}connection refused/i.exec(
      text,
    );
  if (port) {
    return `the sandbox blocked a connection to port ${port[1] ?? port[2]} on this machine. If the tests need that service, add --allow-port ${port[1] ?? port[2]}: code that agents write will then read and write it`;
  }
  if (/connection refused|ECONNREFUSED/i.test(text))
    return "the sandbox blocked a connection. If the tests need a service on this machine, add --allow-port PORT: code that agents write will then read and write it";
  const lookup =
    /EAI_AGAIN|ENETUNREACH|network is unreachable|failure in name resolution|blocked by network allowlist/i.exec(text);
  return lookup
    ? `the sandbox blocked a connection (${lookup[0]}). Name the host under \`allow.hosts\`, or leave those tests out with --test`
    : undefined;
}

/** Why a baseline says nothing about the project: it is this machine or the settings that failed. */
export async function setupFault(checker: Checker, baseline: Execution): Promise<string | undefined> {
  if (!baseline.evidence.exit) return undefined;
  const failed = withStatus(baseline, "fail");
  const said = failed.map(({ message }) => message).join("\n");
  const text = `${said}\n${baseline.output}`;
  const { manifests } = await checker.site.projects.of(checker.base);
  const { sandbox } = checker.parts.settings();
  const program = missingProgram(baseline);
  const module = /Cannot find (?:package|module) '((?:@[\w.-]+\/)?\w[\w.-]*)|No module named '?(\w+)/.exec(text);
  // A module that the project doesn't depend on may be the very one that the run is to write.
  const lacking =
    module?.[1] ??
    (module?.[2] === "pytest" || new RegExp(`^\\s*["']?${module?.[2]}\\b[^=\\n]*([<>=~]=|$)`, "im").test(manifests)
      ? module?.[2]
      : undefined);
  const cause =
    (baseline.broken && ending(baseline)) ||
    (program && !/[./]/.test(program) && `the program \`${program}\` is not installed`) ||
    (lacking &&
      !withStatus(baseline, "pass").length &&
      `the package \`${lacking}\` is not installed. Install it, or name the command that does as \`setup\` in slipway.yaml`) ||
    (sandbox && blockedConnection(failed.some(({ name }) => name) ? said : text)) ||
    (sandbox &&
      /read-only file system/i.test(text) &&
      !withStatus(baseline, "pass").length &&
      "the sandbox blocked a write outside the workspace. Have the tests use $TMPDIR, or name the folder under `allow.write`");
  return cause
    ? `The project's tests can't run before any change: ${cause}.\n${clip(baseline.output.trim(), 1500)}`
    : undefined;
}

/** Reports the baseline. It is the measure for other gates, so it never fails a change. */
export async function baseline({ checker, commit }: Subject): Promise<Outcome> {
  const { test } = await checker.commands(commit);
  if (!test) return skip("The project has no test command.");
  const run = await baselineOf(checker, test);
  const evidence = [run.evidence];
  if (run.tests ? !run.tests.length : run.evidence.exit)
    return {
      ...skip(
        run.tests
          ? "There were no tests before the change."
          : `Before the change ${ending(run)}, which excuses nothing.`,
      ),
      evidence,
    };
  if (!run.tests)
    return {
      status: "pass",
      summary: `Before the change ${ending(run)}. It makes no report, so only its exit status counts.`,
      evidence,
    };
  const failed = [...keysWith(run, "fail")].filter((key) => !run.flaky.includes(key));
  const notes = [
    ...(failed.length ? [`Already failing: ${some(failed)}`] : []),
    ...(run.flaky.length ? [`Flaky: ${some(run.flaky)}`] : []),
  ];
  return {
    status: "pass",
    summary: `Before the change ${count(withStatus(run, "pass").length, "test")} passed, ${failed.length} failed and ${run.flaky.length} flaked.`,
    notes,
    evidence,
  };
}
