export const FLOW_NAMES = [
  "small",
  "build",
  "feature",
  "debug",
  "mvp",
  "spike",
  "review",
  "qa",
  "learn",
  "sdd",
] as const;
export type FlowName = (typeof FLOW_NAMES)[number];

/** A run's flow until its planner has sized the request. */
export const UNSIZED = "auto";

/** The flows that end with an answer and leave nothing to accept. */
export const ANSWERING: readonly string[] = ["spike", "review", "qa", "learn"] satisfies FlowName[];
