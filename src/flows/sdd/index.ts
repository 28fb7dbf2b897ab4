import type { Run } from "../../build/run.ts";
import type { SddOrder } from "../../domain/sdd.ts";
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
