import { execFileSync, spawnSync } from "node:child_process";
import { describe, test } from "vitest";
import { project } from "./support/project.js";
import { NODE, nodeTest, QUICK } from "./support/samples.js";
import {
  CHANGE,
  codeOf,
  deltaOf,
  FOLDER,
  filesOf,
  idOf,
  MARKER,
  makes,
  plans,
  sdd,
  testOf,
  WRITERS,
} from "./support/sdd.js";

/** The files that hold the marker, and whether any git object does, reachable or not. */
function traces({ root, home, env }) {
  const files = spawnSync("grep", ["-rl", MARKER, root, home], { encoding: "utf8" }).stdout.split("\n").filter(Boolean);
  const objects = execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], { cwd: root, env });
  return objects.includes(MARKER) ? [...files, "a git object"] : files;
}

describe.concurrent("applying and verifying a change", () => {
  test("builds one phase of Agent Teams Lite's change test first, and a discard unticks it", async (context) => {
    const { expect } = context;
    const tasks = "## Phase 1: First\n- 1.1 Write one\n\n## Phase 2: Second\n- 2.1 Write two\n";
    const files = {
      ...NODE,
      "openspec/config.yaml": "rules:\n  apply:\n    tdd: true\n",
      [`${FOLDER}/specs/numbers/spec.md`]: deltaOf({ one: 1, two: 2 }).replace("ADDED ", ""),
      [`${FOLDER}/tasks.md`]: tasks,
    };
    const builder = [
      { write: { "test/one.test.js": nodeTest("", { "always passes": "" }) } },
      makes("one", 1),
      { write: codeOf("one", 0) },
      { write: codeOf("one", "0 + 1") },
      { write: codeOf("one", 1) },
    ];
    const made = project(context, files, { script: { planner: plans({ one: "T1.1" }), builder } });

    expect((await sdd(made, "apply", "--phase", "3")).stderr).toContain("has no phase 3. Its phases are 1, 2.");
    const paused = await made.cli("sdd", "apply", "--phase", "1");
    expect(paused.exit, paused.all).toBe(3);
    expect((await sdd(made, "apply")).stderr).toContain("of this change is paused. Go on with `slipway approve");
    const applied = await made.cli("approve", "--comment", "Look again", "--yes", "--json");
    expect(
      applied.json.requirements.map(({ id }) => id),
      applied.all,
    ).toEqual([idOf("one"), "T1.1"]);
    expect(made.calls("builder").map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining("This is the red step"),
      expect.stringMatching(/No new test fails without the code[\s\S]*This is the red step/),
      expect.stringMatching(/Seen to fail before the code.*src\/one.js were undone[\s\S]*This is the green step/),
      expect.stringMatching(/FAIL test\/one.test.js[\s\S]*This is the green step/),
      expect.stringContaining("This is the refactoring step"),
    ]);
    expect(made.git("show", `${applied.json.ref}:src/one.js`)).toBe("export const one = () => 1;");
    expect(made.read(`${FOLDER}/tasks.md`)).toBe(tasks.replace("- 1.1", "- [x] 1.1"));
    await made.cli("discard", "--yes");
    expect(made.read(`${FOLDER}/tasks.md`)).toBe(tasks.replace("- 1.1", "- [ ] 1.1"));
  });

  test("takes each scenario's result only from a test that ran, and a failure blocks the archive", async (context) => {
    const { expect } = context;
    const files = {
      ...NODE,
      ...filesOf(),
      "openspec/config.yaml": "slipway:\n  coverage_threshold: 100\n",
      [`${FOLDER}/specs/numbers/spec.md`]: deltaOf({ one: 1, two: 2, three: 3 }),
      ...codeOf("one", 0),
      ...testOf("one", 1),
      "src/two.js": "export const two = () => 2;\nexport function unused() {\n  return 0;\n}\n",
      ...testOf("two", 2, "gives two"),
    };
    const shown_by = [
      { scenario: idOf("one"), tests: ["test/add.test.js > adds"] },
      { scenario: idOf("two"), tests: ["test/two.test.js > gives two"] },
      { scenario: idOf("three"), tests: ["test/three.test.js > was never written"] },
    ];
    const made = project(context, files, { script: { auditor: { result: { shown_by } } } });

    const { exit, json, all } = await sdd(made, "verify");
    expect(exit, all).toBe(1);
    expect(json.sdd.matrix.map(({ status }) => status)).toEqual(["FAIL", "PASS", "SKIP"]);
    expect(json.sdd.issues.map(({ severity, problem }) => `${severity}: ${problem}`)).toEqual([
      "CRITICAL: These items of the task list are not done: 1.1, 2.1.",
      expect.stringMatching(/^CRITICAL: `node --test` exited 1: 3 passed, 1 failed/),
      `CRITICAL: ${idOf("one")} is not met: numbers / one / Called.`,
      `WARNING: ${idOf("three")} is not shown by a test: numbers / three / Called.`,
      expect.stringMatching(/^CRITICAL: Coverage is \d\d\.\d+%, against a threshold of 100%/),
    ]);
    expect((await sdd(made, "archive", CHANGE)).stderr).toContain(`${CHANGE} failed its verification`);
  });

  test("leaves no artifact text on disk once a change in the none store has ended", async (context) => {
    const { expect } = context;
    const script = {
      ...WRITERS,
      planner: plans({ one: "T1.1", two: "T2.1" }),
      "builder:one": makes("one", 1),
      "builder:two": makes("two", 2),
    };
    const made = project(context, QUICK, { script });
    await sdd(made, "new", CHANGE, `Give me numbers, ${MARKER}`);
    expect(traces(made)).not.toEqual([]);
    expect((await sdd(made, "abort", CHANGE)).json).toMatchObject({ store: "none", aborted: true });
    expect(traces(made)).toEqual([]);

    await sdd(made, "ff", CHANGE, `Give me numbers, ${MARKER}`);
    const applied = await sdd(made, "continue");
    expect(applied.json, applied.all).toMatchObject({ flow: "sdd-apply", status: "verified" });
    const verified = await sdd(made, "continue");
    expect(verified.json.sdd, verified.all).toMatchObject({
      passed: true,
      subject: expect.stringContaining(applied.json.run),
    });
    expect(verified.json.next).toBe(
      `slipway accept ${applied.json.run}, then slipway sdd archive ${CHANGE} --store none`,
    );
    expect((await sdd(made, "archive", CHANGE)).stderr).toContain(`Go on with \`slipway accept ${applied.json.run}\``);
    await made.cli("accept");
    expect((await sdd(made, "archive", CHANGE)).json.archived).toBe(true);
    expect(traces(made)).toEqual([]);
    expect(made.git("status", "--porcelain", "--ignored")).toBe("");
    expect(made.git("for-each-ref", "refs/slipway")).toBe("");
    expect(made.read("src/two.js")).toBe("export const two = () => 2;\n");
  });
});
