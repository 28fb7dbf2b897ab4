import { fault, type Place, type SpecFault } from "./faults.ts";
import { DELTA_TITLE, repeats, titled } from "./main-spec.ts";
import { folded, type Line, proseOf, type Section, type Source, scan, sectionsOf } from "./markdown.ts";
import { bareName, isRenameLine, parseRenames, type Rename } from "./renames.ts";
import { nameIn, REQUIREMENT, type Requirement, requirementsIn } from "./requirement.ts";

export interface Named extends Place {
  name: string;
}

/** What a change does to one capability. */
export interface Delta extends Source {
  purpose: string;
  added: Requirement[];
  modified: Requirement[];
  removed: Named[];
  renamed: Rename[];
  /** Lines under REMOVED that are no entry, but may have been meant as one. */
  mentioned: Named[];
  /** A whole spec for a new capability, as Agent Teams Lite writes one. Its requirements are in `added`. */
  whole: boolean;
  /** Whether it has Agent Teams Lite's "(Previously: …)". There, MODIFIED lists only the scenarios that change. */
  abridged: boolean;
  faults: SpecFault[];
  warnings: SpecFault[];
  /** What is read here, but refused or misread by OpenSpec. */
  foreign: SpecFault[];
}

const SECTIONS = '"## ADDED Requirements", or MODIFIED, REMOVED or RENAMED';
const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+/;
const MEANT_AS_DELTA = /^\W*(add|new\b|modif|chang|updat|remov|delet|renam)/i;
const MEANT_AS_HEADING = /^\s*(#+\s*\**|\*\*)(Req\w*\s*\**\s*[:：]|(ADDED|MODIFIED|REMOVED|RENAMED)\s+Requirements)/i;

/** Takes out each comment that holds structure: copied into a main spec, OpenSpec would read it as live. */
function withoutCommentedEntries(lines: readonly Line[], foreign: SpecFault[]): Line[] {
  const holdsEntry = ({ text }: Line): boolean => /^#{2,4}\s|###\s*Requirement:|\b(FROM|TO):/i.test(text);
  const starts = new Set(lines.flatMap((line) => (line.comment && holdsEntry(line) ? line.comment.start : [])));
  return lines.map((line) => {
    if (!line.comment || !starts.has(line.comment.start)) return line;
    if (line.line === line.comment.start)
      foreign.push(fault(line, "OpenSpec would apply what this comment holds", "Delete the comment."));
    return { ...line, text: line.comment.outside.trimEnd() };
  });
}

function readRemoved(delta: Delta, lines: readonly Line[]): void {
  for (const { file, line, live } of lines) {
    const entry = live.replace(BULLET, "").trim();
    const name = nameIn(entry.replace(/^`(.*)`$/, "$1"));
    if (name) delta.removed.push({ file, line, name });
    else if (entry && !/^####\s+Scenario/i.test(entry))
      delta.mentioned.push({ file, line, name: bareName(entry.replace(/^#+\s*/, "")) });
    if (name && !REQUIREMENT.test(live) && !/^\s*[-*+]\s/.test(live))
      delta.foreign.push(fault({ file, line }, "OpenSpec skips this entry", `Write "### Requirement: ${name}".`));
  }
}

function readBlocks(delta: Delta, lines: readonly Line[], into: Requirement[]): void {
  const { preamble, requirements } = requirementsIn(lines);
  into.push(...requirements);
  const orphan = preamble.find(({ live }) => /^####\s/.test(live));
  if (orphan)
    delta.faults.push(
      fault(orphan, "this belongs to no requirement, and would be lost", 'Put "### Requirement: <name>" above it.'),
    );
}

function readOther(delta: Delta, { heading, title, lines }: Section): void {
  const entries = lines.filter((line) => REQUIREMENT.test(line.live));
  if (heading && MEANT_AS_DELTA.test(title) && (entries.length || lines.some(isRenameLine)))
    delta.faults.push(fault(heading, `"## ${title}" is not a delta section`, `Write ${SECTIONS}.`));
  else
    for (const line of entries)
      delta.warnings.push(
        fault(
          line,
          `"${nameIn(line.live)}" is outside every delta section, and is skipped`,
          `To apply it, put it under ${SECTIONS}.`,
        ),
      );
}

/** Entries that contradict each other. */
function conflicts({ added, modified, removed, renamed }: Delta): SpecFault[] {
  const froms = renamed.map((rename) => ({ ...rename, name: rename.from }));
  const tos = renamed.map((rename) => ({ ...rename, name: rename.to }));
  const both = (
    some: Named[],
    others: Named[],
    what: string,
    cure: string,
    key = (name: string): string => name,
  ): SpecFault[] => {
    const names = new Set(others.map(({ name }) => key(name)));
    return some
      .filter(({ name }) => names.has(key(name)))
      .map((one) => fault(one, `"${one.name}" is both ${what}`, cure));
  };
  return [
    ...repeats(added, "ADDED"),
    ...repeats(modified, "MODIFIED"),
    ...repeats(removed, "REMOVED"),
    ...repeats(froms, "renamed"),
    ...repeats(tos, "a new name"),
    ...both(added, modified, "ADDED and MODIFIED", "Keep one."),
    ...both(added, removed, "ADDED and REMOVED", "To replace it, put it under MODIFIED alone."),
    ...both(modified, removed, "MODIFIED and REMOVED", "Keep one."),
    ...both(removed, froms, "renamed and REMOVED", "Keep one.", folded),
    ...both(modified, froms, "renamed and MODIFIED", "Under MODIFIED, use its new name."),
    ...both(added, tos, "ADDED and the new name of another", "Give one of them another name."),
  ];
}

export function parseDelta(source: Source): Delta {
  const scanned = scan(source);
  const foreign: SpecFault[] = [];
  const lines = withoutCommentedEntries(scanned.lines, foreign);
  const sections = sectionsOf(lines);
  const plain = sections.some(({ title }) => DELTA_TITLE.test(title)) ? undefined : titled(sections, "requirements");
  const delta: Delta = {
    ...source,
    purpose: proseOf(titled(sections, "purpose")?.lines ?? []),
    added: [],
    modified: [],
    removed: [],
    renamed: [],
    mentioned: [],
    whole: plain !== undefined,
    abridged: lines.some(({ live }) => /\(Previously:/i.test(live)),
    faults: scanned.faults,
    warnings: [],
    foreign,
  };
  if (plain?.heading)
    foreign.push(fault(plain.heading, "OpenSpec refuses a whole spec in a change", 'Write "## ADDED Requirements".'));

  for (const section of sections) {
    const operation = section === plain ? "ADDED" : DELTA_TITLE.exec(section.title)?.[1]?.toUpperCase();
    if (operation === "ADDED") readBlocks(delta, section.lines, delta.added);
    else if (operation === "MODIFIED") readBlocks(delta, section.lines, delta.modified);
    else if (operation === "REMOVED") readRemoved(delta, section.lines);
    else if (operation === "RENAMED") {
      const read = parseRenames(section.lines);
      delta.renamed.push(...read.renames);
      delta.faults.push(...read.faults);
      foreign.push(...read.foreign);
    } else readOther(delta, section);
  }

  const readable = (live: string): boolean =>
    REQUIREMENT.test(live) ||
    (/^##\s/.test(live) &&
      DELTA_TITLE.test(
        live
          .slice(2)
          .trim()
          .replace(/\s+#+$/, ""),
      ));
  for (const line of lines.filter(({ live }) => MEANT_AS_HEADING.test(live) && !readable(live)))
    if (!delta.faults.some((known) => known.line === line.line))
      delta.faults.push(
        fault(
          line,
          `"${line.live.trim()}" is not read as a heading`,
          `At the start of the line, write "### Requirement: <name>", or ${SECTIONS}.`,
        ),
      );

  const { added, modified, removed, renamed, faults } = delta;
  if (!faults.length && ![added, modified, removed, renamed].some(({ length }) => length))
    faults.push(
      fault(
        { ...source, line: 1 },
        "there is no requirement to apply",
        `Put "### Requirement: <name>" blocks under ${SECTIONS}.`,
      ),
    );
  faults.push(...conflicts(delta));
  return delta;
}
