import type { SgNode } from "@ast-grep/napi";
import { tokens } from "../tokens.ts";
import { attributesOf, descendants, kindOf, partsOf } from "../tree.ts";
import type { FoundTest } from "./found-test.ts";

const TEST = /^(\w+::)*(test|\w+_test|rstest|test_case|quickcheck)\b(?!::)/;
const ROW = /^(test_case::)?(case|test_case)\b/;
const NEUTRAL = /^(cfg\(\s*test\s*\)$|(allow|expect|warn|deny|doc)\b)/;

export const isRustTest = (item: SgNode): boolean => attributesOf(item).some((node) => TEST.test(node.text()));

export function rustTests(root: SgNode): FoundTest[] {
  return descendants(root, /^function_item$/)
    .filter(isRustTest)
    .map((node) => {
      const scopes = [node, ...node.ancestors()];
      const attributes = scopes.flatMap(attributesOf).filter((attribute) => !NEUTRAL.test(attribute.text()));
      const rows = attributes.filter((attribute) => ROW.test(attribute.text()));
      const nested = scopes.slice(1).some((scope) => kindOf(scope) === "function_item");
      return {
        title: node.field("name")?.text() ?? "",
        node,
        modifiers: [...attributes.filter((attribute) => !rows.includes(attribute)), nested ? "never collected" : ""],
        body: partsOf(node.field("body")),
        tables: rows.slice(0, 1).map((first) => ({ node: first, rows: rows.map((row) => tokens(row)) })),
      };
    });
}
