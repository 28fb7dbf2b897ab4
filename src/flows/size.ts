import { join } from "node:path";
import { prompt } from "../agents/roles.ts";
import { warmUp } from "../build/ground.ts";
import { turnTo } from "../build/growth.ts";
import { Planner } from "../build/planning/planner.ts";
import type { Run } from "../build/run.ts";
import type { FlowName } from "../domain/flows.ts";
import { paragraphs } from "../domain/wording.ts";
import { isFolder } from "../specs/stores/files.ts";

/** The flows that go on with the planner that sized the request. */
const PLANNED: FlowName[] = ["build", "feature"];

/** How a run that was given no flow began. */
export interface Opening {
  flow: FlowName;
  notes?: string;
  /** The change in a few words, where no plan will name it. */
  title?: string;
  /** Whether the change is too slight to need the user's yes. */
  trivial?: boolean;
  planner: Planner;
}

const keepsSpecs = ({ state: { root, settings } }: Run): boolean =>
  settings.store ? settings.store !== "none" : isFolder(join(root, "openspec"));

/** Has the planner pick the flow, as the first step of its own job. One that only hands in a plan has picked `build`. */
export async function size(run: Run): Promise<Opening> {
  warmUp(run);
  const planner = new Planner(run);
  const result = await planner.size(
    paragraphs(
      prompt("sizing"),
      keepsSpecs(run) && prompt("sizing-specs"),
      "## For `build` and `feature` only: the plan",
    ),
  );
  const { notes, title, trivial, why, validation, flow: picked = "build" } = result;
  // No other flow could be stopped by a NO-GO, and none starts a store of specs unasked.
  const flow = validation?.decision === "NO-GO" || (picked === "sdd" && !keepsSpecs(run)) ? "build" : picked;
  turnTo(run, { flow, why: why?.replace(/\s+/g, " ") ?? "The planner went straight to a plan." });
  if (!PLANNED.includes(flow)) await planner.dismiss();
  return { flow, notes, title, trivial, planner };
}
