import { BadInput } from "../../domain/errors.ts";
import type { StoreKind } from "../../domain/sdd.ts";
import { isOpen } from "../../journal/state.ts";
import { runsOf } from "../../lifecycle/sdd-runs.ts";
import { discard, forget } from "../../lifecycle/tidy.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, hasTerminal, tell } from "../output.ts";
import { stopOwner } from "../owner.ts";
import { chosenChange, chosenStore } from "../sdd-store.ts";

/** Ends a change without merging it: its open runs are discarded and its artifacts deleted. */
export async function abort(name: string, options: { store?: StoreKind; yes?: boolean }): Promise<Answer> {
  const [store, location] = await Promise.all([chosenStore(options.store), mustLocate(process.cwd())]);
  const change = await chosenChange(store, name);
  const about = { change, store: store.kind };
  const what = store.kind === "none" ? "its artifacts and its runs, with any work not accepted" : "its artifacts";
  if (!options.yes) {
    if (!hasTerminal())
      throw new BadInput(`There is no terminal to ask at. Add --yes to abort ${change} and delete ${what}.`);
    const { confirm } = await import("@clack/prompts");
    const message = `Abort ${change}, and delete ${what}?`;
    if ((await confirm({ message, initialValue: false, output: process.stderr })) !== true)
      return { json: { ...about, aborted: false }, text: "Nothing was deleted." };
  }
  for (const state of runsOf(location, store, change)) {
    await stopOwner(location, state.run);
    if (isOpen(state)) await discard(location, state.run, tell);
    if (store.kind === "none") await forget(location, state.run, tell);
  }
  await store.discard(change);
  return { json: { ...about, aborted: true }, text: `Aborted ${change}, and deleted ${what}.` };
}
