import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import type { TestResult } from "../../domain/tests.ts";
import { findFiles } from "./files.ts";
import { broken, jsonLine, torn } from "./results.ts";
import type { Run } from "./runner.ts";

/** The files that run inside JavaScript test runners. */
export const RUNTIME = fileURLToPath(new URL("../../../runtime/", import.meta.url));

/** The message of a test that has failed only in that its process exited first. */
export const UNFINISHED: string = createRequire(import.meta.url)(join(RUNTIME, "report.cjs")).UNFINISHED;

// Under node_modules, coverage tools don't count these files and runners don't transform them.
const copyIn = (reports: string): string => join(reports, "node_modules", "slipway");

/** Copies the runtime to where a sandboxed command can read it, and returns that folder. */
export function installRuntime(reports: string): string {
  const folder = copyIn(reports);
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(RUNTIME)) copyFileSync(join(RUNTIME, name), join(folder, name));
  return folder;
}

/** The Node option that makes node:test, Vitest, Jest and Mocha report, however they are started. */
export const preloadOption = (reports: string): string =>
  `--require "${join(installRuntime(reports), "preload.cjs").replace(/["\\]/g, "\\$&")}"`;

type Line = TestResult & { cwd: string; end: "finished" | "unstarted" };

const isResult = (line: Partial<Line> | undefined): line is Line =>
  typeof line?.file === "string" && typeof line.name === "string" && /^(pass|fail|skip)$/.test(line.status ?? "");

function readReport(path: string, output: string): TestResult[] {
  const lines = readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map(jsonLine<Line>);
  const folder = String(lines[0]?.cwd ?? "");
  const end = lines.at(-1)?.end;
  const tests = lines.filter(isResult);
  // On an empty project, Jest, Mocha and older Vitests give up without ending a report.
  if (tests.length === 0 && /^(Error: )?No test(s| files) found/m.test(stripVTControlCharacters(output))) return [];
  if (end === "unstarted") return [broken(folder, output.slice(-1400))];
  return end === "finished" && tests.length === lines.length - 2 ? tests : torn(folder, tests);
}

/** Reads what runtime/report.cjs wrote. */
export function readRuntimeReports({ reports, output }: Run): TestResult[] | undefined {
  const paths = findFiles(copyIn(reports), /\.jsonl$/);
  return paths.length > 0 ? paths.flatMap((path) => readReport(path, output)) : undefined;
}
