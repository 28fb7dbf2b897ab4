import { type Delta, parseDelta } from "./delta.ts";
import { fault, type SpecFault } from "./faults.ts";
import { repeats } from "./main-spec.ts";
import { type Line, proseOf, type Source, scan, sectionsOf, titleOf } from "./markdown.ts";
import { isPlainPurpose, mergeDelta } from "./merge.ts";
import { statementOf } from "./requirement.ts";
import { isCapability, type Store } from "./stores/store.ts";
import { parseTasks } from "./tasks.ts";

/** A section that a document needs: its usual title, the titles that count, and what it says. */
type Needed = readonly [title: string, titles: RegExp, content: string];

const PROPOSAL: readonly Needed[] = [
  ["Intent", /\b(intent|why|motivation)\b/i, "why the change is needed"],
  ["Scope", /\b(scope|what changes)\b/i, "what is included and what is left out"],
  ["Approach", /\bapproach\b/i, "how it will be built"],
  ["Rollback", /\broll[ -]?back\b/i, "how to undo it if it goes wrong"],
];

const DESIGN: readonly Needed[] = [["Decisions", /\bdecisions?\b/i, "each choice that was made, and why"]];

const isPlaceholder = (text: string): boolean => !/[\p{L}\p{N}]/u.test(text.replace(/\b(TBD|TODO)\b/gi, ""));

function sectionFaults(source: Source, needed: readonly Needed[]): SpecFault[] {
  const { lines, faults } = scan(source);
  if (faults.length) return faults;
  const depthOf = ({ live }: Line): number => /^(#+)\s/.exec(live)?.[1]?.length ?? Infinity;
  const bodyOf = (heading: Line): string => {
    const below = lines.slice(heading.line);
    const end = below.findIndex((line) => depthOf(line) <= depthOf(heading));
    return proseOf(below.slice(0, end < 0 ? undefined : end).filter((line) => depthOf(line) === Infinity));
  };
  return needed.flatMap(([title, titles, content]) => {
    const headings = lines.filter(({ live }) => /^##+\s/.test(live) && titles.test(live));
    const [first] = headings;
    if (!first)
      return fault({ ...source, line: 1 }, `there is no ${title} section`, `Add "## ${title}", and say ${content}.`);
    const empty = headings.map(bodyOf).every(isPlaceholder);
    return empty ? fault(first, `"${titleOf(first.live)}" says nothing yet`, `Say ${content}.`) : [];
  });
}

export const checkProposal = (text: string): SpecFault[] => sectionFaults({ file: "proposal.md", text }, PROPOSAL);

export const checkDesign = (text: string): SpecFault[] => sectionFaults({ file: "design.md", text }, DESIGN);

export function checkTasks(text: string): SpecFault[] {
  const file = "tasks.md";
  const { lines, faults } = scan({ file, text });
  const tasks = parseTasks(text).flatMap((phase) => phase.tasks.map((task) => ({ ...task, file })));
  const form = 'Write "- [ ] 1.1 <what to do>", under a heading such as "## 1. <phase>".';
  if (!tasks.length) faults.push(fault({ file, line: 1 }, "there is no task", form));
  const groups = sectionsOf(lines);
  for (const task of tasks) {
    const title = groups.findLast(({ heading }) => (heading?.line ?? 0) < task.line)?.title ?? "";
    const group = /^(?:Phase\s+)?(\d+)\b/i.exec(title)?.[1];
    if (!task.boxed || !task.number || !task.title)
      faults.push(fault(task, "a task needs a checkbox, a number and words", form));
    else if (group && Number(group) !== Number.parseInt(task.number, 10))
      faults.push(fault(task, `task ${task.number} is under "${title}"`, `Number it ${group}.<n>, or move it.`));
  }
  for (const line of lines.filter(({ live, text }) => !live && /^\s*([-*+]|\d+[.)])\s*\[.?\]/.test(text)))
    faults.push(
      fault(line, "OpenSpec counts this as a task, though it is in code or a comment", "Take its checkbox out."),
    );
  const numbered = tasks.flatMap((task) => (task.number ? { ...task, name: task.number } : []));
  return [...faults, ...repeats(numbered, "a task's number")];
}

/** What `openspec validate --strict` asks beyond a clean merge. */
function strictFaults(delta: Delta, isNew: boolean): SpecFault[] {
  const faults = [...delta.foreign];
  for (const requirement of [...delta.added, ...delta.modified]) {
    const { name, lines, scenarios } = requirement;
    const statement = statementOf(requirement);
    if (statement && !/\b(SHALL|MUST)\b/.test(statement))
      faults.push(
        fault(requirement, `the statement of "${name}" has no SHALL or MUST`, "Use one of them, in capitals."),
      );
    for (const line of lines.slice(1).filter(({ live }) => /^#{1,3}\s/.test(live)))
      faults.push(fault(line, `this heading is inside "${name}"`, 'Make it bold text, or "### Requirement: <name>".'));
    for (const scenario of scenarios.filter((one) => !proseOf(one.lines.slice(1))))
      faults.push(
        fault(
          scenario.lines[0] ?? requirement,
          `the scenario "${scenario.name}" is empty`,
          "Give it WHEN and THEN steps.",
        ),
      );
  }
  const { purpose } = delta;
  if (isNew && (purpose.length < 50 || !isPlainPurpose(purpose) || /\b(TBD|TODO)\b/i.test(purpose)))
    faults.push(
      fault(
        { ...delta, line: 1 },
        "a new capability needs a purpose",
        'Start with "## Purpose", and say what it is for in at least 50 characters of plain text.',
      ),
    );
  return faults;
}

/** Checks deltas, by capability, against the store's main specs. Those that pass merge here as they do in OpenSpec. */
export async function checkSpecs(
  store: Store,
  change: string,
  deltas: ReadonlyMap<string, string>,
): Promise<SpecFault[]> {
  const { retire, skipSpecs } = await store.options(change);
  const top = { file: "specs", line: 1 };
  if (skipSpecs)
    return deltas.size ? [fault(top, "the change sets skip_specs", "Hand in no delta, or remove that setting.")] : [];
  if (!deltas.size) return [fault(top, "there is no delta spec", "Write one for each capability that changes.")];
  const faults: SpecFault[] = [];
  for (const [capability, text] of deltas) {
    const file = `specs/${capability}/spec.md`;
    if (!isCapability(capability)) {
      faults.push(
        fault(
          { file, line: 1 },
          `"${capability}" can't name a capability`,
          "Use a name such as user-auth, or area/user-auth.",
        ),
      );
      continue;
    }
    const delta = parseDelta({ file, text });
    const main = { file: store.specRef(capability), text: await store.spec(capability) };
    const merged = mergeDelta(delta, { change, capability, main, retire });
    faults.push(...merged.faults, ...merged.warnings.filter((warning) => warning.file === file));
    faults.push(...strictFaults(delta, main.text === undefined));
  }
  return faults;
}
