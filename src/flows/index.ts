import type { Run } from "../build/run.ts";
import { amend } from "./amend.ts";
import { build } from "./build.ts";
import { followOrder } from "./sdd/index.ts";
import { small } from "./small.ts";

/** A flow returns when its run is verified. Resuming a run is running its flow again. */
type Flow = (run: Run) => Promise<void>;

export const FLOWS: Record<string, Flow> = { build, small };

/** A run that amends one with no plan yet has nothing to keep, and starts its flow from the top. */
export function follow(run: Run): Promise<void> {
  const { parent, flow, sdd } = run.state;
  if (sdd) return followOrder(run, sdd);
  return parent?.plan ? amend(run, parent, parent.plan) : (FLOWS[flow] as Flow)(run);
}
