import type { SgNode } from "@ast-grep/napi";
import { foundTests } from "./declared-tests.ts";
import type { FoundTest } from "./finders/found-test.ts";
import { withReplaced } from "./tree.ts";

/** The forms of assertion that we can make false, each with the false one. */
const FALSE: [RegExp, string][] = [
  [/^((?:\w+\.)*(?:assert|deep|strict|deepStrict)?[eE]qual)\(/, "$1(1, 2);"],
  [/^((?:\w+\.)*(?:assert|ok|assertTrue))\(/, "$1(0);"],
  [/^expect\(.*\)\s*\.(toBe|toEqual|toStrictEqual)\(/s, "expect(1).$1(2);"],
  [/^assert\s/, "assert 1 == 2"],
];

function canaryIn({ node, body }: FoundTest): [SgNode, string][] {
  const goTest = /^func Test\w*\((\w+) \*testing\.T\)/.exec(node.text())?.[1];
  if (goTest) return body[0] ? [[body[0], `${goTest}.Fail(); ${body[0].text()}`]] : [];
  for (const statement of body) {
    for (const [form, untrue] of FALSE) {
      const call = form.exec(statement.text())?.[0].replace(form, untrue);
      // The body of `() => assert(x)` is an expression, and takes no semicolon.
      if (call) return [[statement, statement.text().endsWith(";") ? call : call.replace(/;$/, "")]];
    }
  }
  return [];
}

/** A test file with the first assertion of each test made false, or undefined if it has none that we know. */
export function withCanaries(path: string, text: string): string | undefined {
  const edits = (foundTests(path, text) ?? []).flatMap(canaryIn);
  return edits.length ? withReplaced(text, edits) : undefined;
}
