import { distance } from "fastest-levenshtein";
import { fault, quoted, type SpecFault } from "./faults.ts";
import { folded, textOf } from "./markdown.ts";
import { parseRequirement, type Requirement, type Scenario, statementOf } from "./requirement.ts";

export interface Modified {
  result: Requirement;
  faults: SpecFault[];
  /** What was carried over from the main spec. OpenSpec would refuse the block, or lose that. */
  carried: SpecFault[];
}

/** The current notes, unless the new block repeats or rewords them. */
function lostNotes(current: Requirement, wanted: Requirement): string {
  const [old, own] = [current, wanted].map(({ notes }) => folded(textOf(notes))) as [string, string];
  const kept = !/[^\s*_-]/.test(old) || folded(wanted.text).includes(old) || distance(old, own) < old.length / 3;
  return kept ? "" : textOf(current.notes);
}

/** Applies a MODIFIED block. It replaces the current one, but for scenarios and notes that it is silent about. */
export function modify(current: Requirement, wanted: Requirement, abridged: boolean): Modified {
  const { name } = wanted;
  const fresh = [...wanted.scenarios];
  const take = (old: Scenario): Scenario => {
    const at = fresh.findIndex((scenario) => scenario.name === old.name);
    return (at < 0 ? undefined : fresh.splice(at, 1)[0]) ?? old;
  };
  const updated = current.scenarios.map(take);
  const missing = current.scenarios.filter((old) => updated.includes(old)).map((old) => old.name);
  const leavesOut = `MODIFIED "${name}" leaves out ${missing.length > 1 ? "scenarios" : "the scenario"} ${quoted(missing)}`;

  // Beside a new scenario, one that is left out may have been renamed, and keeping both could contradict the change.
  const respelt = fresh.some((scenario) => missing.map(folded).includes(folded(scenario.name)));
  // A block that changes nothing else can only be meant to drop them.
  const words = (requirement: Requirement, scenarios: readonly Scenario[]): string =>
    folded(textOf([...requirement.statement, ...scenarios.flatMap(({ lines }) => lines)]));
  const unclear = fresh.length ? respelt || !abridged : words(wanted, updated) === words(current, current.scenarios);
  if (missing.length && (unclear || !wanted.scenarios.length)) {
    const cure = `Copy what still holds from ${current.file}:${current.line}. To drop or rename a scenario, do that there first.`;
    return { result: current, faults: [fault(wanted, leavesOut, cure)], carried: [] };
  }

  const notes = lostNotes(current, wanted);
  const carried: SpecFault[] = [];
  const carry = (problem: string): number =>
    carried.push(fault(wanted, problem, `That is kept from ${current.file}; a complete block would repeat it.`));
  if (missing.length) carry(leavesOut);
  if (notes) carry(`MODIFIED "${name}" leaves out the text after its last scenario`);
  if (!carried.length) return { result: wanted, faults: [], carried };

  const { statement } = abridged && !statementOf(wanted) ? current : wanted;
  const parts = missing.length
    ? [[...wanted.lines.slice(0, 1), ...statement], ...[...updated, ...fresh].map(({ lines }) => lines), wanted.notes]
    : [wanted.lines];
  const text = [...parts.map(textOf), notes].filter(Boolean).join("\n\n");
  return { result: parseRequirement(text, wanted), faults: [], carried };
}
