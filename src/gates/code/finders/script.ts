import type { SgNode } from "@ast-grep/napi";
import { descendants, kindOf, partsOf } from "../tree.ts";
import { type FoundTest, haltsBefore } from "./found-test.ts";

/** The checks of a JavaScript or Python file that uses no test runner. */
export function scriptTests(root: SgNode): FoundTest[] {
  return partsOf(root)
    .filter((statement) => descendants(statement, /^(assert_statement|call|call_expression)$/).some(isAssertion))
    .map((node) => ({ title: "", node, modifiers: haltsBefore(node), body: [node], tables: [] }));
}

const isAssertion = (node: SgNode): boolean =>
  kindOf(node) === "assert_statement" ||
  /^(\w+\.)*(assert([A-Z_]\w*)?|expect)\b/.test(node.field("function")?.text() ?? "");
