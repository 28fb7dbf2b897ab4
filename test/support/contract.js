import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "vitest";
import { until } from "./project.js";
import { builds } from "./samples.js";

export const SMALL = ["run", "Add a", "--flow", "small", "--yes", "--json"];
const STALL = 3600;
const unfit = '{ "status": "done" }';

/**
 * The tests that every driver must pass. `start(context, steps)` starts a small run whose builder follows `steps`, a
 * command agent's script with the last step repeated, and gives `{ user, ended, told }`. `told()` is what the builder
 * was told before each step, and whether that began a new conversation, as each does with a `fresh` driver.
 */
export function driverContract(start, { fresh = false } = {}) {
  test("a bad result and a failed gate are answered with the work kept, and a good one is accepted", async (context) => {
    const { expect } = context;
    const mend = { write: { "src/a.js": builds("a").write["src/a.js"] } };
    const { user, ended, told } = await start(context, [builds("a", { body: "2", raw: unfit }), {}, mend]);
    const run = await ended;
    expect([run.exit, run.json.status], run.all).toEqual([0, "verified"]);
    expect(told()).toEqual([
      { fresh: true, text: expect.stringContaining("# Task change") },
      { fresh, text: expect.stringMatching(/doesn't fit its schema.*status.*executive_summary/s) },
      { fresh, text: expect.stringMatching(/Gate `check` failed.*a works/s) },
    ]);
    expect(run.json.jobs).toBe(fresh ? 4 : 2);
    expect(user.git("show", `${run.json.ref}:src/a.js`)).toContain("return 1");
    expect(user.git("show", `${run.json.ref}:test/a.test.js`)).toContain("a works");
  });

  test("results that are always bad are asked for three times", async (context) => {
    const { expect } = context;
    const { user, ended, told } = await start(context, [builds("a", { raw: unfit }), { raw: unfit }]);
    const run = await ended;
    expect([run.exit, run.json.reason], run.all).toEqual([1, expect.stringContaining("no usable result in 3 tries")]);
    expect(told()).toHaveLength(3);
    expect(user.keeps("export function a()")).toBe(true);
  });

  test("stop saves the work", async (context) => {
    const { expect } = context;
    const { user, ended } = await start(context, [{ write: { "src/a.js": "// Half done.\n" }, sleep: STALL }]);
    const workspaces = join(user.home, ".cache/slipway");
    await until(() => holds(workspaces, "src/a.js"), "the builder's file");
    expect((await user.cli("stop", "--json")).json.status).toBe("interrupted");
    expect((await ended).exit).toBe(130);
    expect(user.keeps("Half done")).toBe(true);
  });
}

function holds(folder, path) {
  return spawnSync("find", [folder, "-path", `*/${path}`, "-size", "+0"]).stdout.length > 0;
}
