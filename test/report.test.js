import { describe, test } from "vitest";
import { recordRun } from "./support/journal.js";
import { project } from "./support/project.js";
import { builds, QUICK, task } from "./support/samples.js";

const tokens = (cacheRead, cacheWrite) => ({ input: 0, output: 100, cacheRead, cacheWrite });
const pathOf = ({ json }) => json.path.map(({ role, task, seconds }) => [role, task ?? "", Math.round(seconds)]);

describe.concurrent("slipway report", () => {
  test("adds up by role, model and task, and follows what each job waited for", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK);
    recordRun(repo, "one", {
      tasks: [task("a"), task("b", { after: ["a"] }), task("aside")],
      jobs: [
        { role: "planner", model: "opus", turns: [1, 20, 20, 30], usd: 0.5, tokens: tokens(0, 1000) },
        { role: "builder", task: "a", turns: [31, 60, 64, 70], usd: 0.2, tokens: tokens(9000, 1000) },
        // It ends while a is checked, but b didn't wait for it.
        { role: "builder", task: "aside", model: "haiku", turns: [31, 78], usd: 0.01, tokens: tokens(3000, 1000) },
        { role: "builder", task: "b", turns: [80, 100], usd: 0.1, tokens: tokens(3000, 1000) },
        { role: "tester", turns: [21, 104], usd: 0.05, tokens: tokens(0, 1000) },
        { role: "reviewer", key: "final/all/1", model: "opus", turns: [105, 115], usd: 0.3 },
      ],
      end: 120,
    });
    const report = await repo.cli("report", "--json");
    const column = (key, field) => report.json.spend[key].map((row) => [row.name, Number(row[field].toFixed(2))]);
    expect(column("role", "usd")).toEqual([
      ["planner", 0.5],
      ["builder", 0.31],
      ["reviewer", 0.3],
      ["tester", 0.05],
    ]);
    expect(column("model", "seconds")).toEqual([
      ["opus", 39],
      ["sonnet", 138],
      ["haiku", 47],
    ]);
    expect(column("task", "cacheHitRate")).toEqual([
      ["a", 0.9],
      ["b", 0.75],
      ["aside", 0.75],
    ]);
    expect(report.json.cacheHitRate).toBe(0.75);
    expect(pathOf(report)).toEqual([
      ["slipway", "", 1],
      ["planner", "", 29],
      ["slipway", "", 1],
      ["builder", "a", 29],
      ["slipway", "", 4],
      ["builder", "a", 6],
      ["slipway", "", 10],
      ["builder", "b", 20],
      ["slipway", "", 5],
      ["reviewer", "", 10],
      ["slipway", "", 5],
    ]);
    const { stdout } = await repo.cli("report");
    expect(stdout).toMatch(/By task\n +a +1× +35 s +\$0\.20 +90% cached/);
    expect(stdout).toContain("The provider's cache held 75% of the input tokens.");
    expect(stdout).toMatch(/ 20 s +builder b \(sonnet\)/);
    expect(stdout).toContain("slipway's own share of that path: 26 s of 2 min (22%)");
  });

  test("charges slipway neither for a wait for a slot, nor for the user's time, nor for a crash", async (context) => {
    const repo = project(context, QUICK);
    recordRun(repo, "one", {
      settings: { jobs: 1 },
      tasks: [task("a"), task("b")],
      jobs: [
        { role: "builder", task: "a", turns: [501, 510] },
        { role: "builder", task: "b", turns: [511, 9010] },
      ],
      more: [
        [1, { type: "stop", stop: { key: "approval/1" } }],
        [500, { type: "step", key: "approval/1" }],
        [520, { type: "note", text: "The last entry before the crash." }],
        [9000, { type: "status", status: "running" }],
      ],
      end: 9012,
    });
    context.expect(pathOf(await repo.cli("report", "--json"))).toEqual([
      ["slipway", "", 2],
      ["builder", "a", 9],
      ["slipway", "", 1],
      ["builder", "b", 19],
      ["slipway", "", 2],
    ]);
  });

  test("of a real run has a path as long as the run, and no price where the agent gave none", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK, { script: { "builder:a": builds("a"), "builder:b": builds("b") } });
    expect((await repo.run([task("a"), task("b", { after: ["a"] })])).exit).toBe(0);
    const { json } = await repo.cli("report", "--json");
    const agents = json.path.filter(({ job }) => job);
    expect(agents.map(({ task }) => task)).toEqual(["a", "b", undefined]);
    expect(agents.reduce((sum, { seconds }) => sum + seconds, json.own.seconds)).toBeCloseTo(json.seconds, 0);
    expect(json.spend.role.map(({ usd }) => usd)).toEqual([null, null, null]);
    expect(json.cacheHitRate).toBeNull();
  });
});

