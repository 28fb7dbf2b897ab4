import { fault, type Place, type SpecFault } from "./faults.ts";
import { type Line, titleOf } from "./markdown.ts";
import { nameIn } from "./requirement.ts";

export interface Rename extends Place {
  from: string;
  to: string;
}

const END = /^\s*(?:[-*+]\s*|\d+[.)]\s+)?[*_]*(FROM|TO)[*_]*\s*:(?:\*\*|__)?\s*(\S.*)$/i;
const AS_OPENSPEC_READS = /^\s*([-*+]\s*)?(FROM|TO):\s*(`###\s*Requirement:[^`]+`|###\s*Requirement:[^`]+)\s*$/;
const ENTRY = /^\s*([-*+]\s|\d+[.)]\s|#|\|)|→|->|=>/;
const REMARK = /^\W*(none|n\/a|reason|migration|note)\b/i;
const CURE = 'Write "- FROM: `### Requirement: <old>`" and, on the next line, "- TO: `### Requirement: <new>`".';

export const isRenameLine = ({ live }: Line): boolean => END.test(live);

/** A name without the quotes and heading marks that people put round it. */
export function bareName(text: string): string {
  const inner = text.trim().replace(/^(`|"|\*\*)(.*)\1$/, "$2");
  return titleOf(` ${inner.replace(/^(#+\s*)?Requirement:/i, "")}`);
}

/** Reads a RENAMED section. Nothing that looks like an entry is passed over in silence. */
export function parseRenames(lines: readonly Line[]): { renames: Rename[]; faults: SpecFault[]; foreign: SpecFault[] } {
  const [renames, faults, foreign]: [Rename[], SpecFault[], SpecFault[]] = [[], [], []];
  const unpaired = (place: Place): number =>
    faults.push(fault(place, "this line has no FROM or TO to pair with", CURE));
  let from: (Place & { from: string }) | undefined;
  for (const line of lines) {
    const [, end, name = ""] = END.exec(line.live) ?? [];
    if (!end) continue;
    if (!AS_OPENSPEC_READS.test(line.live)) foreign.push(fault(line, "OpenSpec skips a rename written this way", CURE));
    if (end.toUpperCase() === "FROM") {
      if (from) unpaired(from);
      from = { file: line.file, line: line.line, from: bareName(name) };
    } else {
      if (from) renames.push({ ...from, to: bareName(name) });
      else unpaired(line);
      from = undefined;
    }
  }
  if (from) unpaired(from);

  const names = renames.flatMap(({ from, to }) => [from, to]);
  for (const line of lines) {
    const { live } = line;
    const explained = isRenameLine(line) || REMARK.test(live) || /^\s*<!--/.test(live);
    const meant = ENTRY.test(live) || (!renames.length && /\brename/i.test(live) && !/\bno\b/i.test(live));
    if (meant && !explained && !names.includes(nameIn(live) ?? ""))
      faults.push(fault(line, "this can't be read as a rename", CURE));
  }
  return { renames, faults, foreign };
}
