import { waive } from "../build/planning/approval.ts";
import type { Run } from "../build/run.ts";
import { ANSWERING, type FlowName, UNSIZED } from "../domain/flows.ts";
import { amend } from "./amend.ts";
import { build } from "./build.ts";
import { debug } from "./debug.ts";
import { feature } from "./feature.ts";
import { learn } from "./learn.ts";
import { mvp } from "./mvp.ts";
import { qa } from "./qa.ts";
import { review } from "./review.ts";
import { followOrder, wholeChange } from "./sdd/index.ts";
import { type Opening, size } from "./size.ts";
import { small } from "./small.ts";
import { spike } from "./spike.ts";

/**
 * A flow returns when its run is verified, or has its answer. Resuming a run is running its flow again. `notes` are
 * what the planner found out as it sized the request.
 */
type Flow = (run: Run, notes?: string, opening?: Opening) => Promise<void>;

const FLOWS: Record<FlowName, Flow> = {
  small,
  build,
  feature,
  debug,
  mvp,
  spike,
  review,
  qa,
  learn,
  sdd: wholeChange,
};

/** A run that amends one with no plan yet has nothing to keep, and starts its flow from the top. */
export async function follow(run: Run): Promise<void> {
  const { parent, entry, sdd, settings } = run.state;
  if (settings.yes) waive(run);
  if (sdd) return followOrder(run, sdd);
  if (parent?.plan) return amend(run, parent, parent.plan);
  const opening = entry === UNSIZED ? await size(run) : undefined;
  const flow = opening?.flow ?? (entry as FlowName);
  if (ANSWERING.includes(flow)) waive(run);
  return FLOWS[flow](run, opening?.notes, opening);
}
