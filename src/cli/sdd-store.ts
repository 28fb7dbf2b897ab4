import type { StoreKind } from "../domain/sdd.ts";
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
