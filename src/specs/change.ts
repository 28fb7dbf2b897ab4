import { closest, distance } from "fastest-levenshtein";
import { BadInput } from "../domain/errors.ts";
import { some } from "../domain/wording.ts";
import { basesOf } from "./bases.ts";
import { parseDelta } from "./delta.ts";
import type { OwnConfig, ProjectConfig, Store } from "./stores/store.ts";

/** Throws unless the store has this change open. */
export async function mustBeOpen(store: Store, change: string): Promise<void> {
  if (await store.isOpen(change)) return;
  const archived = (await store.archived()).findLast((name) => name === change || name.slice(11) === change);
  if (archived) throw new BadInput(`${change} is already archived, as ${archived}.`);
  const open = await store.changes();
  const nearest = closest(change, open);
  const choice = open.length ? `The open changes are: ${some(open, 20)}.` : "It has no open change.";
  const hint = nearest && distance(nearest, change) <= 2 ? `Did you mean "${nearest}"?` : choice;
  throw new BadInput(`The ${store.kind} store has no change "${change}". ${hint}`);
}

/** Replaces a change's deltas, and records the text that each was written against. One that is the same keeps its record. */
export async function saveDeltas(store: Store, change: string, deltas: ReadonlyMap<string, string>): Promise<void> {
  const [old, { bases: recorded }] = await Promise.all([store.deltas(change), store.state(change)]);
  const bases: typeof recorded = {};
  for (const [capability, text] of deltas) {
    const kept = old.get(capability) === text ? recorded?.[capability] : undefined;
    bases[capability] = kept ?? basesOf(parseDelta({ file: capability, text }), await store.spec(capability));
  }
  // In this order, a crash between the two leaves an older record, which can only refuse too much.
  await store.writeDeltas(change, deltas);
  await store.updateState(change, { bases });
}

export async function readConfig(store: Store): Promise<ProjectConfig> {
  const { parseConfig } = await import("./config.ts");
  return parseConfig({ file: store.configRef, text: (await store.config()) ?? "" });
}

/** Saves settings where OpenSpec ignores them. Those not given, and all that the user wrote, stay. */
export async function saveConfig(store: Store, settings: OwnConfig): Promise<void> {
  const { withOwnConfig } = await import("./config.ts");
  const text = (await store.config()) ?? "schema: spec-driven\n";
  await store.writeConfig(withOwnConfig({ file: store.configRef, text }, settings));
}
