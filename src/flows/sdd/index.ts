import { turnTo } from "../../build/growth.ts";
import type { Run } from "../../build/run.ts";
import { ROUNDS, type SddOrder } from "../../domain/sdd.ts";
import { whatToApply } from "../../specs/application.ts";
import { readChange } from "../../specs/progress.ts";
import { openStore } from "../../specs/stores/index.ts";
import { isChangeName } from "../../specs/stores/store.ts";
import { apply } from "./apply.ts";
import { explore } from "./explore.ts";
import { init } from "./init.ts";
import { plan } from "./plan.ts";
import { type SddRun, storeOf } from "./project.ts";
import { verify } from "./verify.ts";

const FLOWS = { init, explore, plan, apply, verify };

export async function followOrder(run: Run, order: SddOrder): Promise<void> {
  const flow = FLOWS[order.kind] as (run: SddRun) => Promise<void>;
  await flow({ ...run, order, store: await storeOf(run.state, order) });
}

/** A request in a project that keeps specs: all the planning of a change, and then its build, in one run. */
export async function wholeChange(run: Run): Promise<void> {
  const { state } = run;
  const store = await openStore(state.root, state.settings.store);
  // The run's id is unique in this repository. Without its date it reads as a change's name, unless that is taken.
  const change = await run.journal.step("change", async () => {
    const short = state.run.replace(/^\d+-/, "");
    return (await store.isOpen(short)) || !isChangeName(short) ? state.run : short;
  });
  const place = { store: store.kind, root: "", change };
  await followOrder(run, { ...place, kind: "plan", rounds: ROUNDS, topics: [] });
  const { request, ...what } = await whatToApply(store, await readChange(store, change), undefined);
  const sdd = { ...place, ...what, kind: "apply" } as const;
  turnTo(run, { flow: "sdd-apply", why: `The change ${change} is planned.`, sdd, request });
  await followOrder(run, sdd);
}
