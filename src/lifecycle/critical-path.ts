import type { JobStarted } from "../domain/event.ts";
import { slotsOf } from "../domain/settings.ts";
import type { RunState } from "../journal/state.ts";
import type { Timeline, Turn } from "../journal/timeline.ts";
import { type Graph, graphOf, predecessors } from "../plan/graph.ts";

/** A stretch of the critical path. One with no job is slipway's own: git, installs, checks, and waits for the provider. */
export interface Stretch {
  job?: JobStarted;
  seconds: number;
}

/** Which earlier jobs this one can't start without. The journal records times, not causes. */
function waitedFor(job: JobStarted, graph: Graph): (earlier: JobStarted) => boolean {
  if (job.role === "planner" || job.role === "tester") return ({ role }) => role === "planner";
  if (job.role === "builder") {
    const upstream = new Set([job.task ?? ""]);
    for (const id of upstream) for (const further of predecessors(graph, id)) upstream.add(further);
    return ({ role, task = "" }) => role === "planner" || (role === "builder" && upstream.has(task));
  }
  return /^(review|final|verify)\//.test(job.key) ? ({ role }) => role === "builder" : () => true;
}

/** Walks back from the run's end, each time to the last turn that this one needed, or whose slot it took. */
export function criticalPath(state: RunState, { seconds, turns }: Timeline): Stretch[] {
  const graph = graphOf(state.plan?.tasks ?? []);
  const slots = slotsOf(state.settings, state.notional);
  const path: Stretch[] = [];
  let start = seconds;
  let holdsBack = (_: Turn): boolean => true;
  for (const turn of turns.toReversed()) {
    if (turn.to > start || !holdsBack(turn)) continue;
    const { job, from, to } = turn;
    const next = path.at(-1);
    // A planner hands in its briefs one by one, with no pause between them.
    if (job.role === "planner" && next?.job === job) next.seconds += start - from;
    else path.push({ seconds: start - to }, { job, seconds: to - from });
    start = from;
    const needs = waitedFor(job, graph);
    holdsBack = (earlier) => earlier.job.key === job.key || earlier.among >= slots || needs(earlier.job);
  }
  return [...path, { seconds: start }].reverse();
}