describe.concurrent("slipway list --status", () => {
  const VALID = "running, paused, interrupted, verified, failed, accepted, discarded";
  const idsOf = ({ json }) => json.map(({ run }) => run);
  const rowsOf = ({ stdout }) => stdout.match(/.+/g).map((line) => line.trim().split(/ {2,}/));

  /** A project with runs named a, b, c and so on, the oldest first. */
  function withRuns(context, ...statuses) {
    const repo = project(context, QUICK);
    for (const [i, status] of statuses.entries())
      recordRun(repo, "abcdef"[i], { request: "Do it", jobs: [], from: i * 1000, end: 1, status });
    return repo;
  }

  test("shows only the runs with that status", async (context) => {
    const listed = await withRuns(context, "failed", "verified", "failed").cli("list", "--status", "failed");
    context.expect(listed.exit).toBe(0);
    context.expect(rowsOf(listed)).toEqual([
      ["a", "failed", "Do it"],
      ["c", "failed", "Do it"],
    ]);
  });

  test("repeated, shows the runs with any of them, once each and in the usual order", async (context) => {
    const { expect } = context;
    const repo = withRuns(context, "failed", "paused", "verified", "failed");
    const filter = ["--status", "paused", "--status", "failed", "--status", "paused"];
    expect(idsOf(await repo.cli("list", "--json"))).toEqual(["a", "b", "c", "d"]);
    expect(idsOf(await repo.cli("list", "--json", ...filter))).toEqual(["a", "b", "d"]);
    expect(rowsOf(await repo.cli("list", ...filter)).map(([run]) => run)).toEqual(["a", "b", "d"]);
  });

  test("with --json, gives the same fields as without a filter", async (context) => {
    const { json } = await withRuns(context, "accepted", "discarded").cli("list", "--status", "accepted", "--json");
    context.expect(json).toEqual([
      {
        run: "a",
        status: "accepted",
        ref: "refs/slipway/a/result",
        goal: "Do it",
        started: "1970-01-01T00:00:00.000Z",
      },
    ]);
  });

  test("takes a run whose process has died as interrupted, not as running", async (context) => {
    const repo = withRuns(context, "running");
    context.expect(idsOf(await repo.cli("list", "--status", "interrupted", "--json"))).toEqual(["a"]);
    context.expect(idsOf(await repo.cli("list", "--status", "running", "--json"))).toEqual([]);
  });

  test("says so when no run matches, and succeeds", async (context) => {
    const { expect } = context;
    const repo = withRuns(context, "verified");
    expect(await repo.cli("list", "--status", "failed", "--status", "paused", "--status", "failed")).toMatchObject({
      exit: 0,
      stdout: "No run has the status failed or paused.\n",
    });
    expect(await repo.cli("list", "--status", "failed", "--json")).toMatchObject({ exit: 0, json: [] });
    expect((await withRuns(context).cli("list")).stdout).toBe("This repository has no run yet.\n");
  });

  test("refuses an unknown status as bad usage, and lists the valid ones", async (context) => {
    const { expect } = context;
    const repo = withRuns(context, "failed");
    for (const unknown of ["done", "Failed", "failed,paused", ""])
      expect(await repo.cli("list", "--status", "failed", "--status", unknown)).toMatchObject({
        exit: 2,
        stdout: "",
        stderr: expect.stringContaining(`'${unknown}' is invalid. It must be one of: ${VALID}.`),
      });
    expect(await repo.cli("list", "--status", "done", "--json")).toMatchObject({
      exit: 2,
      json: { error: expect.stringContaining(VALID) },
    });
  });

  test("names the statuses in its help", async (context) => {
    const { stdout } = await withRuns(context).cli("help", "list");
    context.expect(stdout.replace(/\s+/g, " ")).toContain(`--status <status> only runs with this status: ${VALID}`);
  });
});
