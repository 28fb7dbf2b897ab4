import { describe, test } from "vitest";
import { gateOf, project } from "./support/project.js";
import { builds, chain, critical, NODE, producer, QUICK, task } from "./support/samples.js";

const waitFor = (name) => `until [ -e $SHARED/${name} ]; do sleep 0.03; done`;
const waitForDone = (id) =>
  `until git -C "$(cat ../origin)" for-each-ref | grep -q tasks/${id}; do sleep 0.03; done; sleep 0.3`;
const states = ({ json }) => Object.fromEntries(json.tasks.map(({ id, status }) => [id, status]));
const callsOf = (repo, id) => repo.calls("builder").filter((call) => call.task === id);

describe.concurrent("the scheduler", () => {
  test("starts a whole chain of consumers at once, each in a workspace of its own, and checks them on the real code", async (context) => {
    const { expect } = context;
    const { tasks, script } = chain(4, {
      sh: "echo >> $SHARED/in; until [ $(wc -l < $SHARED/in) = 4 ]; do sleep 0.03; done",
    });
    const repo = project(context, NODE, { script });
    const ran = await repo.run(tasks);
    expect(ran).toMatchObject({ exit: 0, json: { status: "verified", critical: ["t1", "t2", "t3", "t4"] } });
    expect(new Set(repo.calls("builder").map(({ cwd }) => cwd)).size).toBe(4);
    expect(callsOf(repo, "t2")[0].prompt).toMatch(
      /t1\(\): number\n +example: t1\(\) is a number.*src\/t2\.js:\n```\nexport function t2/s,
    );
    expect(repo.git("show", `refs/slipway/${ran.json.run}/tasks/t2:src/t1.js`)).toContain("return 1");
    expect(repo.git("show", `refs/slipway/${ran.json.run}/tasks/t2:src/t3.js`)).toContain("not built yet");
    expect(
      repo
        .calls("reviewer")
        .flatMap((call) => call.task ?? [])
        .sort(),
    ).toEqual(["t2", "t3"]);
    expect((await repo.cli("diff")).stdout).toContain("+  return t3() + 1;");
    expect((await repo.cli("list")).stdout).toBe(`${ran.json.run}  verified  Do the work\n`);
    expect(repo.git("status", "--short")).toBe("");
  });

  test("with one slot, takes the longest remaining path first, and a waiting consumer holds no slot", async (context) => {
    const script = {
      "builder:short": builds("short"),
      "builder:user": builds("user", { uses: "lib", body: "lib()" }),
      "builder:lib": builds("lib"),
      "builder:next": builds("next"),
    };
    const repo = project(context, QUICK, { script });
    const tasks = [
      task("short", { lines: 1 }),
      producer("lib", { lines: 100 }),
      task("user", { consumes: ["lib"], lines: 300 }),
      task("next", { after: ["user"] }),
    ];
    context.expect((await repo.run(tasks, "--jobs", "1")).exit).toBe(0);
    context.expect(repo.calls("builder").map((call) => call.task)).toEqual(["user", "lib", "short", "next"]);
  });

  test("runs the owners of one path in plan order, each on the other's work", async (context) => {
    const append = (id) => ({ sh: `echo ${id} >> NOTES.md` });
    const repo = project(context, QUICK, {
      script: { "builder:a": { ...append("a"), sleep: 0.3 }, "builder:b": append("b"), "builder:c": append("c") },
    });
    const { json } = await repo.run(
      ["a", "b", "c"].map((id) => task(id, { owns: [id === "b" ? "*.md" : "NOTES.md"], proof: "none" })),
    );
    context.expect(repo.git("show", `${json.ref}:NOTES.md`)).toBe("a\nb\nc");
  });

  test("gives the small model mechanical work off the critical path, moves it up when it stops, and obeys a role's settings", async (context) => {
    const { expect } = context;
    const stops = {
      write: { "src/easy.js": "// half done\n" },
      result: { status: "blocked", executive_summary: "Which unit?" },
    };
    const script = {
      "builder:long": builds("long"),
      "builder:easy": [stops, builds("easy", { sh: "git show HEAD:src/easy.js > $SHARED/found" })],
    };
    const repo = project(context, QUICK, {
      script,
      settings: { roles: { reviewer: { model: "mine", effort: "low" } } },
    });
    expect(
      (await repo.run([task("long", { kind: "mechanical", lines: 300 }), task("easy", { kind: "mechanical" })])).exit,
    ).toBe(0);
    expect(callsOf(repo, "long").map(({ model }) => model)).toEqual(["sonnet"]);
    expect(callsOf(repo, "easy").map(({ model }) => model)).toEqual(["haiku", "sonnet"]);
    expect(repo.sharedLines("found")).toEqual(["// half done"]);
    expect(repo.calls("reviewer")).toMatchObject([{ model: "mine", effort: "low" }]);
  });
});

describe.concurrent("the seam check", () => {
  test("checks a consumer again when its producer's candidate is replaced, and never blames it for that", async (context) => {
    const { expect } = context;
    const script = {
      "builder:a": [builds("a", { body: "2", sh: waitFor("b") }), builds("a")],
      "builder:b": builds("b", { uses: "a", body: "a() + 1", expected: 2, sh: "touch $SHARED/b" }),
    };
    const repo = project(context, NODE, { script });
    expect((await repo.run([producer("a"), task("b", { consumes: ["a"] })])).exit).toBe(0);
    expect([callsOf(repo, "a").length, callsOf(repo, "b").length]).toEqual([2, 1]);
    expect(callsOf(repo, "a")[1].prompt).toMatch(/Gate `check` failed.*FAIL test\/a\.test\.js > a works.*2 !== 1/s);
  });

  test("sends back a consumer that misread the contract, with the real producer in its workspace", async (context) => {
    const second = builds("b", { uses: "a", body: "a() + 1", expected: 2, sh: "cp src/a.js $SHARED/seen" });
    const repo = project(context, QUICK, {
      script: {
        "builder:a": builds("a"),
        "builder:b": [builds("b", { uses: "a", body: "a().length", expected: 2 }), second],
      },
    });
    context.expect((await repo.run([producer("a"), task("b", { consumes: ["a"] })])).exit).toBe(0);
    context.expect(repo.sharedLines("seen")).toContain("  return 1;");
  });

  test("blocks the consumers of a producer that fails for good, keeps their work, and finishes the rest", async (context) => {
    const { expect } = context;
    const script = {
      "builder:a": builds("a", { body: "2" }),
      "builder:b": builds("b", { uses: "a", body: "a() /* kept */" }),
      "builder:c": builds("c"),
    };
    const repo = project(context, QUICK, { script });
    const ran = await repo.run([producer("a"), task("b", { consumes: ["a"] }), task("c"), task("d", { after: ["b"] })]);
    expect(ran.exit).toBe(1);
    expect(states(ran)).toEqual({ a: "failed", b: "blocked", c: "done", d: "blocked" });
    expect(callsOf(repo, "a").map(({ model }) => model)).toEqual(["sonnet", "sonnet", "opus"]);
    expect(repo.git("show", `${ran.json.ref}:src/b.js`)).toContain("/* kept */");
    const calls = repo.calls().length;
    expect(states(await repo.cli("resume", "--json"))).toEqual(states(ran));
    expect(repo.calls()).toHaveLength(calls);
  });
});

describe.concurrent("ownership", () => {
  test("an edit to an unfinished task's file is refused with the reason; one to nobody's is kept and reviewed", async (context) => {
    const { expect } = context;
    const stray = { "src/b.js": "// not mine\n", "src/index.js": 'export * from "./a.js";\n', "OLD.md": null };
    const script = {
      "builder:a": [builds("a", { write: stray }), { sh: "touch $SHARED/again" }],
      "builder:b": builds("b", { sh: waitFor("again") }),
    };
    const repo = project(context, { ...QUICK, "OLD.md": "old\n" }, { script });
    const { json } = await repo.run([task("a"), task("b")]);
    expect(json.status).toBe("verified");
    expect(callsOf(repo, "a")[1].prompt).toContain("src/b.js belongs to task b, which is not finished");
    expect(json.tasks[0].unplanned).toEqual(["OLD.md", "src/index.js"]);
    expect(repo.git("diff", "--name-status", "HEAD", json.ref, "--", "OLD.md", "src")).toBe(
      "D\tOLD.md\nA\tsrc/a.js\nA\tsrc/b.js\nA\tsrc/index.js",
    );
    expect(
      repo
        .calls("reviewer")
        .map((call) => [call.task, /Unplanned edits.*OLD\.md, src\/index\.js/.test(call.prompt)])
        .sort(),
    ).toEqual([
      [undefined, true],
      ["a", true],
    ]);
    expect(repo.keeps("// not mine")).toBe(true);
  });

  test("two edits to nobody's file are merged, and a conflict goes back to the later builder", async (context) => {
    const { expect } = context;
    const edit = (id, line, before = "") =>
      builds(id, { sh: `${before}\nsed -i.bak '${line}s/$/ ${id}/' LIST.md; rm LIST.md.bak` });
    const resolve = {
      sh: "grep -c '^<<<<<<<' LIST.md > $SHARED/markers; printf '1 a c\\n2\\n3\\n4\\n5 b\\n' > LIST.md",
    };
    const script = {
      "builder:a": edit("a", 1),
      "builder:b": edit("b", 5),
      "builder:c": [edit("c", 1, `${waitForDone("a")}; ${waitForDone("b")}`), {}, resolve],
    };
    const repo = project(context, { ...QUICK, "LIST.md": "1\n2\n3\n4\n5\n" }, { script });
    const { json } = await repo.run([task("a"), task("b"), task("c")]);
    expect(json.status).toBe("verified");
    expect(callsOf(repo, "c")[2].prompt).toContain("Conflict markers are left in LIST.md");
    expect(repo.sharedLines("markers")).toEqual(["1"]);
    expect(repo.git("show", `${json.ref}:LIST.md`)).toBe("1 a c\n2\n3\n4\n5 b");
  });
});

describe.concurrent("replies", () => {
  test("prose, broken JSON and a question are asked about again, with the work kept", async (context) => {
    const { expect } = context;
    const question = { result: { status: "blocked", executive_summary: "Should a be 1?" } };
    const repo = project(context, QUICK, {
      script: { builder: [builds("a", { raw: "All done!" }), { raw: '{"status":"fine"}' }, question, {}] },
    });
    const { json } = await repo.small();
    expect(json).toMatchObject({ status: "verified", rulings: [{ question: "Should a be 1?" }] });
    expect(
      repo
        .calls("builder")
        .map(
          ({ prompt }) =>
            /is not JSON|status: "fine" is not allowed|Nobody can answer during the run/.exec(prompt)?.[0],
        ),
    ).toEqual([undefined, "is not JSON", 'status: "fine" is not allowed', "Nobody can answer during the run"]);
  });

  test("a reviewer that gives no review approves nothing", async (context) => {
    const repo = project(context, QUICK, {
      script: {
        builder: builds("a"),
        reviewer: { result: { status: "failed", executive_summary: "Rate limit reached" } },
      },
    });
    context
      .expect((await repo.small()).json)
      .toMatchObject({ status: "failed", reason: context.expect.stringContaining("no usable result in 3 tries") });
  });
});

describe.concurrent("review and the fix ladder", () => {
  test("the final reviewer reads one packet and can't edit; after a fix only the fix is reviewed", async (context) => {
    const { expect } = context;
    const lesser = ["No third", "A poor name"].map((problem) => ({ severity: "warning", problem }));
    const findings = [...critical("The third thing is missing").result.findings, ...lesser];
    const script = {
      builder: builds("a"),
      reviewer: [{ result: { findings }, write: { "sneaky.md": "x" } }, { result: { settled: [1] } }],
      fixer: { write: { "src/third.js": "export const third = 3;\n" } },
    };
    const repo = project(context, QUICK, { script });
    const ran = await repo.small("Do one, two and the third thing");
    expect(ran.json.status).toBe("verified");
    expect(ran.json.findings).toEqual([lesser[1], { ...lesser[0], mended: true }]);
    const [first, second] = repo.calls("reviewer").map(({ prompt }) => prompt);
    expect(first).toMatch(/Do one, two and the third thing.*\+export function a/s);
    expect(second).toMatch(/src\/a\.js:1: The third thing is missing.*1\. No third.*\+export const third/s);
    expect(second).not.toContain("export function a");
    expect(repo.git("diff", "--name-only", "HEAD", ran.json.ref).split("\n")).toEqual([
      "src/a.js",
      "src/third.js",
      "test/a.test.js",
    ]);
    expect(gateOf(ran, "clean-room").tree).toBe(repo.git("rev-parse", `${ran.json.ref}^{tree}`));
  });

  test("200 findings that never clear cost three fixes, climb to the top model and end with a diagnosis", async (context) => {
    const { expect } = context;
    const findings = Array.from({ length: 200 }, (_, line) => ({
      severity: "critical",
      file: "src/a.js",
      line: line + 1,
      problem: `Fault ${line}`,
      fix: line ? "local" : "seam",
    }));
    const repo = project(context, QUICK, {
      script: {
        builder: builds("a"),
        reviewer: { result: { findings } },
        fixer: { result: { executive_summary: "The cause is upstream." } },
      },
    });
    const { exit, json } = await repo.small();
    expect({ exit, reason: json.reason }).toEqual({
      exit: 1,
      reason: expect.stringMatching(/same error outlasted 3 fixes.*diagnosis: The cause is upstream\./s),
    });
    expect(repo.calls("fixer").map(({ model, effort }) => `${model} ${effort}`)).toEqual([
      "sonnet high",
      "sonnet high",
      "opus high",
    ]);
    expect(json.findings).toHaveLength(21);
    expect(repo.git("show", `${json.ref}:src/a.js`)).toContain("return 1");
  });

  test("a sensitive change gets a committee, and a task reviewer whose mend is kept if the checks still pass", async (context) => {
    const { expect } = context;
    const mend = (id, body) => ({
      ...critical(`${id} leaks`, { file: `src/${id}.js`, mended: true }),
      write: { [`src/${id}.js`]: `export function ${id}() {\n  return ${body};\n}\n` },
    });
    const script = {
      "builder:a": builds("a"),
      "builder:b": builds("b"),
      "builder:c": builds("c"),
      "task-reviewer:a": mend("a", "1 /* mended */"),
      "task-reviewer:b": mend("b", "7"),
    };
    const repo = project(context, QUICK, { script });
    const { json } = await repo.run([
      task("a", { risk: ["security"], lines: 300 }),
      task("b", { title: "Add a migration", lines: 300 }),
      task("c", { lines: 300 }),
    ]);
    expect(json).toMatchObject({ status: "verified", findings: [{ problem: "a leaks", mended: true }] });
    expect(repo.git("show", `${json.ref}:src/a.js`)).toContain("/* mended */");
    expect(repo.git("show", `${json.ref}:src/b.js`)).toContain("return 1");
    expect(repo.calls("fixer").map(({ prompt }) => [prompt.includes("b leaks"), prompt.includes("a leaks")])).toEqual([
      [true, false],
    ]);
    const rubrics = repo.calls("reviewer").map((call) => call.task ?? /## Your rubric\n\n(\w+)/.exec(call.prompt)[1]);
    expect(rubrics.sort()).toEqual(["Correctness", "Maintainability", "Review", "Security", "a", "b"]);
  });
});
