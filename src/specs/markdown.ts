import { fault, type Place, type SpecFault } from "./faults.ts";

/** A text, and the name by which a user finds it. */
export interface Source {
  file: string;
  text: string;
}

export interface Line extends Place {
  text: string;
  fenced: boolean;
  /** Where the line is part of an HTML comment of several lines: that comment's first line, and what lies outside it. */
  comment?: { start: number; outside: string };
  /** The text as far as it can be structure: nothing in a fence or a comment. */
  live: string;
}

/** The lines under a `## ` heading. The first section of a text is what comes before any, and has no heading. */
export interface Section {
  heading?: Line;
  title: string;
  lines: Line[];
}

const FENCE = /^\s*(`{3,}|~{3,})(.*)$/;

/** Where a comment opens that this line leaves open, or -1. */
function openComment(text: string): number {
  if (!text.includes("<!--")) return -1;
  const prose = text.replace(/(`+)[^`]*\1/g, (code) => " ".repeat(code.length));
  return prose.indexOf("<!--", prose.lastIndexOf("-->") + 1);
}

/** Splits a text into lines. A fence or comment that is never closed hides all that follows, so it is a fault. */
export function scan({ file, text: whole }: Source): { lines: Line[]; faults: SpecFault[] } {
  const texts = whole.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  let fence: { mark: string; line: number } | undefined;
  let start: number | undefined;
  /** A comment that only a later comment's end closes. */
  let overrun: number | undefined;
  const closesALine = (from: number): boolean =>
    /^(?!.*<!--).*-->\s*$/.test(texts.find((text, i) => i >= from && /<!--|-->/.test(text)) ?? "");

  const lines = texts.map((text, index): Line => {
    const line = index + 1;
    if (start !== undefined) {
      const end = text.indexOf("-->");
      const comment = { start, outside: end < 0 ? "" : text.slice(end + 3) };
      if (/^\s*<!--/.test(text)) overrun ??= start;
      if (end >= 0) start = undefined;
      return { file, line, text, fenced: false, comment, live: "" };
    }
    const [, mark, rest] = FENCE.exec(text) ?? [];
    if (fence || mark) {
      if (!fence) fence = { mark: mark as string, line };
      else if (mark?.startsWith(fence.mark) && !rest?.trim()) fence = undefined;
      return { file, line, text, fenced: true, live: "" };
    }
    const opens = openComment(text);
    const outside = text.slice(0, opens);
    // In the middle of a sentence, "<!--" may be only a word.
    if (opens < 0 || (outside.trim() && !closesALine(line))) return { file, line, text, fenced: false, live: text };
    start = line;
    return { file, line, text, fenced: false, comment: { start, outside }, live: outside };
  });

  const unclosed = (line: number, what: string, end: string): SpecFault[] => [
    fault({ file, line }, `this ${what} is never closed, so it hides all that follows`, `Close it with ${end}.`),
  ];
  if (fence) return { lines, faults: unclosed(fence.line, "code fence", `a line of ${fence.mark}`) };
  const open = overrun ?? start;
  return { lines, faults: open ? unclosed(open, "comment", "-->") : [] };
}

/** Cuts lines into runs, with a new one at each line that `starts`. The first run is what precedes them all. */
export function splitAt(lines: readonly Line[], starts: (line: Line) => boolean): [Line[], ...[Line, ...Line[]][]] {
  const runs: Line[][] = [[]];
  for (const line of lines) {
    if (starts(line)) runs.push([]);
    runs.at(-1)?.push(line);
  }
  return runs as ReturnType<typeof splitAt>;
}

export const titleOf = (heading: string): string => heading.replace(/^#+/, "").trim().replace(/\s#+$/, "").trim();

export function sectionsOf(lines: readonly Line[]): Section[] {
  const [top, ...rest] = splitAt(lines, ({ live }) => /^##\s/.test(live));
  return [
    { title: "", lines: top },
    ...rest.map(([heading, ...body]) => ({ heading, title: titleOf(heading.live), lines: body })),
  ];
}

export const textOf = (lines: readonly Line[]): string =>
  lines
    .map(({ text }) => text)
    .join("\n")
    .trimEnd();

/** What a reader sees of these lines: no comments, and no space around. */
export const proseOf = (lines: readonly Line[]): string =>
  textOf(lines)
    .replace(/<!--[\s\S]*?-->/g, "")
    .trim();

/** Equal for names and texts that differ only in case or spacing. */
export const folded = (text: string): string => text.normalize().toLowerCase().replace(/\s+/g, " ").trim();
