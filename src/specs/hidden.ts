import { fault, type SpecFault } from "./faults.ts";
import { type Line, splitAt } from "./markdown.ts";
import { REQUIREMENT, type Requirement } from "./requirement.ts";

/** A requirement's heading inside a code fence. */
interface Fenced {
  opening: Line;
  heading: Line;
  /** Whether another fence seems to start after it, whose end is then taken for this one's. */
  reopened: boolean;
  /** Whether the fence looks like an example of a spec. */
  example: boolean;
}

function fencedHeadings({ lines }: Requirement): Fenced[] {
  const openings = new Set(lines.filter(({ fenced }, i) => fenced && !lines[i - 1]?.fenced));
  const [, ...fences] = splitAt(lines, (line) => openings.has(line));
  return fences.flatMap(([opening, ...rest]) => {
    const mark = /[`~]+/.exec(opening.text)?.[0] ?? "";
    const inside = rest.filter(({ fenced }) => fenced).slice(0, -1);
    const at = inside.findIndex(({ text }) => REQUIREMENT.test(text));
    const heading = inside[at];
    if (!heading) return [];
    const reopened = inside.slice(at).some(({ text }) => text.trimStart().startsWith(mark));
    const example = /\b(md|markdown)\b/i.test(opening.text) || /^#{1,3}\s/.test(inside[0]?.text ?? "");
    return { opening, heading, reopened, example };
  });
}

const leftOpen = ({ opening, heading }: Fenced): SpecFault =>
  fault(
    opening,
    `this code fence seems to be left open, and hides "${heading.text}"`,
    'Close it. If all that is one example, open it with "````markdown" and close it with "````".',
  );

/** The fences in a delta's block that swallow the blocks after it. */
export const openFences = (block: Requirement): SpecFault[] =>
  fencedHeadings(block)
    .filter(({ reopened }) => reopened)
    .map(leftOpen);

/** The requirements that a fence or a comment hides in `before`, and that would go or be changed with it. */
export function hiddenLosses(before: Requirement, after?: Requirement): SpecFault[] {
  const lost = ({ text }: Line): boolean => !after?.text.includes(text);
  const fenced = fencedHeadings(before).filter(
    ({ heading, reopened, example }) => reopened || (!example && lost(heading)),
  );
  const commented = before.lines.filter((line) => line.comment && REQUIREMENT.test(line.text) && lost(line));
  return [
    ...fenced.map(leftOpen),
    ...commented.map((line) =>
      fault(
        line,
        `"${line.text}" is in a comment, and would be lost with "${before.name}"`,
        "Close, move or delete that comment first.",
      ),
    ),
  ];
}
