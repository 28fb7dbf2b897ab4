import type { Tier } from "../domain/job.ts";
import type { Task } from "../domain/plan.ts";
import { type Graph, graphOf, predecessors, sortGraph, waitsFor } from "./graph.ts";

const USUAL_LINES = 100;
const CHECK_SECONDS = 3;

export const linesOf = (task: Task): number => task.lines ?? USUAL_LINES;

/** A builder's time, roughly as in superlite's published runs: a start, then a steady rate. */
export const secondsOf = (task: Task): number => 45 + 0.6 * linesOf(task);

/** Everything that the scheduler decides, worked out before any task starts. */
export interface Schedule {
  graph: Graph;
  /** Seconds from a task's start to the end of the build. The longest goes first. */
  remaining: Map<string, number>;
  critical: string[];
  /** The build's length with an agent for every ready task. */
  seconds: number;
  tiers: Map<string, Tier>;
}

export function scheduleOf(tasks: readonly Task[]): Schedule {
  const graph = graphOf(tasks);
  const { order } = sortGraph(graph);
  const length = new Map(tasks.map((task) => [task.id, secondsOf(task)]));
  const at = (map: Map<string, number>, id: string | undefined): number => map.get(id ?? "") ?? 0;

  const finish = new Map<string, number>();
  const heldBy = new Map<string, string | undefined>();
  const checkedLate = new Set<string>();
  const latest = (ids: string[]): string | undefined =>
    ids.reduce((a, b) => (at(finish, b) > at(finish, a) ? b : a), ids[0]);
  for (const id of order) {
    const waited = latest(waitsFor(graph, id));
    const producer = latest(predecessors(graph, id));
    const built = at(finish, waited) + at(length, id);
    if (at(finish, producer) > built) checkedLate.add(id);
    heldBy.set(id, checkedLate.has(id) ? producer : waited);
    finish.set(id, Math.max(built, at(finish, producer)) + CHECK_SECONDS);
  }
  const critical: string[] = [];
  for (let id = latest(order); id !== undefined; id = heldBy.get(id)) critical.unshift(id);

  const remaining = new Map<string, number>();
  const tail = new Map<string, number>();
  for (const id of order.toReversed()) {
    remaining.set(id, at(length, id) + at(tail, id));
    for (const { from, kind } of graph.get(id) ?? []) {
      tail.set(from, Math.max(at(tail, from), at(kind === "consumes" ? tail : remaining, id) + CHECK_SECONDS));
    }
  }

  // A consumer that is on the path only for its check has time to spare, however its builder does.
  const onPath = new Set(critical.filter((id) => !checkedLate.has(id)));
  const tierOf = (task: Task): Tier => (task.kind === "mechanical" && !onPath.has(task.id) ? "small" : "middle");
  const tiers = new Map(tasks.map((task) => [task.id, tierOf(task)]));
  return { graph, remaining, critical, seconds: at(finish, critical.at(-1)), tiers };
}
