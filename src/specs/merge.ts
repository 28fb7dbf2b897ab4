import { closest, distance } from "fastest-levenshtein";
import type { Delta, Named } from "./delta.ts";
import { fault, type Place, quoted, type SpecFault } from "./faults.ts";
import { hiddenLosses, openFences } from "./hidden.ts";
import { firstExtra, type MainSpec, parseMainSpec, printMainSpec } from "./main-spec.ts";
import { folded, type Source, textOf } from "./markdown.ts";
import { modify } from "./modify.ts";
import type { Rename } from "./renames.ts";
import { parseRequirement, REQUIREMENT, type Requirement, requirementFaults } from "./requirement.ts";

export type Totals = Record<"added" | "modified" | "removed" | "renamed", number>;

/** A requirement that the merge rewrites or, with no `after`, removes. `before` is as the main spec has it. */
export interface Replacement {
  entry: Named;
  before: Requirement;
  after?: Requirement;
}

export interface Merged {
  /** The main spec's new text, or null to delete it. Undefined where it stays as it is, or there are faults. */
  text?: string | null;
  totals: Totals;
  replaced: Replacement[];
  faults: SpecFault[];
  warnings: SpecFault[];
}

export interface Target {
  change: string;
  capability: string;
  /** The main spec. A new capability has no text yet. */
  main: { file: string; text?: string };
  /** Whether a spec that loses its last requirement may be deleted. */
  retire?: boolean;
}

