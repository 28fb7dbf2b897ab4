import { isDeepStrictEqual } from "node:util";
import { BadInput } from "../domain/errors.ts";
import { bullets, paragraphs, section } from "../domain/wording.ts";
import { basesOf, type Evidence, reversion } from "./bases.ts";
import { mustBeOpen } from "./change.ts";
import { type Delta, parseDelta } from "./delta.ts";
import { describeSpecFault, fault, quoted, Refusal, type SpecFault } from "./faults.ts";
import { type Merged, mergeDelta, type Totals } from "./merge.ts";
import { type ChangeState, dayOf, type Rewrite, type Store } from "./stores/store.ts";
import { parseTasks } from "./tasks.ts";
import { failureIn } from "./verify-report.ts";

export interface ArchiveOptions {
  /** Archive although verify failed. */
  force?: boolean;
  /** Apply entries although their requirements have changed since they were written. */
  overwrite?: boolean;
}

export interface SpecOutcome extends Totals {
  capability: string;
  action: "created" | "updated" | "deleted" | "unchanged";
}

/** An archive that is worked out and checked, with nothing changed yet. */
export interface Archive {
  /** The change's name in the archive. */
  name: string;
  specs: SpecOutcome[];
  totals: Totals;
  warnings: string[];
  /** Does it, all or nothing. Answers where the change now is, unless the store keeps nothing. */
  commit(): Promise<string | undefined>;
}

interface Step extends Merged {
  capability: string;
  delta: Delta;
  main?: string;
}

const OPERATIONS = ["added", "modified", "removed", "renamed"] as const;

export const describeSpec = (spec: SpecOutcome): string =>
  [`${spec.capability}: ${spec.action}`, ...OPERATIONS.flatMap((key) => (spec[key] ? `${spec[key]} ${key}` : []))].join(
    ", ",
  );

async function verifyFailure(store: Store, change: string, { verify }: ChangeState): Promise<SpecFault[]> {
  const file = store.ref(change, "verify-report");
  const failed = verify
    ? !verify.passed && { file, line: 1 }
    : failureIn({ file, text: (await store.read(change, "verify-report")) ?? "" });
  return failed
    ? [fault(failed, `${change} failed its verification`, "Mend it and verify again, or insist with --force.")]
    : [];
}

/** The entries that would undo later work on their requirements: those that surely do, and those that may. */
async function reversions(
  store: Store,
  change: string,
  state: ChangeState,
  step: Step,
): Promise<[SpecFault[], SpecFault[]]> {
  const recorded = new Map(Object.entries(state.bases?.[step.capability] ?? {}));
  const unrecorded = step.replaced.filter(({ before }) => !recorded.has(before.name));
  const found = unrecorded.length ? await store.evidence(change, step.capability, step.delta, unrecorded) : undefined;
  const [sure, possible]: [SpecFault[], SpecFault[]] = [[], []];
  for (const replacement of step.replaced) {
    const text = recorded.get(replacement.before.name);
    const evidence: Evidence | undefined = text ? { text, since: "this delta was written" } : found?.get(replacement);
    if (evidence) (evidence.weak ? possible : sure).push(...reversion(replacement, evidence));
  }
  return [sure, possible];
}

/** For other open changes that name what this one rewrites: their state, with the text that they were written against. */
async function overtaken(
  store: Store,
  change: string,
  steps: readonly Step[],
  warnings: string[],
): Promise<Map<string, ChangeState>> {
  const states = new Map<string, ChangeState>();
  const rewriting = steps.filter(({ replaced }) => replaced.length);
  for (const other of rewriting.length ? await store.changes() : []) {
    if (other === change) continue;
    try {
      const deltas = await store.deltas(other);
      for (const { capability, main, replaced } of rewriting.filter((step) => deltas.has(step.capability))) {
        const named = basesOf(parseDelta({ file: other, text: deltas.get(capability) ?? "" }), main);
        const shared = replaced.map(({ before }) => before).filter(({ name }) => Object.hasOwn(named, name));
        if (!shared.length) continue;
        const state = states.get(other) ?? (await store.state(other));
        const bases = {
          ...Object.fromEntries(shared.map(({ name, text }) => [name, text])),
          ...state.bases?.[capability],
        };
        states.set(other, { ...state, bases: { ...state.bases, [capability]: bases } });
        warnings.push(
          `The open change ${other} also changes ${quoted(shared.map(({ name }) => name))}. Bring its ${capability} delta up to date.`,
        );
      }
    } catch (error) {
      // A broken change is refused when its own turn comes.
      if (!(error instanceof BadInput)) throw error;
    }
  }
  return states;
}

