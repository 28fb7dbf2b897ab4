import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, test } from "vitest";
import { sum } from "../bench/figures.js";
import { describeGraph, drawnWorkloads } from "../bench/workloads.js";
import { project } from "./support/project.js";
import { publishedIn } from "./support/published.js";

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
