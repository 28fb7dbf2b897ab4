import { fault, type Place, type SpecFault } from "./faults.ts";
import { type Line, type Source, scan, splitAt, textOf, titleOf } from "./markdown.ts";

export interface Scenario {
  name: string;
  /** From its heading on. */
  lines: Line[];
}

/** A `### Requirement:` block, placed at its heading. Its parts, in order, are all its lines. */
export interface Requirement extends Place {
  name: string;
  text: string;
  lines: Line[];
  statement: Line[];
  scenarios: Scenario[];
  /** What follows the steps of the last scenario. */
  notes: Line[];
}

export const REQUIREMENT = /^###\s*Requirement:\s*(\S.*)$/i;
const SCENARIO = /^####\s/;
const STEP = /^(\s|[-*+]\s|\d+[.)]\s|\||[*_]*(GIVEN|WHEN|THEN|AND|BUT|IF|Given|When|Then|And|But)\b)/;

export function nameIn(heading: string): string | undefined {
  const name = REQUIREMENT.exec(heading)?.[1];
  return name && titleOf(` ${name}`);
}

/** Where the notes begin among a scenario's lines: at the first paragraph after its body that is not a step. */
function startOfNotes(lines: readonly Line[]): number {
  const body = lines.findIndex(({ text }, i) => i > 0 && text.trim());
  const lastStep = lines.findLastIndex(({ live }) => /^\s*([-*+]\s+)?[*_]*(GIVEN|WHEN|THEN|AND)\b/.test(live));
  if (body < 0) return lines.length;
  const start = lines.findIndex(
    ({ text, fenced }, i) =>
      i > Math.max(body, lastStep) &&
      !fenced &&
      text.trim() &&
      !STEP.test(text) &&
      (!lines[i - 1]?.text.trim() || /^(>|#|<!--|[*_]*note\b)/i.test(text)),
  );
  return start < 0 ? lines.length : start;
}

function requirementOf(lines: [Line, ...Line[]]): Requirement {
  const [{ file, line, live }, ...body] = lines;
  const [statement, ...runs] = splitAt(body, ({ live }) => SCENARIO.test(live));
  const last = runs.at(-1);
  const notes = last?.splice(startOfNotes(last)) ?? [];
  const scenarios = runs.map((run) => ({ name: titleOf(run[0].live).replace(/^Scenario:\s*/i, ""), lines: run }));
  return { file, line, name: nameIn(live) ?? "", text: textOf(lines), lines, statement, scenarios, notes };
}

/** The requirements among a section's lines, and what comes before the first. */
export function requirementsIn(lines: readonly Line[]): { preamble: Line[]; requirements: Requirement[] } {
  const [preamble, ...blocks] = splitAt(lines, ({ live }) => REQUIREMENT.test(live));
  return { preamble, requirements: blocks.map(requirementOf) };
}

/** A block that was put together in code, placed where its author would look for it. */
export const parseRequirement = (text: Source["text"], { file, line }: Place): Requirement => ({
  ...requirementOf(scan({ file, text }).lines as [Line, ...Line[]]),
  line,
});

/** The statement as OpenSpec reads it: up to the first heading, and without `**Label**:` lines unless it has only those. */
export function statementOf({ statement }: Requirement): string {
  const [own] = splitAt(statement, ({ live }) => /^#+\s/.test(live));
  const lines = own.map(({ live }) => live.trim()).filter(Boolean);
  const plain = lines.filter((text) => !/^\*\*[^*]+\*\*:/.test(text));
  return (plain.length ? plain : lines).join("\n");
}

/** What keeps a requirement out of a main spec. */
export function requirementFaults(requirement: Requirement): SpecFault[] {
  const { name, lines } = requirement;
  const faults: SpecFault[] = [];
  if (!statementOf(requirement))
    faults.push(
      fault(requirement, `"${name}" has no statement`, "Under its heading, say what the system SHALL or MUST do."),
    );
  // OpenSpec takes every heading of this level in a main spec for a requirement.
  const [own, ...others] = splitAt(lines.slice(1), ({ live }) => /^###\s/.test(live));
  const hasScenario = (run: readonly Line[]): boolean =>
    splitAt(run, ({ live }) => SCENARIO.test(live)).some((part, i) => i > 0 && textOf(part.slice(1)));
  if (!hasScenario(own))
    faults.push(
      fault(
        requirement,
        `"${name}" has no scenario`,
        'Add "#### Scenario: <name>", with WHEN and THEN steps under it.',
      ),
    );
  for (const [heading] of others.filter((run) => !hasScenario(run)))
    faults.push(
      fault(
        requirement,
        `"${heading.live}", under "${name}", is neither a requirement nor a scenario`,
        'Make it bold text, or write "### Requirement: <name>" and give it a scenario.',
      ),
    );
  return faults;
}
