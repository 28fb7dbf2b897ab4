import { BadInput } from "../../domain/errors.ts";
import type { StoreKind } from "../../domain/sdd.ts";
import { type ArchiveOptions, describeSpec, prepareArchive } from "../../specs/archive.ts";
import { Refusal } from "../../specs/faults.ts";
import type { Store } from "../../specs/stores/store.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, hasTerminal, indent, tell } from "../output.ts";
import { chosenChange, chosenStore } from "../sdd-store.ts";

interface Options extends ArchiveOptions {
  store?: StoreKind;
  yes?: boolean;
}

async function confirmed(change: string, summary: string): Promise<boolean> {
  if (!hasTerminal()) throw new BadInput(`There is no terminal to ask at. Add --yes to archive ${change}.`);
  tell(summary);
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message: `Archive ${change}?`, output: process.stderr })) === true;
}

/** Warns of work that is not accepted. The none store refuses it, and gets the way to delete runs, which hold its text. */
async function settleRuns(store: Store, change: string): Promise<(() => Promise<void>) | undefined> {
  if (store.kind !== "none" && !(await store.state(change)).applied) return undefined;
  const { describeOpen, openAmong, runsOf } = await import("../../lifecycle/sdd-runs.ts");
  const location = await mustLocate(process.cwd());
  const runs = runsOf(location, store, change);
  const [open] = openAmong(runs);
  if (open && store.kind === "none")
    throw new BadInput(`The none store deletes a change's runs with it. ${describeOpen(open)}`);
  if (open) tell(`Warning: ${describeOpen(open)}`);
  if (store.kind !== "none") return undefined;
  const { forget } = await import("../../lifecycle/tidy.ts");
  return async () => {
    for (const { run } of runs) await forget(location, run, tell);
  };
}

export async function archive(given: string, options: Options): Promise<Answer> {
  const store = await chosenStore(options.store);
  const change = await chosenChange(store, given);
  const forgetRuns = await settleRuns(store, change);
  const about = { change, store: store.kind, archived: false };
  try {
    const { name, specs, totals, warnings, commit } = await prepareArchive(store, change, options);
    for (const warning of warnings) tell(`Warning: ${warning}`);
    const summary =
      store.kind === "none"
        ? "The none store keeps no specs."
        : specs.map(describeSpec).join("\n") || "It changes no spec.";
    if (!options.yes && !(await confirmed(change, summary))) return { json: about, text: "Nothing was archived." };
    // First, because only an open change can be ended again if this is cut short.
    await forgetRuns?.();
    const ref = await commit();
    return {
      json: { ...about, archived: true, name, ref, specs, totals, warnings },
      text: `${ref ? `Archived ${change} as ${ref}.` : `Closed ${change} and deleted its artifacts.`}\n${indent(summary)}`,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tell(error.message);
    return { json: { ...about, error: error.message, faults: error.faults }, text: "", exit: 2 };
  }
}
