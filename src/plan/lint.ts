import { type Fault, suggest } from "../domain/faults.ts";
import { matcher } from "../domain/paths.ts";
import type { Plan } from "../domain/plan.ts";
import { type Edge, type Graph, graphOf, sortGraph, startsAfter } from "./graph.ts";

/** What lint must know of the repository. */
export interface Layout {
  files: ReadonlySet<string>;
  /** Folders that are repositories of their own. */
  submodules: readonly string[];
}

type Rule = (plan: Plan, graph: Graph, layout: Layout) => Fault[];

function repeats(entries: { name: string; path: Fault["path"] }[], kind: string): Fault[] {
  const seen = new Set<string>();
  return entries
    .filter(({ name }) => seen.size === seen.add(name).size)
    .map(({ name, path }) => ({ path, problem: `duplicate ${kind} "${name}"`, cure: `Give each its own ${kind}.` }));
}

const duplicates: Rule = ({ tasks, requirements }) => [
  ...repeats(
    tasks.map(({ id }, i) => ({ name: id, path: ["tasks", i, "id"] })),
    "id",
  ),
  ...repeats(
    requirements.map(({ id }, i) => ({ name: id, path: ["requirements", i, "id"] })),
    "id",
  ),
  ...repeats(
    tasks.flatMap((task, i) => task.produces.map(({ name }, j) => ({ name, path: ["tasks", i, "produces", j] }))),
    "produced name",
  ),
];

const references: Rule = ({ tasks, requirements }) => {
  const known = {
    after: new Set(tasks.map(({ id }) => id)),
    consumes: new Set(tasks.flatMap((task) => task.produces.map(({ name }) => name))),
    covers: new Set(requirements.map(({ id }) => id)),
  };
  const problems = {
    after: "no task has the id",
    consumes: "missing producer: no task produces",
    covers: "no requirement has the id",
  };
  const fields = requirements.length ? (["after", "consumes", "covers"] as const) : (["after", "consumes"] as const);
  return tasks.flatMap((task, i) =>
    fields.flatMap((field) =>
      task[field].flatMap((name, j) => {
        if (known[field].has(name)) return [];
        const existing = field === "consumes" ? " What the repository already has needs no `consumes`." : "";
        return {
          path: ["tasks", i, field, j],
          problem: `${problems[field]} "${name}"`,
          cure: suggest(name, [...known[field]]) + existing,
        };
      }),
    ),
  );
};

const cycles: Rule = ({ tasks }, graph) => {
  const { cycle } = sortGraph(graph);
  if (!cycle) return [];
  const links = cycle.map((id, i) => {
    const { kind, from, via } = (graph.get(id) ?? []).find(
      (edge) => edge.from === cycle[(i + 1) % cycle.length],
    ) as Edge;
    if (kind === "after") return `${id} is after ${from}`;
    return kind === "consumes" ? `${id} consumes ${via} from ${from}` : `${id} follows ${from}, which also owns ${via}`;
  });
  const cure = "Remove one of these links, order the owners of a shared path with `after`, or join the tasks.";
  return [
    { path: ["tasks", tasks.findIndex(({ id }) => id === cycle[0])], problem: `a cycle: ${links.join("; ")}`, cure },
  ];
};

/** A consumer that starts at once has only the stub and the examples to build against. */
const seams: Rule = ({ tasks }, graph) => {
  const early = new Map<string | undefined, string>();
  for (const [id, edges] of graph) {
    for (const { kind, from, via } of edges)
      if (kind === "consumes" && !startsAfter(graph, id, from)) early.set(via, id);
  }
  return tasks.flatMap((task, i) =>
    task.produces.flatMap(({ name, examples }, j) => {
      if (!early.has(name) || examples.length || Object.keys(task.stubs).length) return [];
      return {
        path: ["tasks", i, "produces", j],
        problem: `${early.get(name)} consumes "${name}", which has no stub and no example`,
        cure: `Give ${task.id} a stub and an example for it, or make ${early.get(name)} wait with \`after: [${task.id}]\`.`,
      };
    }),
  );
};

const paths: Rule = ({ tasks, scaffold }, _graph, { submodules }) => {
  const keys = (files: object, at: PropertyKey[]): [string, PropertyKey[]][] =>
    Object.keys(files).map((name) => [name, [...at, name]]);
  const named = [
    ...keys(scaffold, ["scaffold"]),
    ...tasks.flatMap((task, i) => [
      ...keys(task.stubs, ["tasks", i, "stubs"]),
      ...(["owns", "retests"] as const).flatMap((field) =>
        task[field].map((name, j): [string, PropertyKey[]] => [name, ["tasks", i, field, j]]),
      ),
    ]),
  ];
  return named.flatMap(([name, path]) => {
    if (/^([/~]|[a-z]:\/)|(^|[/{,])(\.\.|\.git)([/},]|$)/i.test(name)) {
      return {
        path,
        problem: `"${name}" is outside the repository's files`,
        cure: "Write a path from the repository's root, without `..`. One run changes one repository.",
      };
    }
    const inner = submodules.find((folder) => name === folder || name.startsWith(`${folder}/`));
    return inner
      ? {
          path,
          problem: `"${name}" is in ${inner}, which is another repository`,
          cure: "One run changes one repository: start a second run there.",
        }
      : [];
  });
};

const stubs: Rule = ({ tasks, scaffold }, _graph, { files }) =>
  tasks.flatMap((task, i) =>
    Object.keys(task.stubs).flatMap((name) => {
      const path = ["tasks", i, "stubs", name];
      if (files.has(name) || name in scaffold) {
        return {
          path,
          problem: `"${name}" exists, and a stub only creates a file`,
          cure: "Remove the stub; a task that needs the new code waits with `after`.",
        };
      }
      return matcher(task.owns)(name)
        ? []
        : { path, problem: `${task.id} doesn't own its stub "${name}"`, cure: "Add it to `owns`." };
    }),
  );

const coverage: Rule = ({ tasks, requirements }) => {
  const covered = new Set(tasks.flatMap((task) => task.covers));
  return requirements.flatMap(({ id }, i) =>
    covered.has(id)
      ? []
      : {
          path: ["requirements", i],
          problem: `uncovered requirement "${id}"`,
          cure: "Add it to the `covers` of the task that meets it, or add such a task.",
        },
  );
};

const size: Rule = (plan) =>
  plan.size === "small" && plan.tasks.length > 1
    ? [{ path: ["size"], problem: "a small plan has one task", cure: "Join the tasks, or remove `size`." }]
    : [];

const refactors: Rule = ({ tasks }) =>
  tasks.flatMap(({ proof, retests }, i) =>
    proof === "same" && retests.length
      ? {
          path: ["tasks", i, "retests"],
          problem: "`proof: same` means that the existing tests hold unchanged",
          cure: "Remove `retests`, or use `proof: new` or `proof: none`.",
        }
      : [],
  );

const RULES = [duplicates, references, cycles, seams, paths, stubs, coverage, size, refactors];

/** The faults of a plan that has the right shape. */
export function lint(plan: Plan, layout: Layout): Fault[] {
  const graph = graphOf(plan.tasks);
  return RULES.flatMap((rule) => rule(plan, graph, layout));
}
