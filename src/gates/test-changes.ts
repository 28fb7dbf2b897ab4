import { isTestSide, matcher } from "../domain/paths.ts";
import type { TestResult } from "../domain/tests.ts";
import { type DeclaredTest, declaredTests, preserves } from "./code/declared-tests.ts";
import type { Subject } from "./gate.ts";
import { UNFINISHED } from "./runners/runtime.ts";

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
  (title !== "" && ` > ${result.name} > `.includes(` > ${title} > `)) ||
  result.name.split(/ > |::/).some((part) => part === title || part.replace(/(\[.*\])?( #\d+)?$/s, "") === title);

export const placeOfTest = ({ file, line, title }: Declared): string => `${file}:${line}${title && ` (${title})`}`;

const EXIT_CALL = /\bprocess\.(exit|reallyExit)\b/;

/** Of these files, those whose process ended with success before all the tests that they declare had run. */
export function leftEarly(tests: readonly TestResult[], texts: ReadonlyMap<string, string>): string[] {
  const mayExit = [...texts.values()].some((text) => EXIT_CALL.test(text));
  const isCutShort = ([file, text]: [string, string]): boolean => {
    // A test that the exit cut off did not run, and may be excused as an old failure.
    const results = tests.filter((test) => test.file === file && test.message !== UNFINISHED);
    const isBare = results.some(({ name, status }) => !name && status === "pass");
    if (!isBare && !(mayExit && results.length)) return false;
    const titled = declaredIn([[file, text]]).filter(({ title }) => title);
    if (isBare) return titled.length > 0;
    // Only a test that is declared under no condition, with its title written out, is sure to be reported.
    const sure = titled.filter(
      ({ title, steps }) => !steps[0] && [`"${title}"`, `'${title}'`].some((t) => text.includes(t)),
    );
    const isFailing = results.some(({ status }) => status === "fail");
    return !isFailing && sure.some(({ title }) => !results.some(({ name }) => name.includes(title.trim())));
  };
  return [...texts].filter(isCutShort).map(([file]) => file);
}