/** The config with the detected context brought up to date. A project that has no config gets none. */
async function refreshedConfig(store: Store, warnings: string[]): Promise<Rewrite | undefined> {
  try {
    const before = await store.config();
    if (before === undefined) return undefined;
    const [{ parseConfig, withOwnConfig }, { detectContext }] = await Promise.all([
      import("./config.ts"),
      import("./context.ts"),
    ]);
    const source = { file: store.configRef, text: before };
    const detected = await detectContext(store.root);
    const known = parseConfig(source).detected ?? { stack: [], test_command: undefined };
    return isDeepStrictEqual(known, detected) ? undefined : { before, after: withOwnConfig(source, { detected }) };
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    warnings.push(`The project context is not refreshed. ${error.message}`);
    return undefined;
  }
}

function outcomeOf({ capability, main, text, totals }: Step): SpecOutcome {
  const written = main === undefined ? "created" : "updated";
  return { capability, action: text === undefined ? "unchanged" : text === null ? "deleted" : written, ...totals };
}

/** Works out what archiving a change does, or throws a `Refusal` with all its faults. */
export async function prepareArchive(store: Store, change: string, options: ArchiveOptions = {}): Promise<Archive> {
  await mustBeOpen(store, change);
  const name = /^\d{4}-\d\d-\d\d-/.test(change) ? change : `${dayOf(Date.now())}-${change}`;
  if ((await store.archived()).includes(name))
    throw new BadInput(`The archive already holds ${name}. Give this change another name.`);
  const [state, { retire, skipSpecs }, deltas] = await Promise.all([
    store.state(change),
    store.options(change),
    store.deltas(change),
  ]);
  const [faults, warnings]: [SpecFault[], string[]] = [await store.strays(change), []];
  const refuseUnless = (insisted: boolean | undefined, found: readonly SpecFault[]): void => {
    if (insisted) warnings.push(...found.map(({ file, line, problem }) => `${file}:${line}: ${problem}.`));
    else faults.push(...found);
  };
  refuseUnless(options.force, await verifyFailure(store, change, state));

  const steps: Step[] = [];
  for (const [capability, text] of deltas) {
    const delta = parseDelta({ file: store.deltaRef(change, capability), text });
    if (skipSpecs)
      faults.push(
        fault({ ...delta, line: 1 }, "the change sets skip_specs, but has this delta", "Remove one of the two."),
      );
    const main = { file: store.specRef(capability), text: await store.spec(capability) };
    const step = { ...mergeDelta(delta, { change, capability, main, retire }), capability, delta, main: main.text };
    steps.push(step);
  }
  // Together, so that git is asked while the config's parser loads.
  const [undoing, config] = await Promise.all([
    Promise.all(steps.map(async (step) => [step, ...(await reversions(store, change, state, step))] as const)),
    refreshedConfig(store, warnings),
  ]);
  for (const [step, sure, possible] of undoing) {
    faults.push(...step.faults);
    warnings.push(...step.warnings.map(describeSpecFault));
    refuseUnless(options.overwrite, sure);
    refuseUnless(true, possible);
  }
  if (faults.length) throw new Refusal(change, faults);

  const tasks = parseTasks((await store.read(change, "tasks")) ?? "").flatMap((phase) => phase.tasks);
  const open = tasks.filter(({ done }) => !done).length;
  if (open) warnings.push(`${store.ref(change, "tasks")}: ${open} of ${tasks.length} tasks are not ticked.`);
  const states = await overtaken(store, change, steps, warnings);
  const specs = steps.map(outcomeOf);
  const totals = Object.fromEntries(
    OPERATIONS.map((key) => [key, specs.reduce((sum, spec) => sum + spec[key], 0)]),
  ) as Totals;
  const rewrites = new Map(
    steps.flatMap(({ capability, main, text }) =>
      text === undefined ? [] : [[capability, { before: main, after: text ?? undefined }] as const],
    ),
  );
  // A change that another tool wrote moves as it is, unless a refusal was overruled: that should be on record.
  const reported = Object.keys(state).length || options.force || options.overwrite;
  const report = reported
    ? `${paragraphs(`# Archived as ${name}`, section("Specs", bullets(specs.map(describeSpec))), section("Warnings", bullets(warnings)))}\n`
    : undefined;
  return {
    name,
    specs,
    totals,
    warnings,
    commit: () => store.archive({ change, name, deltas, specs: rewrites, states, config, report }),
  };
}
