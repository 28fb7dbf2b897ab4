import type { SgNode } from "@ast-grep/napi";
import type { FoundTest } from "./finders/found-test.ts";
import { goTests } from "./finders/go.ts";
import { javascriptTests } from "./finders/javascript.ts";
import { pythonTests } from "./finders/python.ts";
import { rustTests } from "./finders/rust.ts";
import { scriptTests } from "./finders/script.ts";
import { type Language, readCode } from "./languages.ts";
import { tokens } from "./tokens.ts";
import { lineOf } from "./tree.ts";

export interface DeclaredTest {
  /** The last segment of the name that the runner reports; the source text if computed; "" in a plain script. */
  title: string;
  line: number;
  /** One step for all modifiers, decorators and options ("" for none), then one for each statement of the body. */
  steps: string[];
  /** The rows of the test's tables, which its steps leave out. */
  rows?: string[];
}

type Finder = (root: SgNode, path: string) => FoundTest[];

/** For each language, the first finder that finds anything decides. */
const finders: Record<Language["family"], Finder[]> = {
  javascript: [javascriptTests, scriptTests],
  python: [pythonTests, scriptTests],
  go: [goTests],
  rust: [rustTests],
};

/** Such a call excuses the whole test even as its last statement, so it counts as a modifier. */
const SKIP_CALL = /^(\w+\.(skip|skipTest|todo|xfail|Skip|Skipf|SkipNow)|skip)\(/;

/** The tests that a file declares, or undefined for a language we can't read. */
export function declaredTests(path: string, text: string): DeclaredTest[] | undefined {
  return foundTests(path, text)?.map(normalised);
}

export function foundTests(path: string, text: string): FoundTest[] | undefined {
  const code = readCode(path, text);
  if (!code) return undefined;
  for (const find of finders[code.language.family]) {
    const found = find(code.root, path);
    if (found.length > 0) return found;
  }
  return [];
}

/** True where `after` still does all that `before` did: the same steps, with at most more after them. */
export function preserves(before: DeclaredTest, after: DeclaredTest): boolean {
  const rows = new Set(after.rows);
  return (
    before.steps.every((step, index) => step === after.steps[index]) &&
    (before.rows ?? []).every((row) => rows.has(row))
  );
}

function normalised({ title, node, modifiers, body, tables }: FoundTest): DeclaredTest {
  const holes = new Set(tables.map((table) => table.node.id()));
  const skips = body.filter((statement) => SKIP_CALL.test(statement.text()));
  const head = [...modifiers, ...skips].map((part) => (typeof part === "string" ? part : tokens(part, holes)));
  const steps = [head.filter(Boolean).join(" "), ...body.map((statement) => tokens(statement, holes))];
  const rows = tables.flatMap((table, index) => table.rows.map((row) => `${index}: ${row}`));
  return { title, line: lineOf(node), steps, ...(rows.length > 0 && { rows }) };
}
