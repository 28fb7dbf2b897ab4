import { BadInput } from "../../domain/errors.ts";
import type { StoreKind } from "../../domain/sdd.ts";
import { type ArchiveOptions, describeSpec, prepareArchive } from "../../specs/archive.ts";
import { Refusal } from "../../specs/faults.ts";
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

export async function archive(given: string, options: Options): Promise<Answer> {
  const store = await chosenStore(options.store);
  const change = await chosenChange(store, given);
  const forgetRuns =
    store.kind === "none" ? await (await import("./sdd-abort.ts")).mayForget(store, change) : undefined;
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
