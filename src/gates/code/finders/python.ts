import type { SgNode } from "@ast-grep/napi";
import { descendants, kindOf, partsOf } from "../tree.ts";
import { type FoundTest, haltsBefore, type Table, tableAt } from "./found-test.ts";

export function pythonTests(root: SgNode): FoundTest[] {
  return descendants(root, /^function_definition$/)
    .filter((node) => nameOf(node).startsWith("test") && !node.ancestors().some((up) => up.is("function_definition")))
    .filter((node) => !decoratorsOf(node).some((decorator) => /^@[\w.]*\bfixture\b/.test(decorator.text())))
    .map((node) => {
      const scopes = [node, ...node.ancestors()];
      const marks = scopes.flatMap((scope) => [...decoratorsOf(scope), ...marksIn(scope)]);
      return {
        title: nameOf(node),
        node,
        modifiers: [...marks, ...scopes.flatMap(conditionsOf), ...scopes.flatMap(haltsBefore)],
        body: partsOf(node.field("body")).filter((statement) => !isDocstring(statement)),
        tables: marks.flatMap(parametrizeTables),
      };
    });
}

const nameOf = (node: SgNode): string => node.field("name")?.text() ?? "";

const isDocstring = (statement: SgNode): boolean =>
  kindOf(statement) === "expression_statement" && partsOf(statement).every((part) => part.is("string"));

const decoratorsOf = (node: SgNode): SgNode[] =>
  kindOf(node.parent()) === "decorated_definition" ? partsOf(node.parent()).filter((part) => part.is("decorator")) : [];

/** The statements by which a module or a class marks all its tests. */
const marksIn = (scope: SgNode): SgNode[] =>
  /^(module|block)$/.test(kindOf(scope))
    ? partsOf(scope).filter((statement) => /^(pytestmark|__test__)\b/.test(statement.text()))
    : [];

function conditionsOf(scope: SgNode): (SgNode | string)[] {
  const kind = kindOf(scope);
  if (kind === "function_definition") return scope.text().startsWith("async") ? ["async"] : [];
  if (kind === "class_definition") {
    const collected = nameOf(scope).startsWith("Test") || /Test/.test(scope.field("superclasses")?.text() ?? "");
    return collected ? [] : ["uncollected class"];
  }
  return /_(statement|clause)$/.test(kind) ? [kind, scope.field("condition") ?? ""] : [];
}

function parametrizeTables(mark: SgNode): Table[] {
  return descendants(mark, /^call$/)
    .filter((call) => /\bparametrize$/.test(call.field("function")?.text() ?? ""))
    .flatMap((call) => partsOf(call.field("arguments")).slice(1))
    .flatMap((argument) => {
      if (kindOf(argument) !== "keyword_argument") return tableAt(argument);
      // The ids are titles, and grow with the table.
      if (nameOf(argument) === "ids") return [{ node: argument, rows: [] }];
      return nameOf(argument) === "argvalues" ? tableAt(argument.field("value")) : [];
    });
}
