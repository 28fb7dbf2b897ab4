import type { TestResult } from "../../domain/tests.ts";
import { readJunit } from "./junit.ts";
import { runners } from "./list.ts";
import { normalise } from "./results.ts";
import type { Run } from "./runner.ts";
import { readTap } from "./tap.ts";

export { instrument } from "./instrument.ts";
export { narrow } from "./narrow.ts";

/**
 * Per-test results, or undefined if no report was made. [] means that a runner ran and found no test.
 * `log` is the output as a person should read it.
 */
export async function readResults(run: Run): Promise<{ tests: TestResult[] | undefined; log: string }> {
  const reports = [...runners.map((runner) => runner.read?.(run)), readJunit(run)].filter(
    (tests) => tests !== undefined,
  );
  // TAP beside a report is the same tests again, or something that a test printed.
  const tests = reports.length > 0 ? reports.flat() : readTap(run);
  const log = runners.reduce((text, runner) => runner.readable?.(text) ?? text, run.output);
  return { tests: tests && normalise(tests, run.root), log };
}
