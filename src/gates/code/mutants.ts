import type { SgNode } from "@ast-grep/napi";
import { compiles } from "./compiles.ts";
import { type Fault, faultsIn } from "./faults.ts";
import { isRustTest } from "./finders/rust.ts";
import { type Language, readCode } from "./languages.ts";
import { attributesOf, kindOf, lineOf, partsOf } from "./tree.ts";

export interface Mutant {
  line: number;
  column: number;
  from: string;
  to: string;
  /** The whole mutated file. */
  text: string;
}

/** Types, imports, patterns, and Rust's attributes and macro arguments, which are not parsed as code. */
const NOT_LOGIC =
  /^(type|type_(annotation|arguments|parameters|alias\w*)|\w+_type|enum_\w+|import_\w+|\w*pattern|token_tree|ERROR)$/;

/** Up to `most` small faults on the given 1-based lines, spread over lines and kinds. Always the same ones. */
export function mutants(path: string, text: string, lines: ReadonlySet<number>, most: number): Mutant[] {
  const code = readCode(path, text);
  if (!code) return [];
  const faults = faultsIn(code.root, code.language)
    .filter((fault) => lines.has(lineOf(fault.node)) && isLogic(fault.node, code.language))
    .filter((fault) => !joinsText(fault) && compiles(fault, code.language));
  return spread(faults, most).map(({ node, to }) => {
    const { start, end } = node.range();
    return {
      line: lineOf(node),
      column: start.column + 1,
      from: node.text(),
      to,
      text: text.slice(0, start.index) + to + text.slice(end.index),
    };
  });
}

function isLogic(node: SgNode, language: Language): boolean {
  const ancestors = node.ancestors();
  if (ancestors.some((up) => NOT_LOGIC.test(kindOf(up)))) return false;
  return language.family !== "rust" || !ancestors.some(isRustTestCode);
}

const isRustTestCode = (item: SgNode): boolean =>
  isRustTest(item) || attributesOf(item).some((attribute) => /^cfg\((all\()?\s*test\b/.test(attribute.text()));

const joinsText = ({ kind, node }: Fault): boolean =>
  kind === "arithmetic" && partsOf(node.parent()).some((operand) => kindOf(operand).includes("string"));

/** Takes, again and again, the fault on the least used line, of the least used kind, farthest from those taken. */
function spread(faults: Fault[], most: number): Fault[] {
  const left = faults.map((fault) => ({ fault, line: lineOf(fault.node), sameLine: 0, sameKind: 0, gap: 1e9 }));
  const taken: Fault[] = [];
  while (taken.length < most) {
    left.sort((a, b) => a.sameLine - b.sameLine || a.sameKind - b.sameKind || b.gap - a.gap || a.line - b.line);
    const next = left.shift();
    if (!next) break;
    taken.push(next.fault);
    for (const other of left) {
      if (other.line === next.line) other.sameLine++;
      if (other.fault.kind === next.fault.kind) other.sameKind++;
      other.gap = Math.min(other.gap, Math.abs(other.line - next.line));
    }
  }
  return taken;
}
