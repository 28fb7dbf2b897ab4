import { join } from "node:path";
import type { Run } from "../../build/run.ts";
import { OUTCOME, type SddOrder, type SddOutcome } from "../../domain/sdd.ts";
import { bullets, paragraphs, section } from "../../domain/wording.ts";
import type { RunState } from "../../journal/state.ts";
import { readConfig } from "../../specs/change.ts";
import { commandFor, readChange } from "../../specs/progress.ts";
import { openStore } from "../../specs/stores/index.ts";
import type { Store } from "../../specs/stores/store.ts";

/** A run of an sdd flow. */
export interface SddRun<O extends SddOrder = SddOrder> extends Run {
  order: O;
  store: Store;
}

export const storeOf = ({ root }: RunState, order: SddOrder): Promise<Store> =>
  openStore(join(root, order.root), order.store);

/** What the project's config tells the agent of one phase. */
export async function guidance(store: Store, phase: string): Promise<string> {
  const { context, rules } = await readConfig(store);
  return paragraphs(
    section("The project", context),
    section("The project's rules for this phase", bullets(rules[phase] ?? [])),
  );
}

/** Records what the user is told when the run is over, with the command that comes next. */
export async function conclude({ journal, state, store, order }: SddRun, outcome: SddOutcome): Promise<void> {
  const isHosted = state.settings.agent === "host";
  const then = order.change && commandFor(store, await readChange(store, order.change), isHosted);
  const waiting = order.kind === "verify" && outcome.passed && order.applied?.run;
  const next = waiting ? `slipway accept ${waiting}, then ${then}` : then;
  journal.record({ type: "step", key: OUTCOME, value: { next, ...outcome } });
}
