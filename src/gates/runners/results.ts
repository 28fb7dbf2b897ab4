import { realpathSync } from "node:fs";
import { isAbsolute, normalize, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import type { TestResult } from "../../domain/tests.ts";

const MESSAGE_LENGTH = 1500;

/** The entry for a file or a package that failed as a whole. */
export const broken = (file: string, message: string): TestResult => ({ file, name: "", status: "fail", message });

/** What can be believed of a report that is cut short or corrupt: its failures. */
export const torn = (file: string, tests: TestResult[] = []): TestResult[] => [
  ...tests.filter((test) => test.status === "fail"),
  broken(file, "The test runner's report is incomplete or corrupt."),
];

/** The object that a line of JSON holds, or undefined for any other line. */
export function jsonLine<Shape>(line: string): Partial<Shape> | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** Makes results comparable between checkouts: no absolute paths, and no two tests with one file and name. */
export function normalise(tests: TestResult[], root: string): TestResult[] {
  const roots = [...new Set([realpathSync(root), resolve(root)])].sort((a, b) => b.length - a.length);
  const prefixes = roots.flatMap((path) => [pathToFileURL(path).href, path]);
  const withoutRoot = (text: string): string =>
    prefixes.reduce((rest, prefix) => rest.replaceAll(`${prefix}/`, "").replaceAll(prefix, "."), text);
  const fromRoot = (file: string): string => {
    if (!isAbsolute(file)) return normalize(file).replace(/^\.$/, "");
    const base = roots.find((path) => `${file}/`.startsWith(`${path}/`)) ?? root;
    return relative(base, file);
  };

  const results = new Map<string, TestResult>();
  const repeats = new Map<string, number>();
  for (const test of tests) {
    const result: TestResult = { file: fromRoot(test.file), name: withoutRoot(test.name), status: test.status };
    if (test.status === "fail" && test.message?.trim()) {
      result.message = shorten(withoutRoot(stripVTControlCharacters(test.message)).trim());
    }
    const { file, name } = result;
    const first = `${file}\0${name}`;
    let key = first;
    while (name && results.has(key)) {
      const count = (repeats.get(first) ?? 1) + 1;
      repeats.set(first, count);
      result.name = `${name} #${count}`;
      key = `${file}\0${result.name}`;
    }
    // A file has one entry of its own, and a failure is the one to keep.
    if (results.get(key)?.status !== "fail") results.set(key, result);
  }
  return [...results.values()];
}

// Some runners put the cause first, and others last.
const shorten = (text: string): string =>
  text.length <= MESSAGE_LENGTH ? text : `${text.slice(0, MESSAGE_LENGTH - 503)}\n…\n${text.slice(-500)}`;
