import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, test } from "vitest";
import { floorOf } from "../bench/chain.js";
import { sum } from "../bench/figures.js";
import { readPublished } from "../bench/published.js";
import { replay } from "../bench/replay.js";
import { describeGraph, drawnWorkloads, publishedWorkloads } from "../bench/workloads.js";
import { project } from "./support/project.js";

/** A made-up run, in the columns of the published ones. */
const DATA = {
  "runs.csv": `run,wall_seconds,cost_usd,plan_write_seconds,sonnet_output_tokens,haiku_output_tokens
tiny,400,2,50,18000,0
`,
  "agents.csv": `run,role,model,label,calls,seconds,lines,peak_context,cache_read,cache_write,output_estimate
tiny,builder,sonnet,T1,3,100,7,14677,20000,10000,3000
tiny,builder,sonnet,T2,2,40,14,8677,5000,4000,4000
tiny,reviewer,sonnet,a,2,30,,6677,5000,2000,
tiny,fixer,sonnet,a,2,10,,5677,5000,1000,
tiny,final-reviewer,opus,final,2,20,,7677,5000,3000,
`,
};

const publishedIn = (context) => readPublished(project(context, DATA, { init: false }).root);

describe.concurrent("the benchmark", () => {
  test("gives each agent its recorded seconds, its share of the billed output, and its recorded input", (context) => {
    const { expect } = context;
    const [{ parts }] = publishedIn(context);
    const total = (field) => parts.map(({ steps }) => Math.round(sum(steps, (step) => step[field])));
    expect(total("seconds")).toEqual([100, 40, 30, 10, 20]);
    expect(total("output")).toEqual([6000, 8000, 3000, 1000, 1660]);
    expect(total("growth")).toEqual([10_000, 4000, 2000, 1000, 3000]);
    // Contexts of 4,677, 10,646 and 14,677 tokens add up to the recorded 30,000.
    expect(parts[0].steps[0].growth).toBeCloseTo(5969, -1);
  });

  test("replays all of that through Claude Code, and charges the roles that only slipway has", async (context) => {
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

  test("draws the same graphs from one seed, and others from the next", (context) => {
    const [run] = publishedIn(context);
    const graphs = (seed) => drawnWorkloads(Array(6).fill(run), seed, 2).map(describeGraph);
    context.expect(graphs(7)).toEqual(graphs(7));
    context.expect(new Set([...graphs(7), ...graphs(8)]).size).toBe(4);
  });

  test("says when the published runs are absent", (context) => {
    const { root } = project(context, {}, { init: false });
    const main = fileURLToPath(new URL("../bench/run.js", import.meta.url));
    const ran = spawnSync(process.execPath, [main, "--only", "replays", "--data", root], {
      env: { HOME: root },
      encoding: "utf8",
    });
    context.expect(ran.status).toBe(2);
    context.expect(ran.stderr).toBe(`The published runs are absent from ${root}, so not measured: replays.\n`);
  });
});
