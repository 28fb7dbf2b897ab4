import { createRequire } from "node:module";
import { extname } from "node:path";
import type { SgNode } from "@ast-grep/napi";

// The parsers are loaded when they are needed, since most commands read no code.
const require = createRequire(import.meta.url);
let registered = false;

function parse({ family, grammar }: Language, text: string): SgNode {
  const parser: typeof import("@ast-grep/napi") = require("@ast-grep/napi");
  if (family !== "javascript" && !registered) {
    parser.registerDynamicLanguage({
      go: require("@ast-grep/lang-go"),
      python: require("@ast-grep/lang-python"),
      rust: require("@ast-grep/lang-rust"),
    });
    registered = true;
  }
  return parser.parse(grammar, text).root();
}

export interface Language {
  family: "javascript" | "python" | "go" | "rust";
  grammar: string;
  /** Whether a compiler checks types, so that a mutant has to respect them. */
  typed: boolean;
  /** The kinds of node that are functions. */
  functions: RegExp;
  /** The places where a name is defined, as `kind` (any child) or `kind.field`. */
  definitions: string[];
}

const named = (kinds: string): string[] => kinds.split(/\s+/).map((kind) => `${kind}.name`);

const javascript: Language = {
  family: "javascript",
  grammar: "JavaScript",
  typed: false,
  functions: /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/,
  definitions: [
    ...named(`function_declaration generator_function_declaration function_expression function_signature class
      class_declaration abstract_class_declaration variable_declarator method_definition method_signature
      abstract_method_signature public_field_definition property_signature interface_declaration
      type_alias_declaration enum_declaration enum_assignment internal_module`),
    "field_definition.property",
    "pair.key",
    "object",
    "enum_body",
    "namespace_export",
    "export_specifier.alias",
    "export_statement.value",
  ],
};
const typescript: Language = { ...javascript, grammar: "TypeScript", typed: true };

const byExtension: Record<string, Language> = {
  ".js": javascript,
  ".jsx": javascript,
  ".mjs": javascript,
  ".cjs": javascript,
  ".ts": typescript,
  ".mts": typescript,
  ".cts": typescript,
  ".tsx": { ...typescript, grammar: "Tsx" },
  ".py": {
    family: "python",
    grammar: "python",
    typed: false,
    functions: /^(function_definition|lambda)$/,
    definitions: [
      ...named("function_definition class_definition"),
      "assignment.left",
      "type_alias_statement.left",
      "pair.key",
    ],
  },
  ".go": {
    family: "go",
    grammar: "go",
    typed: true,
    functions: /^(function_declaration|method_declaration|func_literal)$/,
    definitions: [
      ...named(`function_declaration method_declaration method_elem type_spec type_alias const_spec var_spec
        field_declaration`),
      "short_var_declaration.left",
    ],
  },
  ".rs": {
    family: "rust",
    grammar: "rust",
    typed: true,
    functions: /^(function_item|closure_expression)$/,
    definitions: [
      ...named(`function_item function_signature_item struct_item enum_item enum_variant union_item trait_item
        type_item associated_type const_item static_item mod_item macro_definition field_declaration`),
      "let_declaration.pattern",
    ],
  },
};

/** The file's syntax tree, whose positions index `text`, or undefined for a language we can't read. */
export function readCode(path: string, text: string): { language: Language; root: SgNode } | undefined {
  const language = byExtension[extname(path).toLowerCase()];
  return language && { language, root: parse(language, text) };
}
