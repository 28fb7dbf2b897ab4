import type { SgNode } from "@ast-grep/napi";
import { stringContent } from "../tokens.ts";
import { descendants, kindOf, partsOf } from "../tree.ts";
import { type FoundTest, haltsBefore, type Table, tableAt } from "./found-test.ts";

const FORMS = "skip|only|todo|each|for|concurrent|sequential|serial|failing|fails?|expectFailure|fixme|skipIf|runIf|if";
const TEST = new RegExp(`^(test|it|xtest|xit|fit)(\\.(${FORMS}))*$`);
const SUITE = /^(test\.)?([xf]?describe|suite|context)\b/;
const PLAIN = /^(test|it|describe|suite|context)$/;
const FUNCTION = /^(arrow_function|function_expression)$/;
const STRING = /^(string|template_string)$/;

type Setting = Pick<FoundTest, "modifiers" | "tables">;

export function javascriptTests(root: SgNode): FoundTest[] {
  return descendants(root, /^call_expression$/)
    .filter((call) => isTest(call) && !call.ancestors().some(isTest))
    .map((call) => {
      const settings = [callSetting(call), ...surroundings(call)];
      const body = callbackOf(call)?.field("body");
      return {
        title: titleOf(argumentsOf(call)[0]),
        node: call,
        modifiers: settings.flatMap((setting) => setting.modifiers),
        tables: settings.flatMap((setting) => setting.tables),
        body: body && kindOf(body) !== "statement_block" ? [body] : partsOf(body),
      };
    });
}

const argumentsOf = (call: SgNode): SgNode[] => partsOf(call.field("arguments"));

const callbackOf = (call: SgNode): SgNode | undefined => argumentsOf(call).find((node) => FUNCTION.test(kindOf(node)));

/** The links of a callee: `test.skip.each(rows)` is `test`, `skip`, `each` and `(rows)`. */
function chainOf(node: SgNode | null): SgNode[] {
  if (!node) return [];
  const head = node.field("object") ?? node.field("function");
  const link = node.field("property") ?? node.field("arguments");
  return head && link ? [...chainOf(head), link] : [node];
}

const calleeName = (call: SgNode): string =>
  chainOf(call.field("function"))
    .filter((link) => !/^(arguments|template_string)$/.test(kindOf(link)))
    .map((link) => (link.isLeaf() ? link.text() : "?"))
    .join(".");

function isTest(node: SgNode): boolean {
  if (kindOf(node) !== "call_expression" || !TEST.test(calleeName(node))) return false;
  if (/^(call|member)_expression$/.test(kindOf(node.parent()))) return false;
  const args = argumentsOf(node);
  return args.length > 1 || STRING.test(kindOf(args[0])) || callbackOf(node) !== undefined;
}

/** The modifiers, options and tables of a test, of a suite, or of another call that holds tests, such as forEach. */
function callSetting(call: SgNode): Setting {
  const chain = chainOf(call.field("function"));
  const titled = isTest(call) || SUITE.test(calleeName(call));
  const callback = callbackOf(call);
  const options = argumentsOf(call)
    .slice(titled ? 1 : 0)
    .filter((node) => node.id() !== callback?.id());
  return {
    modifiers: [...chain.filter((link) => !PLAIN.test(link.text())), ...options],
    tables: chain.flatMap((link, index) => {
      if (chain[index + 1]?.text() === "forEach") return tableAt(link);
      if (!/^(each|for)$/.test(chain[index - 1]?.text() ?? "")) return [];
      return kindOf(link) === "template_string" ? [templateTable(link)] : tableAt(partsOf(link)[0]);
    }),
  };
}

function templateTable(node: SgNode): Table {
  const lines = stringContent(node).split("\n");
  return { node, rows: lines.map((line) => line.trim().replace(/\s*\|\s*/g, "|")).filter(Boolean) };
}

/** What each construct around a test adds to it. A plain `describe` adds nothing, so tests may be regrouped. */
function surroundings(node: SgNode): Setting[] {
  const parent = node.parent();
  if (!parent) return [];
  return [{ modifiers: haltsBefore(node), tables: [] }, enclosingSetting(parent, node), ...surroundings(parent)];
}

function enclosingSetting(parent: SgNode, child: SgNode): Setting {
  const kind = kindOf(parent);
  if (kind === "call_expression") return callSetting(parent);
  if (/^(program|statement_block|expression_statement|await_expression|arguments)$/.test(kind) || FUNCTION.test(kind)) {
    return { modifiers: [], tables: [] };
  }
  const head = partsOf(parent).filter((part) => part.range().end.index <= child.range().start.index);
  const modifiers = head.filter((part) => kindOf(part) !== "statement_block");
  return { modifiers: [kind, ...modifiers], tables: kind === "for_in_statement" ? tableAt(parent.field("right")) : [] };
}

function titleOf(node: SgNode | undefined): string {
  if (!node) return "";
  if (FUNCTION.test(kindOf(node))) return node.field("name")?.text() ?? "<anonymous>";
  const parts = partsOf(node);
  if (!STRING.test(kindOf(node)) || parts.some((part) => part.is("template_substitution"))) return node.text();
  return parts.map((part) => (kindOf(part) === "escape_sequence" ? unescaped(part.text()) : part.text())).join("");
}

function unescaped(sequence: string): string {
  const code = Number.parseInt(/^\\[xu]\{?(\w+)/.exec(sequence)?.[1] ?? "", 16);
  if (code <= 0x10ffff) return String.fromCodePoint(code);
  const letter = sequence.slice(1);
  return { n: "\n", r: "\r", t: "\t" }[letter] ?? letter.replace(/^\r?\n/, "");
}
