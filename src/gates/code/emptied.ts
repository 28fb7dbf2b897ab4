import type { SgNode } from "@ast-grep/napi";
import { type Language, readCode } from "./languages.ts";
import { descendants, kindOf, partsOf, withReplaced } from "./tree.ts";

export interface Emptied {
  text: string;
  /** The names of what emptying leaves as it is, such as constants and fields. */
  data: string[];
}

const IMPORT = /^(import_\w+|package_clause)$/;
const CLASS = /^class(_declaration|_definition)?$/;

/** The zero value of each of a Go function's results. */
function zeroValues(result: SgNode | null): string {
  if (!result) return "";
  if (kindOf(result) !== "parameter_list") return `*new(${result.text()})`;
  const results = partsOf(result);
  return results.some((one) => one.field("name")) ? "" : results.map(zeroValues).join(", ");
}

/** For each language, a body that does nothing. Where there is a compiler the old body stays, to keep imports in use. */
const EMPTY: Partial<Record<Language["family"], (body: SgNode, fn: SgNode) => string>> = {
  javascript: () => "{}",
  python: () => "None",
  go: (body, fn) => `{ return ${zeroValues(fn.field("result"))}; ${body.text().slice(1)}`,
};

const nameOf = (node: SgNode): string | undefined => {
  const holder = node.parent();
  const name = node.field("name") ?? holder?.field("name") ?? holder?.field("key") ?? holder?.field("left");
  return name?.text().split(".").at(-1);
};

/** The file with each function that `older` lacks made to do nothing, or undefined if it has none that we can empty. */
export function emptied(path: string, text: string, older: string): Emptied | undefined {
  const code = readCode(path, text);
  const empty = code && EMPTY[code.language.family];
  if (!code || !empty) return undefined;
  const { root, language } = code;
  const isInside = (node: SgNode, kinds: RegExp): boolean => node.ancestors().some((up) => kinds.test(kindOf(up)));
  const outermost = descendants(root, language.functions).filter((node) => !isInside(node, language.functions));
  const edits = outermost.flatMap((fn): [SgNode, string][] => {
    const body = fn.field("body");
    return body && !older.includes(fn.text()) ? [[body, empty(body, fn)]] : [];
  });
  if (!edits.length) return undefined;

  const classes = outermost.flatMap((fn) => fn.ancestors().filter((up) => CLASS.test(kindOf(up))));
  const callable = new Set([...outermost, ...classes].map(nameOf));
  const data = descendants(root, /identifier$/)
    .filter((node) => !isInside(node, language.functions) && !isInside(node, IMPORT))
    .map((node) => node.text())
    .filter((name) => !callable.has(name) && !/^(module|exports|require)$/.test(name));
  return { text: withReplaced(text, edits), data };
}
