import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planSchema } from "../src/domain/plan.ts";
import { graphOf, predecessors, sortGraph, startsAfter } from "../src/plan/graph.ts";
import { scheduleOf } from "../src/plan/schedule.ts";
import { Project } from "./support/project.js";

const seed = Number(process.env.SLIPWAY_TEST_SEED ?? 20270104);
const numRuns = Number(process.env.SLIPWAY_TEST_RUNS ?? 8);

/** What a builder does on one call. */
const DEEDS = {
  good: (id) => ({ write: { [`${id}.txt`]: `built ${id}\n` } }),
  wrong: (id) => ({ write: { [`${id}.txt`]: `wrong ${id}\n` } }),
  dies: (id) => ({ write: { [`${id}.txt`]: `partial ${id}\n` }, exit: 1 }),
  prose: (id) => ({ write: { [`${id}.txt`]: `built ${id}\n` }, raw: "Done, I think." }),
  stops: () => ({ result: { status: "blocked" } }),
};

const sketch = fc.record({
  links: fc.array(fc.record({ back: fc.nat(6), kind: fc.constantFrom("after", "consumes", "consumes") }), {
    maxLength: 3,
  }),
  shared: fc.constantFrom([], [], ["one.md"], ["two.md"]),
  mechanical: fc.boolean(),
  lines: fc.integer({ min: 1, max: 400 }),
  mishaps: fc.array(fc.constantFrom("wrong", "dies", "prose", "stops"), { maxLength: 2 }),
  last: fc.oneof({ weight: 9, arbitrary: fc.constant("good") }, fc.constantFrom("wrong", "dies", "stops")),
  sleep: fc.constantFrom(0, 0, 0.05, 0.2),
});

/** Links only point back, so the plan has no cycle. */
const tasksOf = (sketches) =>
  sketches.map(({ links, shared, mechanical, lines }, i) => {
    const linked = (wanted) => [
      ...new Set(links.flatMap(({ back, kind }) => (kind === wanted && i ? `t${back % i}` : []))),
    ];
    const id = `t${i}`;
    return {
      id,
      title: id,
      brief: id,
      owns: [`${id}.txt`, ...shared],
      kind: mechanical ? "mechanical" : "standard",
      lines,
      produces: [{ name: id, examples: ["a line of text"] }],
      after: linked("after"),
      consumes: linked("consumes"),
      check: [id, ...linked("after"), ...linked("consumes")].map((one) => `grep -q built ${one}.txt`).join(" && "),
    };
  });

describe("random plans", () => {
  test("never let two tasks own one path at once, and rank a task above those that wait for it", () => {
    fc.assert(
      fc.property(fc.array(sketch, { minLength: 1, maxLength: 30, size: "max" }), (sketches) => {
        const { tasks } = planSchema.parse({ goal: "g", tasks: tasksOf(sketches) });
        const { graph, remaining, critical } = scheduleOf(tasks);
        expect(sortGraph(graph).order).toHaveLength(tasks.length);
        for (const [i, later] of tasks.entries()) {
          for (const earlier of tasks
            .slice(0, i)
            .filter(({ owns }) => owns.some((path) => later.owns.includes(path)))) {
            expect(startsAfter(graph, later.id, earlier.id)).toBe(true);
            expect(remaining.get(earlier.id)).toBeGreaterThan(remaining.get(later.id));
          }
        }
        for (const [i, id] of critical.slice(1).entries()) expect(predecessors(graph, id)).toContain(critical[i]);
      }),
      { seed, numRuns: 200 },
    );
  });

  test("with random failures and timings end, in a bounded number of jobs, with no checkpoint lost", {
    timeout: numRuns * 30_000,
  }, async () => {
    const runs = fc.asyncProperty(
      fc.array(sketch, { minLength: 2, maxLength: 8, size: "max" }),
      fc.integer({ min: 1, max: 6 }),
      async (sketches, jobs) => {
        const tasks = tasksOf(sketches);
        const steps = ({ mishaps, last, sleep }, id) =>
          [...mishaps, last].map((deed) => ({ ...DEEDS[deed](id), sleep }));
        const repo = new Project(
          { "README.md": "A project\n" },
          { script: Object.fromEntries(tasks.map(({ id }, i) => [`builder:${id}`, steps(sketches[i], id)])) },
        );
        try {
          const { json } = await repo.run(tasks, "--jobs", `${jobs}`);
          const graph = graphOf(planSchema.parse({ goal: "g", tasks }).tasks);
          const done = new Set(json.tasks.flatMap(({ id, status }) => (status === "done" ? id : [])));
          for (const [i, { id, status }] of json.tasks.entries()) {
            const supported = predecessors(graph, id).every((other) => done.has(other));
            expect([id, status]).toEqual([
              id,
              expect.stringMatching(
                supported ? (sketches[i].last === "good" ? /^done$/ : /^failed$/) : /^(blocked|failed)$/,
              ),
            ]);
            const calls = repo.calls("builder").filter(({ task }) => task === id).length;
            expect(calls).toBeLessThanOrEqual(sketches[i].mishaps.length + 4);
            if (!done.has(id)) continue;
            for (const ref of [json.ref, `refs/slipway/${json.run}/tasks/${id}`])
              expect(repo.git("show", `${ref}:${id}.txt`)).toBe(`built ${id}`);
          }
          expect(json.status).toBe(done.size === tasks.length ? "verified" : "failed");
        } finally {
          repo.remove();
        }
      },
    );
    await fc.assert(runs, { seed, numRuns, endOnFailure: true });
  });
});
