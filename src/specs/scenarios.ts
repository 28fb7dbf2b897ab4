import { digest } from "../workspace/location.ts";
import { parseDelta } from "./delta.ts";
import { textOf } from "./markdown.ts";
import { statementOf } from "./requirement.ts";
import { distinct } from "./tasks.ts";

export interface Scenario {
  /** Fit for a test's name in any language. Made from names alone, so it outlasts edits and no other change has it. */
  id: string;
  /** Its capability, requirement and own name. */
  title: string;
  /** The title, the requirement's statement and the steps. */
  text: string;
}

/** The scenarios of the requirements that a change adds or modifies. */
export function scenariosOf(change: string, deltas: ReadonlyMap<string, string>): Scenario[] {
  const unique = distinct();
  return [...deltas].flatMap(([capability, text]) => {
    const { added, modified } = parseDelta({ file: capability, text });
    return [...added, ...modified].flatMap((requirement) =>
      requirement.scenarios.map(({ name, lines }) => {
        const title = unique(`${capability} / ${requirement.name} / ${name}`);
        const number = Number.parseInt(digest(change, title).slice(0, 12), 16) % 9_000_000;
        const words = `${title}. ${statementOf(requirement)} ${textOf(lines.slice(1))}`;
        return { id: `S${1_000_000 + number}`, title, text: words.replace(/\s*\n\s*/g, " ").trim() };
      }),
    );
  });
}

/** What changed in a scenario's text, where its sentences and steps still pair up: one number is easy to miss. */
export function differenceOf(old: string, text: string): string {
  const [before = [], after = []] = [old, text].map((one) => one.split(/(?<=\.) | - /).map((part) => part.split(" ")));
  if (before.length !== after.length) return "";
  const changes = before.flatMap((was, i) => {
    const now = [...(after[i] as string[])];
    while (was.length && was[0] === now[0]) for (const words of [was, now]) words.shift();
    while (was.length && was.at(-1) === now.at(-1)) for (const words of [was, now]) words.pop();
    return was.length || now.length ? `with "${now.join(" ")}" in place of "${was.join(" ")}"` : [];
  });
  return [...new Set(changes)].join(", and ");
}
