import { describe, test } from "vitest";
import { gateOf, project, until } from "./support/project.js";
import { builds, NODE, producer, QUICK, task } from "./support/samples.js";

const built = (repo, from = 0) =>
  repo
    .calls()
    .slice(from)
    .filter(({ role }) => role === "builder")
    .map((call) => call.task)
    .sort();

describe.concurrent("amend", () => {
  test("one requirement of ten tasks starts builders only for the tasks that cover it", async (context) => {
    const { expect } = context;
    const ids = Array.from({ length: 10 }, (_, i) => `t${i + 1}`);
    const tasks = ids.map((id, i) =>
      producer(id, { covers: [id === "t7" ? "R1" : `R${i + 1}`], consumes: id === "t2" ? ["t1"] : [] }),
    );
    const requirements = [...new Set(tasks.flatMap(({ covers }) => covers))].map((id) => ({ id, text: "It is one" }));
    const script = Object.fromEntries(
      ids.map((id) => [`builder:${id}`, [builds(id), builds(id, { body: "2", expected: 2 })]]),
    );
    script["builder:t2"] = builds("t2", { uses: "t1", body: "Math.sign(t1())" });
    const repo = project(context, QUICK, { script });
    const first = await repo.run({ goal: "Numbers", requirements, tasks });
    const before = repo.calls().length;

    const { json, stderr } = await repo.cli("amend", "R1 should be two, not one.", "--json");
    expect(json).toMatchObject({ status: "verified", amends: first.json.run });
    expect(stderr).toContain("To build for the amendment: t1, t7. Kept, and checked again at the end: t2, t3");
    expect(built(repo, before)).toEqual(["t1", "t7"]);
    expect(
      repo
        .calls()
        .slice(before)
        .map(({ role }) => role),
    ).not.toContain("planner");
    expect(repo.calls("builder").at(-1).prompt).toContain("R1 should be two, not one.");
    expect(json.requirements.map(({ status }) => status)).toEqual(Array(9).fill("PASS"));
    expect((await repo.cli("accept")).exit).toBe(0);
    expect([repo.read("src/t1.js"), repo.read("src/t10.js")]).toEqual([
      expect.stringContaining("return 2"),
      expect.stringContaining("return 1"),
    ]);
  });

  test("in plain words has the planner plan only new work, and a consumer that it breaks is caught", async (context) => {
    const { expect } = context;
    const plan = { goal: "Letters", tasks: [producer("a"), task("b", { consumes: ["a"] }), task("c")] };
    const added = { goal: "More", tasks: [producer("a", { brief: "Now two." }), task("d")] };
    const script = {
      planner: [{ result: { plan } }, { result: { plan: added } }],
      "builder:a": [builds("a"), builds("a", { body: "2", expected: 2 })],
      "builder:b": builds("b", { uses: "a", body: "a()" }),
      "builder:c": builds("c"),
      "builder:d": builds("d"),
      fixer: builds("b", { uses: "a", body: "a() - 1" }),
    };
    const repo = project(context, NODE, { script });
    await repo.cli("run", "Make letters");
    await repo.cli("approve");
    const before = repo.calls().length;
    const page = await repo.cli("amend", "no, make it two, and add d");
    expect(page).toMatchObject({
      exit: 3,
      stdout: expect.stringMatching(/2 tasks\n- a: .*- d: .*Kept as they are, and checked again at the end: b, c/s),
    });
    expect(repo.calls("planner")[1].prompt).toMatch(/Make letters.*this holds:\n\nno, make it two.*"goal": "Letters/s);
    const done = await repo.cli("approve", "--json");
    expect(done.json.status).toBe("verified");
    expect(built(repo, before)).toEqual(["a", "d"]);
    expect(repo.calls("fixer")[0].prompt).toContain("test/b.test.js > b works");
    expect(gateOf(done, "clean-room").summary).toBe("6 tests passed.");
  });

  test("during a run stops it, keeps what is finished, and carries unfinished work over", async (context) => {
    const { expect } = context;
    const slow = { write: { "src/b.js": "// half\n" }, sh: "touch $SHARED/begun; sleep 600" };
    const script = {
      "builder:a": builds("a"),
      "builder:b": [slow, builds("b", { sh: "git show HEAD:src/b.js > $SHARED/found" })],
    };
    const repo = project(context, QUICK, { script });
    const running = repo.run([task("a"), task("b", { covers: ["speed"] })]);
    await until(
      () =>
        running.text.stderr.includes("a: done") &&
        repo.calls("builder").length === 2 &&
        repo.read("../shared/begun") === "",
    );
    expect((await repo.cli("amend", "speed: make it quick", "--json")).json.status).toBe("verified");
    expect((await running).exit).toBe(130);
    expect(built(repo)).toEqual(["a", "b", "b"]);
    expect(repo.sharedLines("found")).toEqual(["// half"]);
  });

  test("of a small run is small, and after `accept` builds on the checkout", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK, {
      script: { builder: [builds("a"), builds("a", { body: "2", expected: 2 })] },
    });
    const { json } = await repo.small("Make a");
    await repo.cli("accept");
    expect(await repo.cli("amend", " ")).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("amendment is empty"),
    });
    expect((await repo.cli("amend", json.run, "make it two")).exit).toBe(0);
    expect(repo.calls().map(({ role }) => role)).toEqual(["builder", "reviewer", "builder", "reviewer"]);
    expect((await repo.cli("accept")).exit).toBe(0);
    expect(repo.git("show", "--stat", "--format=")).toMatch(/src\/a\.js +\| 2 \+-/);
  });
});
