import { Runs } from "../journal/runs.ts";
import { isOpen, type RunState } from "../journal/state.ts";
import type { Store } from "../specs/stores/store.ts";
import type { Location } from "../workspace/location.ts";

/** A change's runs, oldest first. */
export const runsOf = (location: Location, store: Store, change: string): RunState[] =>
  new Runs(location.store).all().filter(({ sdd }) => sdd?.store === store.kind && sdd.change === change);

/** The runs that are unfinished, or hold work that is neither accepted nor discarded nor taken over by an amendment. */
export const openAmong = (runs: readonly RunState[]): RunState[] =>
  runs.filter(
    (state) => isOpen(state) && !runs.some(({ status, parent }) => status !== "discarded" && parent?.run === state.run),
  );

/** What is to be done about such a run. */
export function adviceOn({ run, status, stop }: RunState): string {
  if (status === "running") return `slipway status --follow ${run}`;
  if (status === "failed") return `slipway status ${run}`;
  return `slipway ${status === "verified" ? "accept" : stop ? "approve" : "resume"} ${run}`;
}

export const describeOpen = (state: RunState): string =>
  `Run ${state.run} of this change is ${state.status}. Go on with \`${adviceOn(state)}\`, or drop it with \`slipway discard ${state.run}\`.`;
