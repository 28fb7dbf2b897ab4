import type { SgNode } from "@ast-grep/napi";
import { readCode } from "./languages.ts";
import { inField, isComment, kindOf } from "./tree.ts";

const VERBATIM = /^(\w*string_literal|char_literal|rune_literal|regex|format_specifier)$/;
const OPTIONAL_PARENTHESES = /^(parenthesized_expression|formal_parameters|tuple_pattern)$/;
const MEANINGFUL_SEMICOLONS = /^(for_statement|for_clause|token_tree|array_expression)$/;

/**
 * The node as a string that no formatter changes, with each of the nodes in `holes` left out.
 * ‹ and › keep the tree's shape, which is all that indentation, semicolons and grouping parentheses say.
 */
export function tokens(node: SgNode, holes: ReadonlySet<number> = new Set()): string {
  const kind = kindOf(node);
  if (holes.has(node.id())) return "…";
  if (node.isNamed() && (kind === "string" || kind === "template_string")) return JSON.stringify(stringContent(node));
  if (kind === "jsx_text") return node.text().trim().replace(/\s+/g, " ");
  if (isBareKey(node)) return JSON.stringify(node.text());
  if (node.isLeaf() || VERBATIM.test(kind)) return node.text().replaceAll("\r\n", "\n");
  const parts = significantChildren(node)
    .map((child) => tokens(child, holes))
    .filter(Boolean);
  return parts.length > 1 ? `‹${parts.join(" ")}›` : parts.join("");
}

/** Whether two versions of a file differ in nothing but comments and layout. */
export function isSameCode(path: string, before: string, after: string): boolean {
  const [older, newer] = [readCode(path, before), readCode(path, after)];
  return older && newer ? tokens(older.root) === tokens(newer.root) : before.trim() === after.trim();
}

/** What stands between a JavaScript or Python string's quotes, whichever quotes they are. */
export function stringContent(node: SgNode): string {
  const prefix = /^\w*/.exec(node.text())?.[0].toLowerCase().replace("u", "") ?? "";
  const parts = node
    .children()
    .slice(1, -1)
    .map((part) => {
      if (/^(template_substitution|interpolation)$/.test(kindOf(part))) return tokens(part);
      const text = part.text().replaceAll("\r\n", "\n");
      return prefix.includes("r") ? text : text.replace(/\\(['"`])|\\./g, (all, quote) => quote ?? all);
    });
  return (prefix && `‹${prefix}›`) + parts.join("");
}

function isBareKey(node: SgNode): boolean {
  const parent = kindOf(node) === "property_identifier" ? node.parent() : null;
  return parent !== null && inField(parent, "key", node);
}

function significantChildren(node: SgNode): SgNode[] {
  const kind = kindOf(node);
  const children = node.children().filter((child) => !isComment(child) && kindOf(child) !== "line_continuation");
  return children.filter((child, index) => {
    const token = kindOf(child);
    if (token === ",") return !/^[)\]}>]?$/.test(kindOf(children[index + 1]));
    if (token === ";" || token === "empty_statement") return MEANINGFUL_SEMICOLONS.test(kind);
    if (token === "(" || token === ")") return !OPTIONAL_PARENTHESES.test(kind);
    return token !== "\n";
  });
}
