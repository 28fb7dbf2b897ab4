import { describe, test } from "vitest";
import { recordRun } from "./support/journal.js";
import { project } from "./support/project.js";
import { NODE, producer, task } from "./support/samples.js";

const tasks = [task("a", { lines: 100 })];
const planIn = (repo, planned = tasks) => repo.file("plan.yaml", { goal: "Do the work", tasks: planned });

/** A run whose planner took 100 s and $5, which no estimate includes, and whose building took what is given. */
const pastRun = (seconds, usd, more) => ({
  tasks,
  jobs: [
    { role: "planner", turns: [0, 100], usd: usd && 5 },
    { role: "builder", task: "a", turns: [100, 110], usd },
  ],
  end: 100 + seconds,
  ...more,
});

describe.concurrent("estimates", () => {
  test("start from the published rates, then follow the median of the repository's verified runs", async (context) => {
    const { expect } = context;
    const repo = project(context, NODE);
    const lint = (...args) => repo.cli("lint", planIn(repo), ...args);
    expect((await lint()).stdout).toContain("Estimate: about 3 min and $0.63 (from the rates of published runs)");

    recordRun(repo, "unpriced", pastRun(40));
    expect((await lint()).stdout).toContain(
      "about 40 s and $0.63 (the time from 1 earlier run in this repository, the cost from the rates of published runs)",
    );

    recordRun(repo, "usual", pastRun(60, 2));
    recordRun(repo, "overnight", pastRun(30_000, 3));
    recordRun(repo, "failed", pastRun(20, 19, { status: "failed" }));
    recordRun(repo, "small", pastRun(20, 19, { flow: "small" }));
    const { estimate } = (await lint("--json")).json;
    expect(estimate).toEqual({ seconds: expect.closeTo(60), usd: expect.closeTo(2.5), runs: { seconds: 3, usd: 2 } });
  });

  test("on the approval page grow with the plan, from what was learnt", async (context) => {
    const repo = project(context, NODE);
    recordRun(repo, "earlier", pastRun(60, 1.26));
    const { exit, stdout } = await repo.cli("run", "--plan", planIn(repo, [...tasks, task("b", { lines: 100 })]));
    context.expect(exit).toBe(3);
    context.expect(stdout).toContain("Estimate: about 60 s and $1.72 (from 1 earlier run in this repository)");
  });

  test("leave the small model a mechanical task that only waits for its producer", async (context) => {
    const repo = project(context, NODE);
    const planned = [producer("a", { lines: 200 }), task("b", { kind: "mechanical", lines: 20, consumes: ["a"] })];
    const { json } = await repo.cli("lint", planIn(repo, planned), "--json");
    context.expect(json.critical).toEqual(["a", "b"]);
    context.expect(json.tasks.map(({ tier }) => tier)).toEqual(["middle", "small"]);
  });
});
