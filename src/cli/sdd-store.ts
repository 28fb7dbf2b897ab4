import { BadInput } from "../domain/errors.ts";
import type { StoreKind } from "../domain/sdd.ts";
import { some } from "../domain/wording.ts";
import { mustBeOpen } from "../specs/change.ts";
import { openStore } from "../specs/stores/index.ts";
import type { Store } from "../specs/stores/store.ts";
import { locate } from "../workspace/location.ts";

/** The store that `--store` names, else the one that the settings name, else the default. */
export async function chosenStore(flag?: StoreKind): Promise<Store> {
  const cwd = process.cwd();
  if (flag) return openStore(cwd, flag);
  const [{ resolveSettings }, location] = await Promise.all([import("../lifecycle/settings.ts"), locate(cwd)]);
  return openStore(cwd, resolveSettings(location?.root ?? cwd, {}).store);
}

/** The open change that was named, else the only one. */
export async function chosenChange(store: Store, given: string | undefined): Promise<string> {
  // A shell completes the name as a path.
  const open = given === undefined ? await store.changes() : [given.replace(/^(.*\/)?openspec\/changes\/|\/+$/g, "")];
  const [change] = open;
  if (change === undefined)
    throw new BadInput(`The ${store.kind} store has no open change. \`slipway sdd new\` starts one.`);
  if (open.length > 1) throw new BadInput(`Name one of the open changes: ${some(open, 20)}.`);
  await mustBeOpen(store, change);
  return change;
}
