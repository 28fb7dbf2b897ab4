import type { Turning } from "../domain/event.ts";
import { UNSIZED } from "../domain/flows.ts";
import type { Commit } from "../domain/job.ts";
import type { Plan } from "../domain/plan.ts";
import type { RunState } from "../journal/state.ts";
import { changedLines } from "./jobs/packet.ts";
import { keep, type Run } from "./run.ts";

/** A change of more lines than this is not small, whatever its planner thought. */
const MOST_SMALL_LINES = 400;

/** A builder found its work too large for one task. */
export class Outgrown extends Error {
  readonly work: Commit;

  constructor(why: string, work: Commit) {
    super(why);
    this.work = work;
  }
}

/** Only slipway's own guess is corrected: a flow that the user named stays. */
export const mayGrow = ({ entry, flow }: RunState): boolean => entry === UNSIZED && flow === "small";

/** Says which flow the run follows from here, and why. */
export function turnTo({ journal, state }: Run, turning: Turning): void {
  if (!state.turnings.includes(turning.flow)) journal.record({ type: "flow", ...turning });
}

/** Leaves the small flow for the build, which goes on from the builder's files. */
export async function moveUp(run: Run, { message, work }: Outgrown): Promise<void> {
  await Promise.all([...run.talking].map((conversation) => conversation.close()));
  await keep(run, "result", work);
  run.layout = { ...run.layout, files: new Set((await run.repository.files(work)).keys()) };
  turnTo(run, { flow: "build", why: message, carried: work });
}

/** The plan, marked for the full proof if its small change came out large. */
export async function asBuilt(run: Run, plan: Plan, built: Commit): Promise<Plan> {
  const { entry, turnings, snapshot } = run.state;
  if (entry !== UNSIZED || turnings[0] !== "small" || plan.size !== "small") return plan;
  const lines = await changedLines(run, snapshot, built);
  if (lines <= MOST_SMALL_LINES) return plan;
  turnTo(run, { flow: "build", why: `The change came to ${lines} lines, so it gets the full proof.` });
  return { ...plan, size: "full" };
}
