import { basename } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import { type Language, readCode } from "./languages.ts";
import { descendants, inField, kindOf, partsOf } from "./tree.ts";

const NAME = /identifier(_pattern)?$|^string_(fragment|content)$/;

/** What may stand between a name and the construct that defines it, as `kind` (any child) or `kind.field`. */
const BINDERS = `string type object_pattern array_pattern rest_pattern pair_pattern.value assignment_pattern.left
  object_assignment_pattern.left pattern_list tuple_pattern list_pattern expression_list attribute.attribute
  member_expression.property subscript_expression.index dotted_name aliased_import.alias scoped_identifier.name
  use_list scoped_use_list.list use_as_clause.alias`.split(/\s+/);

/** Whether the code (not a comment, not only an import or a call) defines or exports this identifier. */
export function defines(path: string, text: string, name: string): boolean | undefined {
  const code = readCode(path, text);
  if (!code) return undefined;
  return descendants(code.root, NAME).some((node) => node.text() === name && isDefinition(node, code.language, path));
}

/** Whether the file holds a function with a body (false for only types and constants, or an unknown language). */
export function hasFunctions(path: string, text: string): boolean {
  const code = readCode(path, text);
  return code !== undefined && descendants(code.root, code.language.functions).some((node) => node.field("body"));
}

function isAt(places: string[], parent: SgNode, child: SgNode): boolean {
  return places.some((place) => {
    const [kind, field] = place.split(".");
    return kind === kindOf(parent) && (field === undefined || inField(parent, field, child));
  });
}

function isDefinition(node: SgNode, language: Language, path: string): boolean {
  const parent = node.parent();
  if (!parent) return false;
  if (isAt(BINDERS, parent, node)) return isDefinition(parent, language, path);
  if (isAt(language.definitions, parent, node)) return !isRequire(parent);
  switch (kindOf(parent)) {
    case "assignment_expression":
      return language.family === "javascript" && kindOf(node) !== "identifier" && inField(parent, "left", node);
    case "export_specifier":
      return parent.field("alias") === null;
    case "required_parameter":
    case "optional_parameter":
      return inField(parent, "pattern", node) && /^(public|protected|private|readonly)\s/.test(parent.text());
    case "arguments":
      return /^Object\.defineProperty\(/.test(parent.parent()?.text() ?? "") && partsOf(parent)[1]?.id() === node.id();
    case "import_from_statement":
      return basename(path) === "__init__.py" && inField(parent, "name", node);
    case "list":
    case "tuple":
      return parent.parent()?.field("left")?.text() === "__all__";
    case "use_declaration":
      return parent.text().startsWith("pub");
    default:
      return false;
  }
}

const isRequire = (declarator: SgNode): boolean =>
  kindOf(declarator) === "variable_declarator" &&
  kindOf(declarator.parent()?.parent()) !== "export_statement" &&
  /^(require|await import)\([^()]*\)[\w.]*$/.test(declarator.field("value")?.text() ?? "");
