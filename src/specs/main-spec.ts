import { fault, type SpecFault } from "./faults.ts";
import { type Line, proseOf, type Section, type Source, scan, sectionsOf, textOf } from "./markdown.ts";
import { nameIn, type Requirement, requirementsIn } from "./requirement.ts";

/** A capability's current behaviour. */
export interface MainSpec {
  before: Section[];
  heading: string;
  preamble: Line[];
  requirements: Requirement[];
  after: Section[];
  newline: string;
  /** What makes it unsafe to merge into. */
  faults: SpecFault[];
}

export const DELTA_TITLE = /^(ADDED|MODIFIED|REMOVED|RENAMED)\s+Requirements$/i;

export const titled = (sections: readonly Section[], name: string): Section | undefined =>
  sections.find(({ title }) => title.toLowerCase() === name);

/** A fault at each entry whose name an earlier one has. */
export function repeats(entries: readonly Pick<Requirement, "name" | "file" | "line">[], where: string): SpecFault[] {
  const first = new Map(entries.toReversed().map((entry) => [entry.name, entry]));
  return entries.flatMap((entry) => {
    const earlier = first.get(entry.name);
    return earlier === entry
      ? []
      : fault(entry, `"${entry.name}" is ${where} twice, first on line ${earlier?.line}`, "Keep one, or rename one.");
  });
}

function misplaced({ heading, title, lines }: Section): SpecFault[] {
  if (heading && DELTA_TITLE.test(title))
    return [
      fault(
        heading,
        `"## ${title}" belongs in a change, not in a main spec`,
        'Move its requirements under "## Requirements".',
      ),
    ];
  return lines.flatMap((line) => {
    const name = nameIn(line.live);
    return name ? fault(line, `"${name}" is outside the "## Requirements" section`, "Move it into that section.") : [];
  });
}

export function parseMainSpec(source: Source): MainSpec {
  const { lines, faults } = scan(source);
  const sections = sectionsOf(lines);
  const own = titled(sections, "requirements");
  const at = own ? sections.indexOf(own) : sections.length;
  const { preamble, requirements } = requirementsIn(own?.lines ?? []);
  const purpose = titled(sections, "purpose");
  if (!faults.length && !proseOf(purpose?.lines ?? []))
    faults.push(
      fault(
        purpose?.heading ?? { file: source.file, line: 1 },
        "the spec has no purpose",
        'Under "## Purpose", say what this capability is for.',
      ),
    );
  const crlf = source.text.split("\r\n").length - 1;
  return {
    before: sections.slice(0, at),
    heading: own?.heading?.text ?? "## Requirements",
    preamble,
    requirements,
    after: sections.slice(at + 1),
    newline: crlf > lines.length - 1 - crlf ? "\r\n" : "\n",
    faults: [
      ...faults,
      ...sections.filter((section) => section !== own).flatMap(misplaced),
      ...repeats(requirements, "in the spec"),
    ],
  };
}

/** The spec's text with these requirements, laid out as OpenSpec lays it out. */
export function printMainSpec(spec: MainSpec, requirements: readonly Requirement[]): string {
  const whole = (sections: readonly Section[]): string =>
    textOf(sections.flatMap(({ heading, lines }) => (heading ? [heading, ...lines] : lines)));
  const blocks = requirements.map(({ text }) => text);
  const parts = [whole(spec.before), spec.heading, textOf(spec.preamble), ...blocks, whole(spec.after)];
  const { lines } = scan({ file: "", text: parts.filter(Boolean).join("\n\n") });
  const commentsWithCode = new Set(
    lines.flatMap(({ text, comment }) => (comment && /```|~~~/.test(text) ? comment.start : [])),
  );
  const isCode = ({ fenced, comment }: Line): boolean => fenced || commentsWithCode.has(comment?.start ?? 0);
  const kept = lines.filter((line, i) => line.text || isCode(line) || lines[i - 1]?.text !== "");
  return kept.map(({ text }) => text + spec.newline).join("");
}

/** The first line that is not the title, the purpose or a plain requirement: what retiring the spec would lose. */
export function firstExtra({ before, preamble, requirements, after }: MainSpec): Line | undefined {
  const [top, ...named] = before;
  return [
    ...(top?.lines.filter(({ live }) => !/^#\s/.test(live)) ?? []),
    ...[...named, ...after].flatMap(({ title, heading }) => (title.toLowerCase() === "purpose" ? [] : (heading ?? []))),
    ...preamble,
    ...requirements.flatMap(({ notes }) => notes.filter(({ text }) => !/^-{3,}\s*$/.test(text))),
  ].find(({ text }) => text.trim());
}
