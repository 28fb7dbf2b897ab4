import { describe, test } from "vitest";
import { recordRun } from "./support/journal.js";
import { addTests } from "./support/languages.js";
import { gateOf, project } from "./support/project.js";
import { ADD_TESTS, builds, NODE } from "./support/samples.js";

describe.concurrent("slipway verify", () => {
  test("runs a run's gates again with no agent, and judges what its ref holds now", async (context) => {
    const { expect } = context;
    const repo = project(context, NODE, { script: { builder: builds("one") } });
    const { json } = await repo.small();
    const again = await repo.cli("verify", "--json");
    expect([again.exit, again.json.status, again.json.run]).toEqual([0, "verified", json.run]);
    expect(gateOf(again, "red-green")).toMatchObject({ status: "pass", task: "change", notes: ["Weak proof"] });
    expect(gateOf(again, "clean-room").evidence).toMatchObject([
      {
        command: "node --test",
        exit: 0,
        counts: { pass: 3, fail: 0, skip: 0 },
        tree: repo.git("rev-parse", `${json.ref}^{tree}`),
      },
    ]);

    repo.git("checkout", "-q", "--detach", json.ref);
    repo.commit({ "src/one.js": "export const one = () => 2;\n" });
    repo.git("update-ref", json.ref, "HEAD");
    const moved = await repo.cli("verify", json.run);
    expect(moved.exit).toBe(1);
    expect(moved.stdout).toMatch(/clean-room +FAILED +1 test failed: test\/one.test.js > one works/);
    expect(repo.calls()).toHaveLength(2);
  });

  test("lists a branch's changed tests, which --retests allows, and takes its settings from the base", async (context) => {
    const { expect } = context;
    const repo = project(context, NODE);
    repo.git("checkout", "-q", "-b", "absolute");
    repo.commit({
      "slipway.yaml": "test: exit 0\n",
      "src/add.js": "export const add = (a, b) => Math.abs(a + b);\n",
      ...addTests({ ...ADD_TESTS, "adds negatives": "assert.equal(add(-2, -3), 5);" }),
    });
    repo.git("checkout", "-q", "main");
    repo.commit({ "later.txt": "The base has moved on.\n" });

    const refused = await repo.cli("verify", "absolute", "--base", "main");
    expect(refused.exit).toBe(1);
    expect(refused.stdout).toMatch(/tamper +FAILED +1 existing test changed[\s\S]*name their files with --retests/);

    const allowed = await repo.cli("verify", "absolute", "--base", "main", "--retests", "./test/add.test.js", "--json");
    expect([allowed.exit, allowed.json.changedTests]).toEqual([0, ["test/add.test.js:7 (adds negatives)"]]);
    expect(gateOf(allowed, "clean-room").evidence[0].command).toBe("node --test");
    expect(gateOf(allowed, "red-green").status).toBe("pass");
    expect([repo.calls(), repo.git("status", "--porcelain"), repo.git("for-each-ref", "refs/slipway")]).toEqual([
      [],
      "",
      "",
    ]);
  });

  test("says what is wrong with its arguments", async (context) => {
    const repo = project(context, NODE);
    recordRun(repo, "asked", {
      flow: "spike",
      tasks: [{ id: "a", title: "A", brief: "A", owns: ["a"] }],
      jobs: [],
      end: 1,
    });
    for (const [args, message] of [
      [["asked"], "builds no change to verify"],
      [["topic"], '"topic" is not a run. To verify a branch'],
      [["topic", "--base", "main"], '"topic" is not a branch or commit'],
      [["--base", "main"], "there is no change to verify"],
    ]) {
      const { exit, stderr } = await repo.cli("verify", ...args);
      context.expect([exit, stderr]).toEqual([2, context.expect.stringContaining(message)]);
    }
  });
});
