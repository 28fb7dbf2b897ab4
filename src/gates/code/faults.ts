import type { SgNode } from "@ast-grep/napi";
import type { Language } from "./languages.ts";
import { descendants, inField, kindOf } from "./tree.ts";

export interface Fault {
  kind: "comparison" | "boundary" | "logic" | "arithmetic" | "boolean" | "negation";
  /** The node to replace. */
  node: SgNode;
  to: string;
}

const SWAPS: [Fault["kind"], Record<string, string>][] = [
  ["boundary", { "<": "<=", "<=": "<", ">": ">=", ">=": ">" }],
  ["comparison", { "==": "!=", "!=": "==", "===": "!==", "!==": "===", is: "is not", "is not": "is" }],
  ["logic", { "&&": "||", "||": "&&", and: "or", or: "and" }],
  ["arithmetic", { "+": "-", "-": "+", "*": "/", "/": "*", "%": "*" }],
  ["arithmetic", { "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=" }],
];
const FLIPS: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };

const OPERATION =
  /^(binary_expression|\w+_operator|augmented_assignment\w*|compound_assignment_expr|assignment_statement)$/;
const BRANCH = /^(if_statement|if_expression|elif_clause|ternary_expression)$/;

/** Every small fault that could be put into the tree, whether or not it would compile. */
export function faultsIn(root: SgNode, language: Language): Fault[] {
  return [
    ...descendants(root, OPERATION).flatMap(swaps),
    ...descendants(root, /^(true|false|boolean_literal)$/).flatMap(flip),
    ...descendants(root, BRANCH).flatMap((branch) => negation(branch, language)),
  ];
}

function swaps(operation: SgNode): Fault[] {
  const operators = [...operation.fieldChildren("operator"), ...operation.fieldChildren("operators")];
  if (kindOf(operation) === "unary_operator") return [];
  return operators.flatMap((node) =>
    SWAPS.flatMap(([kind, table]) => {
      const to = table[node.text()];
      return to ? [{ kind, node, to }] : [];
    }),
  );
}

function flip(node: SgNode): Fault[] {
  const to = FLIPS[node.text()];
  // Without its `while (true)`, a function may no longer return on every path.
  const endless = node.ancestors().some((up, depth, ups) => {
    return depth < 2 && /^(while|for|do)_/.test(kindOf(up)) && !inField(up, "body", ups[depth - 1] ?? node);
  });
  return to && !endless ? [{ kind: "boolean", node, to }] : [];
}

function negation(branch: SgNode, language: Language): Fault[] {
  const node = branch.field("condition");
  if (!node || /^let_(condition|chain)$/.test(kindOf(node))) return [];
  const negated = `${language.family === "python" ? "not " : "!"}(${node.text()})`;
  const ownsParentheses = language.family === "javascript" && kindOf(branch) === "if_statement";
  return [{ kind: "negation", node, to: ownsParentheses ? `(!${node.text()})` : negated }];
}
