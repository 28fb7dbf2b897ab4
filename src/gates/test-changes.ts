import { isTestSide, matcher } from "../domain/paths.ts";
import type { TestResult } from "../domain/tests.ts";
import { type DeclaredTest, declaredTests, preserves } from "./code/declared-tests.ts";
import type { Subject } from "./gate.ts";

export type Declared = DeclaredTest & { file: string };

/** What a change did to the tests that the source declares. */
export interface TestChanges {
  /** Each older test that is still there, with its present name and place. */
  kept: Map<Declared, Declared>;
  /** Older tests that are gone or no longer do what they did, outside `retests`. */
  lost: Declared[];
  /** Tests that are new, or do more than they did. */
  added: Declared[];
}

/** Rust keeps tests in its source files. */
const mayHoldTests = (path: string): boolean => isTestSide(path) || path.endsWith(".rs");

export const declaredIn = (texts: Iterable<[string, string]>): Declared[] =>
  [...texts].flatMap(([file, text]) =>
    (mayHoldTests(file) ? (declaredTests(file, text) ?? []) : []).map((test) => ({ ...test, file })),
  );

export function testChanges({ before, after, promises }: Pick<Subject, "before" | "after" | "promises">): TestChanges {
  const older = declaredIn(before);
  const free = new Set(declaredIn(after));
  const kept = new Map<Declared, Declared>();
  const closeness: ((a: Declared, b: Declared) => boolean)[] = [
    (a, b) => a.file === b.file && a.title === b.title,
    (a, b) => a.title === b.title,
    () => true,
  ];
  for (const isClose of closeness) {
    for (const test of older.filter((one) => !kept.has(one))) {
      const heir = [...free].find((candidate) => isClose(test, candidate) && preserves(test, candidate));
      if (heir && free.delete(heir)) kept.set(test, heir);
    }
  }
  const allowed = matcher(promises.retests);
  const grown = [...kept].flatMap(([test, heir]) => (preserves(heir, test) ? [] : heir));
  return { kept, lost: older.filter((test) => !kept.has(test) && !allowed(test.file)), added: [...free, ...grown] };
}

/** Whether a runner's result is of this declared test, or of one of its cases or subtests. */
export const isResultOf = (result: TestResult, { title }: Declared): boolean =>
  result.name.split(/ > |::/).some((part) => part === title || part.replace(/(\[.*\])?( #\d+)?$/s, "") === title);

export const placeOfTest = ({ file, line, title }: Declared): string => `${file}:${line}${title && ` (${title})`}`;

/** Files that declare tests, yet ended with success before the first one ran. */
export const leftEarly = (tests: readonly TestResult[], texts: Iterable<[string, string]>): string[] => {
  const bare = new Set(tests.flatMap(({ file, name, status }) => (!name && status === "pass" ? file : [])));
  return [
    ...new Set(
      declaredIn([...texts].filter(([file]) => bare.has(file))).flatMap(({ file, title }) => (title ? file : [])),
    ),
  ];
};
