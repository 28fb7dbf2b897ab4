import type { SgNode } from "@ast-grep/napi";
import { descendants, isComment, kindOf, partsOf, resolved } from "../tree.ts";
import { type FoundTest, type Table, tableAt } from "./found-test.ts";

export function goTests(root: SgNode, path: string): FoundTest[] {
  if (!path.endsWith("_test.go")) return [];
  const constraints = root
    .children()
    .filter((node) => isComment(node) && node.text().startsWith("//go:build"))
    .map((node) => node.text().replace(/\s/g, ""));
  return partsOf(root).flatMap((node) => {
    const title = kindOf(node) === "function_declaration" ? (node.field("name")?.text() ?? "") : "";
    const prefix = /^(Test|Example|Fuzz)(?!\p{Ll})/u.exec(title)?.[0];
    if (!prefix || title === "TestMain") return [];
    const body = partsOf(node.field("body")).flatMap(partsOf);
    const modifiers = [prefix, ...constraints, ...(prefix === "Example" ? [expectedOutput(node)] : [])];
    return [{ title, node, modifiers, body, tables: body.flatMap((statement) => rangedTable(statement, node)) }];
  });
}

/** An example's assertion is a comment. */
function expectedOutput(example: SgNode): string {
  const comments = descendants(example, /^comment$/).map((node) => node.text().replace(/^\/[/*]|\*\/$/g, ""));
  return /^\s*(unordered )?output:.*/ims.exec(comments.join("\n"))?.[0].trim().replace(/\s+/g, " ") ?? "";
}

/** The literal that a loop ranges over. One that the test uses in another way too may be an expected value. */
function rangedTable(statement: SgNode, test: SgNode): Table[] {
  const ranged = partsOf(statement)
    .find((part) => kindOf(part) === "range_clause")
    ?.field("right");
  if (!ranged) return [];
  const uses = descendants(test, /^identifier$/).filter((node) => node.text() === ranged.text());
  return uses.length > 2 ? [] : tableAt(ranged).map(({ rows }) => ({ node: resolved(ranged), rows }));
}
