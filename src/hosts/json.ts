import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import { type Edit, type Format, lineEndOf, SERVER } from "./format.ts";

// The library's own `modify` reformats an entry's neighbours and drops their comments, so only its tree is used.

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

function nodeAt(text: string, path: string[]): Node | undefined {
  const root = parseTree(text, [], LENIENT);
  return root && findNodeAtLocation(root, path);
}

const endOf = (node: Node): number => node.offset + node.length;

const indentOf = (text: string, depth: number): string => (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ").repeat(depth);

const written = (text: string, value: unknown, depth: number): string =>
  JSON.stringify(value, null, indentOf(text, 1)).replaceAll("\n", lineEndOf(text) + indentOf(text, depth));

/** As the first property it brings its own comma, so no line of the user's has to change. */
function insert(text: string, object: Node, key: string, value: unknown, depth: number): Edit {
  const [end, inside] = [lineEndOf(text), text.slice(object.offset + 1, endOf(object) - 1)];
  const remark = /^[ \t]*\/\/.*/.exec(inside)?.[0] ?? "";
  const close = object.children?.length ? "," : /[\r\n]/.test(inside) ? "" : end + indentOf(text, depth - 1);
  const added = `${end}${indentOf(text, depth)}${JSON.stringify(key)}: ${written(text, value, depth)}${close}`;
  return { at: object.offset + 1 + remark.length, removed: "", added };
}

/** The comma that parts a property from its neighbours: the one after it, or else the one before. */
function commaOf(text: string, property: Node): number | undefined {
  const object = property.parent as Node;
  const commas: number[] = [];
  const onSeparator = (_: string, at: number): void => {
    const inChild = object.children?.some((child) => child.offset <= at && at < endOf(child));
    if (!inChild && object.offset < at && at < endOf(object)) commas.push(at);
  };
  visit(text, { onSeparator }, LENIENT);
  return commas.find((at) => at > property.offset) ?? commas.at(-1);
}

/** JSON, with comments and trailing commas. */
export const json: Format = {
  parse(text) {
    const errors: ParseError[] = [];
    const data = parse(text, errors, LENIENT);
    const [first] = errors;
    if (!first) return data === undefined ? {} : data;
    const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    throw new Error(`line ${text.slice(0, first.offset).split(/\r\n?|\n/).length}: ${problem.toLowerCase()}`);
  },

  put(text, table, entry) {
    const [root, servers, old] = [[], [table], [table, SERVER]].map((path) => nodeAt(text, path));
    if (old) return { at: old.offset, removed: text.slice(old.offset, endOf(old)), added: written(text, entry, 2) };
    if (servers) return insert(text, servers, SERVER, entry, 2);
    if (root) return insert(text, root, table, { [SERVER]: entry }, 1);
    const end = lineEndOf(text);
    const added = `${/.$/.test(text) ? end : ""}${written(text, { [table]: { [SERVER]: entry } }, 0)}${end}`;
    return { at: text.length, removed: "", added };
  },

  remove(text, table, whole) {
    const property = nodeAt(text, whole ? [table] : [table, SERVER])?.parent as Node;
    const before = text.slice(0, property.offset);
    // A line comment just before it still needs its line's end, if anything follows on the property's last line.
    const alone = /^,?[ \t]*[\r\n]/.test(text.slice(endOf(property)));
    const [from, to] = [alone ? before.replace(/(\r\n?|\n)[ \t]*$/, "").length : before.length, endOf(property)];
    const comma = commaOf(text, property);
    if (comma === undefined) return { at: from, removed: text.slice(from, to), added: "" };
    return comma < from
      ? { at: comma, removed: text.slice(comma, to), added: text.slice(comma + 1, from) }
      : { at: from, removed: text.slice(from, comma + 1), added: text.slice(to, comma) };
  },
};
