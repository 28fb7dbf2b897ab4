import { PHASES, type Phase, type StoreKind } from "../../domain/sdd.ts";
import { paragraphs } from "../../domain/wording.ts";
import { adviceOn, openAmong, runsOf } from "../../lifecycle/sdd-runs.ts";
import { type Change, commandFor, readChange, type Standing, standingOf } from "../../specs/progress.ts";
import type { Store } from "../../specs/stores/store.ts";
import { locate } from "../../workspace/location.ts";
import { type Answer, table, titled } from "../output.ts";
import { chosenChange, chosenStore } from "../sdd-store.ts";

function detailOf(store: Store, { name, texts, deltas, items, state }: Change, { stage }: Standing): string {
  if (stage === "apply")
    return items.length ? `${items.filter(({ done }) => done).length} of ${items.length} items` : "";
  if (stage === "verify") return state.verify ? store.ref(name, "verify-report") : "";
  if (stage === "specs") return [...deltas.keys()].map((id) => store.deltaRef(name, id)).join(", ");
  return stage !== "archive" && texts[stage] ? store.ref(name, stage) : "";
}

function cureFor(change: string, { stage }: Standing): string {
  if (PHASES.includes(stage as Phase)) return `slipway sdd continue ${change} --revise ${stage}`;
  return stage === "apply" ? "slipway amend" : `slipway sdd verify ${change}`;
}

async function statusOf(store: Store, name: string): Promise<Answer> {
  const [change, location] = await Promise.all([readChange(store, name), locate(process.cwd())]);
  const phases = standingOf(change).map((standing) => ({ ...standing, detail: detailOf(store, change, standing) }));
  const open = location && openAmong(runsOf(location, store, name)).at(-1);
  const next = open ? adviceOn(open) : commandFor(store, change);
  const rows = phases.map((phase) => {
    const why = `${phase.status === "stale" ? "after a change to" : "needs"} ${phase.because.join(" and ")}`;
    const cure = phase.status === "stale" ? `: ${cureFor(name, phase)}` : "";
    return [phase.stage, phase.status, phase.because.length ? why + cure : phase.detail];
  });
  const run = open ? `Run ${open.run} is ${open.status}.\n` : "";
  return {
    json: { change: name, store: store.kind, phases, run: open?.run, next },
    text: `${titled(`${name} (the ${store.kind} store)`, table(rows))}\n${run}Next: ${next}`,
  };
}

export async function status(name: string | undefined, options: { store?: StoreKind }): Promise<Answer> {
  const store = await chosenStore(options.store);
  if (name !== undefined) return statusOf(store, await chosenChange(store, name));
  const all = await Promise.all((await store.changes()).map((change) => statusOf(store, change)));
  return {
    json: { store: store.kind, changes: all.map(({ json }) => json) },
    text: paragraphs(...all.map(({ text }) => text)) || `The ${store.kind} store has no open change.`,
  };
}