export const isPlainPurpose = (purpose: string): boolean => Boolean(purpose) && !/^(#{1,3}\s|\s*```)/m.test(purpose);

function newSpec({ purpose }: Delta, { change, capability }: Target): string {
  const placeholder = `TBD - created by archiving change ${change}. Update Purpose after archive.`;
  return `# ${capability} Specification\n\n## Purpose\n${isPlainPurpose(purpose) ? purpose : placeholder}\n`;
}

/** One capability's requirements as a delta's entries are applied to them. */
class Merge implements Merged {
  readonly totals: Totals = { added: 0, modified: 0, removed: 0, renamed: 0 };
  readonly replaced: Replacement[] = [];
  readonly faults: SpecFault[] = [];
  readonly warnings: SpecFault[] = [];
  readonly requirements: Requirement[];
  readonly #originals: readonly Requirement[];
  readonly #file: string;
  /** Where each name is in `requirements`. Removal leaves the others' places alone. */
  readonly #places: Map<string, number>;

  constructor({ requirements }: MainSpec, file: string) {
    this.requirements = [...requirements];
    this.#originals = requirements;
    this.#places = new Map(requirements.map(({ name }, i) => [name, i]));
    this.#file = file;
  }

  get remaining(): Requirement[] {
    return this.requirements.filter(({ name }, i) => this.#places.get(name) === i);
  }

  #find(name: string): Requirement | undefined {
    return this.requirements[this.#places.get(name) ?? -1];
  }

  #near(name: string, edits: number, but: readonly string[] = []): string | undefined {
    const wanted = folded(name);
    const near = (other: string): boolean =>
      edits ? distance(folded(other), wanted) <= edits : folded(other) === wanted;
    return [...this.#places.keys()].find((other) => near(other) && !but.includes(other));
  }

  #refuse(place: Place, problem: string, cure: string): void {
    this.faults.push(fault(place, problem, cure));
  }

  #absent(place: Place, operation: string, name: string, near?: string): void {
    const nearest = near ?? closest(name, [...this.#places.keys()]);
    const hint = nearest ? `Did you mean "${nearest}"? ` : "";
    const otherwise =
      operation === "REMOVED" ? "If it is gone already, delete this entry." : "A new requirement goes under ADDED.";
    this.#refuse(place, `${operation} "${name}" is not in ${this.#file}`, hint + otherwise);
  }

  #replace(entry: Named, after?: Requirement): void {
    const at = this.#places.get(entry.name) as number;
    const before = this.#originals[at] as Requirement;
    this.faults.push(...hiddenLosses(before, after));
    this.replaced.push({ entry, before, after });
    if (after) this.requirements[at] = after;
    else this.#places.delete(entry.name);
  }

  rename(rename: Rename): void {
    const { from, to } = rename;
    const current = this.#find(from);
    const taken = this.#near(to, 0, [from]);
    if (!current) {
      const near = this.#near(from, 0, [to]);
      if (near || !this.#find(to)) this.#absent(rename, "RENAMED", from, near);
    } else if (taken || from === to) {
      this.#refuse(
        rename,
        `"${from}" can't be renamed: ${this.#file} already has "${taken ?? to}"`,
        "Choose another name.",
      );
    } else {
      const at = this.#places.get(from) as number;
      this.requirements[at] = parseRequirement(`### Requirement: ${to}\n${textOf(current.lines.slice(1))}`, current);
      this.#places.delete(from);
      this.#places.set(to, at);
      this.totals.renamed++;
    }
  }

  remove(entry: Named, all: readonly string[]): void {
    const current = this.#find(entry.name);
    if (current) {
      const lost = current.lines.slice(1).find(({ text }) => REQUIREMENT.test(text)) ?? current.notes[0];
      if (lost && /[^\s*_-]/.test(lost.text))
        this.warnings.push(
          fault(
            lost,
            `"${lost.text}" is part of "${entry.name}", and is removed with it`,
            "Put it back if it should stay.",
          ),
        );
      this.#replace(entry);
      this.totals.removed++;
      return;
    }
    const near = this.#near(entry.name, 2, all);
    if (near) this.#absent(entry, "REMOVED", entry.name, near);
    else
      this.warnings.push(
        fault(entry, `REMOVED "${entry.name}" is not in ${this.#file}`, "It is taken to be gone already."),
      );
  }

  mention(entry: Named): void {
    const meant = this.#near(entry.name, 0);
    if (meant)
      this.#refuse(entry, `this names "${meant}" but is not a REMOVED entry`, `Write "### Requirement: ${meant}".`);
  }

  modify(wanted: Requirement, abridged: boolean): void {
    const current = this.#find(wanted.name);
    if (!current) {
      this.#absent(wanted, "MODIFIED", wanted.name);
      return;
    }
    const { result, faults, carried } = modify(current, wanted, abridged);
    this.faults.push(...faults);
    this.warnings.push(...carried);
    if (result.text === current.text) return;
    this.#replace(wanted, result);
    this.totals.modified++;
  }

  add(wanted: Requirement): void {
    if (this.#find(wanted.name)?.text === wanted.text) return;
    const taken = this.#near(wanted.name, 0);
    if (taken) {
      const cure = `To change it, put "${taken}" under MODIFIED; otherwise choose another name.`;
      this.#refuse(wanted, `ADDED "${wanted.name}" is already in ${this.#file}, with other text`, cure);
      return;
    }
    this.#places.set(wanted.name, this.requirements.push(wanted) - 1);
    this.totals.added++;
  }
}

/** Why a spec with no requirement left can't be deleted. */
function retirementFaults(delta: Delta, spec: MainSpec, { capability, main, retire }: Target): SpecFault[] {
  const place = delta.removed[0] ?? { ...delta, line: 1 };
  if (main.text === undefined)
    return [
      fault(
        place,
        `${capability} has no spec to remove ${quoted(delta.removed.map(({ name }) => name))} from`,
        "Check the name of this delta's folder.",
      ),
    ];
  if (!retire)
    return [
      fault(
        place,
        `this removes every requirement of ${capability}`,
        'To delete its spec, put "retire_capabilities: true" in the change\'s .openspec.yaml.',
      ),
    ];
  const extra = firstExtra(spec);
  return extra ? [fault(extra, `retiring ${capability} would delete this text too`, "Move or delete it first.")] : [];
}

/** Applies a delta to its main spec. */
export function mergeDelta(delta: Delta, target: Target): Merged {
  const { file, text: current } = target.main;
  // A whole spec is its own frame, so that its title and further sections are kept.
  const frame: Source =
    delta.whole && current === undefined ? delta : { file, text: current ?? newSpec(delta, target) };
  const spec = parseMainSpec(frame);
  const merge = new Merge(frame === delta ? { ...spec, requirements: [] } : spec, file);
  const { totals, replaced, faults, warnings } = merge;
  const merged: Merged = { totals, replaced, faults, warnings };
  faults.push(...delta.faults, ...(frame === delta && delta.faults.length ? [] : spec.faults));
  warnings.push(...delta.warnings);
  if (delta.whole && current !== undefined)
    faults.push(
      fault(
        { ...delta, line: 1 },
        `this is a whole spec, but ${file} exists`,
        "Say what changes, under ADDED, MODIFIED, REMOVED or RENAMED.",
      ),
    );
  if (faults.length) return merged;

  const removing = delta.removed.map(({ name }) => name);
  for (const rename of delta.renamed) merge.rename(rename);
  for (const entry of delta.removed) merge.remove(entry, removing);
  for (const entry of delta.mentioned) merge.mention(entry);
  for (const wanted of delta.modified) merge.modify(wanted, delta.abridged);
  for (const wanted of delta.added) merge.add(wanted);

  const { remaining } = merge;
  const applied = Object.values(totals).some(Boolean);
  faults.push(...[...delta.added, ...delta.modified].flatMap(openFences));
  if (applied) faults.push(...remaining.flatMap(requirementFaults));
  if (!remaining.length && !faults.length) faults.push(...retirementFaults(delta, spec, target));
  if (faults.length || !applied) return merged;
  if (current === undefined && delta.purpose && !delta.whole && !isPlainPurpose(delta.purpose))
    warnings.push(
      fault(
        { ...delta, line: 1 },
        "the purpose holds a heading or code, so a placeholder stands for it",
        `Write it in ${file}.`,
      ),
    );
  return { ...merged, text: remaining.length ? printMainSpec(spec, remaining) : null };
}
