import type { SgNode } from "@ast-grep/napi";
import type { Fault } from "./faults.ts";
import type { Language } from "./languages.ts";
import { descendants, inField, kindOf, partsOf, resolved } from "./tree.ts";

const NUMBER = /^(number|(int|integer|float)_literal)$/;
const NUMERIC_TYPE = /^(:\s*)?(number|bigint|u?int\d*|float\d+|byte|rune|[iuf]\d+|[iu]size)$/;
const COMPARISON = /^([<>]=?|[=!]==?)$/;

/**
 * Whether the fault leaves the file compiling, as far as its syntax shows. In doubt it doesn't: a mutant that the
 * compiler refuses would count as caught by the tests.
 */
export function compiles({ kind, node, to }: Fault, language: Language): boolean {
  const parent = node.parent();
  if (!language.typed || !parent) return true;
  if (kind === "arithmetic") return arithmeticCompiles(parent, to, language);
  if (kind === "boolean") return !isFixedBoolean(parent);
  // Rust reads `x as usize < y` as the start of generic arguments.
  if (kind === "boundary") return to !== "<" || !/\bas\s+[\w:]+$/.test(parent.field("left")?.text() ?? "");
  if (language.family !== "javascript") return true;
  if (kind === "logic" && !isBoolean(parent)) return false;
  return !narrows(kind === "negation" ? node : parent, language);
}

const operatorOf = (node: SgNode): string => node.field("operator")?.text() ?? "";

function arithmeticCompiles(operation: SgNode, to: string, language: Language): boolean {
  const operands = partsOf(operation);
  const numeric = (operand: SgNode): boolean => isNumeric(operand);
  if (to.startsWith("/") && /^0[0._]*$/.test(operands[1]?.text() ?? "")) return false;
  if (language.family === "javascript") return !to.startsWith("-") || operands.every(numeric);
  // Go and Rust work out constants as they compile, and refuse an overflow.
  const constant =
    operands.every((operand) => NUMBER.test(kindOf(operand))) ||
    operation.ancestors().some((up) => /^(const_|static_item)/.test(kindOf(up)));
  return !constant && ((language.family === "go" && !to.startsWith("-")) || operands.some(numeric));
}

function isNumeric(node: SgNode, followed: boolean = false): boolean {
  const kind = kindOf(node);
  const numeric = (part: SgNode): boolean => isNumeric(part, followed);
  if (NUMBER.test(kind) || /^len\(.*\)$|\.(length|len\(\))$/.test(node.text())) return true;
  if (/^(parenthesized_expression|expression_list)$/.test(kind)) return partsOf(node).every(numeric);
  if (kind === "binary_expression") return /^[-*/%]$/.test(operatorOf(node)) || partsOf(node).every(numeric);
  if (kind !== "identifier") return false;
  const parameter = node
    .ancestors()
    .flatMap((up) => partsOf(up.field("parameters")))
    .find((declared) => partsOf(declared).some((part) => part.text() === node.text()));
  if (parameter) return NUMERIC_TYPE.test(parameter.field("type")?.text() ?? "");
  return !followed && isNumeric(resolved(node), true);
}

/** A map's key, a case label, or a TypeScript property or constant whose type may be that very literal. */
function isFixedBoolean(parent: SgNode): boolean {
  const holder = parent.parent();
  if (holder && (inField(holder, "key", parent) || kindOf(holder) === "expression_case")) return true;
  return /^(pair|as_expression|switch_case)$/.test(kindOf(parent)) || /^switch/.test(kindOf(holder));
}

/** Whether `&&` or `||` yields a truth value here, and not a default such as `name || "anonymous"`. */
function isBoolean(operation: SgNode): boolean {
  const holder = operation.ancestors().find((up) => !/^(parenthesized|binary)_expression$/.test(kindOf(up)));
  if (/^(if|while)_statement$/.test(kindOf(holder))) return true;
  const truths = partsOf(operation).map((part) => COMPARISON.test(operatorOf(part)) || operatorOf(part) === "!");
  return kindOf(holder) === "return_statement" ? truths.includes(true) : truths.at(-1) === true;
}

/** Whether TypeScript learns a type from this condition that later code may rely on. */
function narrows(condition: SgNode, language: Language): boolean {
  const scope = condition.ancestors().find((up) => language.functions.test(kindOf(up))) ?? condition.getRoot().root();
  const names = descendants(scope, /^(identifier|shorthand_property_identifier|this)$/);
  return testedIn(condition).some((tested) => {
    const later = names.filter((name) => name.range().start.index >= tested.range().end.index);
    return descendants(tested, /^(identifier|this)$/).some((name) => later.some((use) => use.text() === name.text()));
  });
}

/** The operands whose type a condition tests. Comparing sizes tests none. */
function testedIn(condition: SgNode): SgNode[] {
  const operator = operatorOf(condition);
  const parts = partsOf(condition);
  if (kindOf(condition) === "parenthesized_expression" || /^(!|&&|\|\|)$/.test(operator))
    return parts.flatMap(testedIn);
  if (/^[<>]=?$/.test(operator)) return [];
  return COMPARISON.test(operator) && parts.some((part) => NUMBER.test(kindOf(part))) ? [] : [condition];
}
