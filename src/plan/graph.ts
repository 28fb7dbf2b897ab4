import type { Task } from "../domain/plan.ts";
import { ownersIn } from "./ownership.ts";

export interface Edge {
  /** The task that comes first. */
  from: string;
  /** `consumes` only orders the checks; the other two hold back the start. */
  kind: "after" | "consumes" | "shares";
  /** The consumed name or the shared path. */
  via?: string;
}

/** Each task's incoming edges, by id. */
export type Graph = Map<string, Edge[]>;

/** The tasks that must be checkpointed before this one starts. */
export const waitsFor = (graph: Graph, id: string): string[] => [
  ...new Set(graph.get(id)?.flatMap((edge) => (edge.kind === "consumes" ? [] : edge.from))),
];

/** The tasks whose work this one is checked on. */
export const predecessors = (graph: Graph, id: string): string[] => [
  ...new Set(graph.get(id)?.map((edge) => edge.from)),
];

/** Whether `id` starts only once `earlier` is checkpointed. */
export function startsAfter(graph: Graph, id: string, earlier: string): boolean {
  const reached = new Set(waitsFor(graph, id));
  for (const next of reached) {
    if (next === earlier) return true;
    for (const further of predecessors(graph, next)) reached.add(further);
  }
  return false;
}

/** Edges to unknown tasks and names are left out: lint reports those. */
export function graphOf(tasks: readonly Task[]): Graph {
  const position = new Map(tasks.map((task, index) => [task.id, index]));
  const producers = new Map(tasks.flatMap((task) => task.produces.map(({ name }) => [name, task.id] as const)));
  const stated: Graph = new Map(
    tasks.map((task) => [
      task.id,
      [
        ...task.after.filter((from) => position.has(from)).map((from): Edge => ({ from, kind: "after" })),
        ...task.consumes.flatMap((via): Edge[] => {
          const from = producers.get(via);
          return from === undefined || from === task.id ? [] : [{ from, kind: "consumes", via }];
        }),
      ],
    ]),
  );

  const graph: Graph = new Map([...stated].map(([id, edges]) => [id, [...edges]]));
  const owners = ownersIn(tasks);
  for (const via of new Set(tasks.flatMap((task) => task.owns))) {
    const sharing = owners(via).map((task) => task.id);
    sharing.forEach((later, index) => {
      // Walks back only to the nearest owner that it is ordered behind, so many owners make a chain, not a mesh.
      const from = sharing.slice(0, index).findLast((earlier) => !startsAfter(stated, earlier, later));
      if (from !== undefined && !startsAfter(graph, later, from)) graph.get(later)?.push({ from, kind: "shares", via });
    });
  }
  return graph;
}

/** The tasks with each after its predecessors, and one cycle if that leaves any out. */
export function sortGraph(graph: Graph): { order: string[]; cycle?: string[] } {
  const open = new Map([...graph.keys()].map((id) => [id, new Set(predecessors(graph, id))]));
  const followers = new Map<string, string[]>([...graph.keys()].map((id) => [id, []]));
  for (const [id, before] of open) for (const from of before) followers.get(from)?.push(id);

  const order = [...open].filter(([, before]) => !before.size).map(([id]) => id);
  for (const id of order) {
    open.delete(id);
    for (const next of followers.get(id) ?? [])
      if (open.get(next)?.delete(id) && !open.get(next)?.size) order.push(next);
  }
  const walk: string[] = [];
  for (let [id] = open.keys(); id !== undefined; [id] = open.get(id) ?? []) {
    if (walk.includes(id)) return { order, cycle: walk.slice(walk.indexOf(id)) };
    walk.push(id);
  }
  return { order };
}
