import type { Delta } from "./delta.ts";
import { fault, quoted, type SpecFault } from "./faults.ts";
import { parseMainSpec } from "./main-spec.ts";
import { folded, textOf } from "./markdown.ts";
import type { Replacement } from "./merge.ts";
import { parseRequirement, type Requirement } from "./requirement.ts";

/** The text that one delta's entries were written against, by the main spec's name for each requirement. */
export type Bases = Record<string, string>;

/** What a requirement was when a delta's entry was written, and how that is known. */
export interface Evidence {
  /** Undefined where it is known only that the requirement has changed since. */
  text?: string;
  since: string;
  /** Not enough to refuse on. */
  weak?: boolean;
}

/** The present text of each requirement that the delta modifies or removes. */
export function basesOf({ modified, removed, renamed }: Delta, main = ""): Bases {
  const oldName = (name: string): string => renamed.reduceRight((now, { from, to }) => (now === to ? from : now), name);
  const names = new Set([...modified, ...removed].flatMap(({ name }) => [name, oldName(name)]));
  const { requirements } = parseMainSpec({ file: "", text: main });
  return Object.fromEntries(requirements.filter(({ name }) => names.has(name)).map(({ name, text }) => [name, text]));
}

function partsOf(requirement?: Requirement): Map<string, string> {
  const parts = new Map([["the statement", textOf(requirement?.statement ?? [])]]);
  for (const { name, lines } of requirement?.scenarios ?? []) {
    const part = `the scenario "${name}"`;
    parts.set(part, `${parts.get(part) ?? ""}\n${textOf(lines.slice(1))}`);
  }
  return parts;
}

const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])[\p{L}\p{N}])+|[^\s.,;:*`_。，-]/gu) ?? [];

/** The words that went in or out between `base` and `current`, and that `wanted` would put back as they were. */
function undoneWords(base: string, current: string, wanted: string): string[] {
  const texts = [base, current, wanted].map(wordsOf) as [string[], string[], string[]];
  const undone = [...new Set([...texts[1], ...texts[0]])].filter((word) => {
    const [was, is, willBe] = texts.map((words) => words.filter((one) => one === word).length) as [
      number,
      number,
      number,
    ];
    return is > was ? willBe <= was : is < was && willBe >= was;
  });
  const [was, is, willBe] = texts.map((words) => words.join(" "));
  return undone.length || was === is || willBe !== was ? undone : [folded(current)];
}

/** A fault if this replacement would undo what happened to the requirement after the delta was written. */
export function reversion({ entry, before, after }: Replacement, { text, since }: Evidence): SpecFault[] {
  const base = partsOf(text === undefined ? undefined : parseRequirement(text, before));
  const [current, wanted] = [partsOf(before), partsOf(after)];
  const undone = [...new Set([...current.keys(), ...base.keys()])].flatMap((part) => {
    const words = undoneWords(base.get(part) ?? "", current.get(part) ?? "", wanted.get(part) ?? "");
    return words.length ? `${part} (${quoted(words)})` : [];
  });
  if (!undone.length) return [];
  const read = `Read ${before.file}:${before.line}`;
  const cure = after ? `${read} and bring that into this block, or` : `${read} and, if it should still go,`;
  return [
    fault(
      entry,
      `"${entry.name}" has changed since ${since}, and this would undo that in ${undone.join(" and ")}`,
      `${cure} archive with --overwrite.`,
    ),
  ];
}
