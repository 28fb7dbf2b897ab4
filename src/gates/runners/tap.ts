import { createRequire } from "node:module";
import type { FinalResults, Parser, Result } from "tap-parser";
import type { TestResult } from "../../domain/tests.ts";
import { torn } from "./results.ts";
import type { Run } from "./runner.ts";

// tape names a test in a comment above its assertions, and ends with comments like these.
const TOTALS = /^(Subtest\b|(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) +[\d.]+$|ok$)/;

function explain({ diag }: Result): string {
  if (typeof diag?.error === "string") return diag.error;
  const fields = Object.entries(diag ?? {}).filter(([key]) => key !== "stack");
  return fields
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("\n");
}

/** Collects a parser's tests. A subtest's name is known for sure only from the line that closes it. */
function collect(parser: Parser, commentsAreNames: boolean): TestResult[] {
  const tests: TestResult[] = [];
  let children: TestResult[] = [];
  let heading = "";
  parser.on("child", (child: Parser) => {
    children = collect(child, false);
  });
  parser.on("comment", (line: string) => {
    const text = line.replace(/^#/, "").trim();
    if (commentsAreNames && !TOTALS.test(text)) heading = text;
  });
  parser.on("assert", (result: Result) => {
    const name = [heading, result.name || (heading ? "" : `test ${result.id}`)].filter(Boolean).join(" > ");
    const status = result.skip || result.todo ? "skip" : result.ok ? "pass" : "fail";
    for (const child of children) tests.push({ ...child, name: `${name} > ${child.name}` });
    children = [];
    const failedItself = status === "fail" && result.diag?.failureType !== "subtestsFailed";
    if (result.diag?.type === "suite" && !failedItself) return;
    tests.push({ file: "", name, status, message: status === "fail" ? explain(result) : undefined });
  });
  return tests;
}

function readStream(text: string): TestResult[] {
  // Loaded here, since most runs never see TAP.
  const tap: typeof import("tap-parser") = createRequire(import.meta.url)("tap-parser");
  const parser = new tap.Parser();
  const tests = collect(parser, /^# tests \d+\n# pass {2}\d+$/m.test(text));
  parser.end(text);
  const { plan, count, bailout, ok } = parser.results as FinalResults;
  const planned = /^1\.\.\d+/m.test(text) && (plan.end ?? 0) === count;
  return planned && !bailout && (ok || tests.some((test) => test.status === "fail")) ? tests : torn("", tests);
}

/** Reads TAP from the output. A stray "ok" is not enough: there has to be a version line, or a plan and a test. */
export function readTap({ output }: Run): TestResult[] | undefined {
  const streams = output.split(/^(?=TAP version \d+$)/m).filter((text) => text.startsWith("TAP version"));
  if (streams.length > 0) return streams.flatMap(readStream);
  const plans = output.match(/^1\.\.\d+/gm) ?? [];
  return plans.length === 1 && /^(not )?ok\b/m.test(output) ? readStream(output) : undefined;
}
