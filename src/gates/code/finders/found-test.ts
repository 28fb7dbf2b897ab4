import type { SgNode } from "@ast-grep/napi";
import { tokens } from "../tokens.ts";
import { kindOf, partsOf, resolved } from "../tree.ts";

/** The cases that a test runs over. `node` is where the test names or spells them. */
export interface Table {
  node: SgNode;
  rows: string[];
}

/** A test as a language's finder sees it, before it is reduced to tokens. */
export interface FoundTest {
  title: string;
  node: SgNode;
  /** All that decides whether and how the body runs. */
  modifiers: (SgNode | string)[];
  body: SgNode[];
  tables: Table[];
}

const WRAPPER = /^(as_expression|satisfies_expression|parenthesized_expression|expression_list)$/;

/** The table that `node` is or names, if its rows are written out in this file. */
export function tableAt(node: SgNode | null | undefined): Table[] {
  if (!node) return [];
  let list: SgNode | null | undefined = resolved(node);
  while (WRAPPER.test(kindOf(list))) list = partsOf(list)[0];
  if (kindOf(list) === "composite_literal") list = list?.field("body");
  if (!/^(array|list|tuple|literal_value)$/.test(kindOf(list))) return [];
  return [{ node, rows: partsOf(list).map((row) => tokens(row)) }];
}

const HALT = /^(return\b|raise\b|(process\.|sys\.|os\._)?exit\(|pytest\.(skip|exit)\()/;

/** The statements before `node` in its block that keep it from being reached. */
export const haltsBefore = (node: SgNode): SgNode[] =>
  node.prevAll().filter((before) => kindOf(before).endsWith("_statement") && HALT.test(before.text()));
