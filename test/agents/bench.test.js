import { test } from "vitest";
import { floorOf } from "../../bench/chain.js";
import { sum } from "../../bench/figures.js";
import { replay } from "../../bench/replay.js";
import { publishedWorkloads } from "../../bench/workloads.js";
import { publishedIn } from "../support/published.js";

test("the benchmark replays a run through Claude Code, and charges slipway's own roles", async (context) => {
  const { expect } = context;
  const [workload] = publishedWorkloads(publishedIn(context));
  // 45 s of thought and 50 of writing, whose last brief is the longest task's; then it, its review and its fix.
  expect(floorOf(workload)).toBe(45 + 50 + 100 + 30 + 10);

  const run = await replay(workload, { scale: 0.001, sandbox: false });
  const played = run.conversations.map(
    ({ role, exchanges, extra }) =>
      `${role}: ${exchanges.length} calls, ${sum(exchanges, ({ tokens }) => tokens.output)} out${extra ? ", extra" : ""}`,
  );
  expect(played.sort()).toEqual([
    "builder: 2 calls, 8000 out",
    "builder: 3 calls, 6000 out",
    "planner: 1 calls, 7885 out",
    "reviewer: 2 calls, 1660 out",
    "task-reviewer: 4 calls, 4000 out",
    "tester: 3 calls, 6000 out, extra",
    "verifier: 2 calls, 3000 out, extra",
  ]);
  expect(run.unscripted).toBe(0);
  expect(run.usd).toBeCloseTo(run.json.usd, 4);
  expect(run.model).toBe(235);
  expect(run.wall).toBeCloseTo(run.seconds + 0.999 * 235);
  expect(run.json.gates.find(({ gate }) => gate === "hidden").status).toBe("pass");
});
