import { describe, test } from "vitest";
import { project } from "./support/project.js";
import { NODE } from "./support/samples.js";
import { ARTIFACTS, CHANGE, deltaOf, FOLDER, idOf, makes, plans, sdd, stages, WRITERS } from "./support/sdd.js";
import { openspec } from "./support/specs.js";

describe.concurrent("a spec-driven change", () => {
  test("goes from new to archive, with an edited requirement built again on the way", async (context) => {
    const { expect } = context;
    const script = {
      ...WRITERS,
      specifier: [{ write: { [`${FOLDER}/specs/numbers/spec.md`]: "Some prose.\n" } }, WRITERS.specifier],
      planner: [plans({ one: "T1.1" }), plans({ one: "T1.1", two: "T2.1" })],
      "builder:one": [makes("one", 1, { [`${FOLDER}/tasks.md`]: "All done.\n" }), {}],
      "builder:two": [makes("two", 2), makes("two", 22)],
      auditor: { result: { findings: [{ severity: "suggestion", file: "src/one.js", problem: "Name it better." }] } },
    };
    const config = "schema: spec-driven\nslipway:\n  coverage_threshold: 80\n";
    const made = project(context, { ...NODE, "openspec/config.yaml": config }, { script });

    const begun = await sdd(made, "new", CHANGE, "Give me numbers");
    expect(begun.json, begun.all).toMatchObject({ status: "verified", next: `slipway sdd continue ${CHANGE}` });
    const planned = await sdd(made, "ff");
    expect(
      planned.json.sdd.phases.map(({ phase }) => phase),
      planned.all,
    ).toEqual(["specs", "design", "tasks"]);
    expect(made.calls("specifier")[1].prompt).toContain("spec.md:1: there is no requirement to apply");
    expect(made.calls("task-writer")[0].prompt).toContain("Give me numbers");
    expect(made.calls("proposer")).toHaveLength(1);
    for (const [name, text] of Object.entries(ARTIFACTS)) expect(made.read(`${FOLDER}/${name}`)).toBe(text);
    expect(await openspec(made, "validate", CHANGE, "--strict")).toMatchObject({ exit: 0 });

    const applied = await sdd(made, "apply");
    expect(applied.json.sdd.ticked, applied.all).toEqual(["1.1", "2.1"]);
    expect(made.calls("planner")[1].prompt).toContain(`uncovered requirement "${idOf("two")}"`);
    expect(made.calls("planner")[1].prompt).toContain('uncovered requirement "T2.1"');
    expect(applied.stderr).toContain("tasks.md is one of the change's artifacts");

    made.write({ [`${FOLDER}/specs/numbers/spec.md`]: deltaOf({ one: 1, two: 22 }) });
    expect(await stages(made)).toMatchObject({ design: "done", tasks: "stale", apply: "stale", verify: "ready" });
    const before = made.calls().length;
    const amended = await made.cli("amend", "--json");
    expect(amended.json.status, amended.all).toBe("verified");
    const again = made
      .calls()
      .slice(before)
      .filter(({ role }) => role === "builder" || role === "planner");
    expect(again.map(({ task }) => task)).toEqual(["two"]);
    expect(again[0].prompt).toMatch(/## Its specs.*THEN it gives 22.*## Its design/s);
    expect(again[0].prompt).toMatch(/already built.*this scenario now reads with "22" in place of "2"/s);

    // With no id: the runs that wrote artifacts are not open.
    const accepted = await made.cli("accept");
    expect(accepted.exit, accepted.all).toBe(0);
    const verified = await sdd(made, "verify");
    expect(verified.json.sdd, verified.all).toMatchObject({
      passed: true,
      coverage: { threshold: 80, measured: 100 },
      matrix: [{ status: "PASS" }, { status: "PASS", shownBy: `test/two.test.js > ${idOf("two")} gives 22` }],
      issues: [{ severity: "SUGGESTION", problem: "src/one.js: Name it better." }],
      next: `slipway sdd archive ${CHANGE}`,
    });
    expect(made.read(`${FOLDER}/verify-report.md`)).toContain("**Verdict**: PASS\n");
    expect((await sdd(made, "archive", CHANGE)).json).toMatchObject({ archived: true, warnings: [] });
    expect(made.read("openspec/specs/numbers/spec.md")).toContain("it gives 22");
  });
});
