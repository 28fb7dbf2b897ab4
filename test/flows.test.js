import { describe, test } from "vitest";
import { scenariosOf } from "../dist/specs/scenarios.js";
import { gateOf, project } from "./support/project.js";
import { builds, nodeTest, QUICK, task } from "./support/samples.js";
import { ARTIFACTS, deltaOf, makes } from "./support/sdd.js";

const roles = (made) => made.calls().map(({ role }) => role);
const run = (made, ...args) => made.cli("run", "--json", ...args);
const sized = (flow, more) => ({ result: { flow, why: `It is ${flow} work.`, ...more } });
const planned = (tasks, more) => ({ result: { plan: { goal: "Do it", tasks }, ...more } });

describe.concurrent("sizing", () => {
  test("a typo is mended with no approval, and a bounded change shows its design first", async (context) => {
    const { expect } = context;
    const script = {
      planner: [
        sized("small", { trivial: true }),
        sized("small", { title: "Offer one", notes: "Add one() beside add()." }),
      ],
      builder: [{ write: { "README.md": "Hello\n" } }],
    };
    const made = project(context, { ...QUICK, "README.md": "Helo\n" }, { script });
    const typo = await run(made, "Fix the typo");
    expect(typo.json, typo.all).toMatchObject({ status: "verified", flow: "small", why: "It is small work." });
    expect(typo.stderr).toContain("Flow: small. It is small work.");
    expect(roles(made)).toEqual(["planner", "builder", "reviewer"]);
    expect(made.calls("planner")[0].prompt).not.toContain("keeps specs");

    const bounded = await run(made, "Add one");
    expect(bounded.exit).toBe(3);
    expect(bounded.json.goal).toBe("Offer one");
    expect(bounded.json.stop.page).toContain("Add one() beside add().");
    expect(made.calls("builder")).toHaveLength(1);
  });

  test("a lone builder reads the files and instructions that its design points at, and is told of the rest", async (context) => {
    const files = {
      "src/AGENTS.md": "Be brief.\n",
      "web/AGENTS.md": "Be bright.\n",
      "src/long.js": "// x\n".repeat(2000),
    };
    const script = { planner: sized("small", { notes: "See src/add.js and src/long.js." }), builder: builds("one") };
    const made = project(context, { ...QUICK, ...files }, { script });
    await run(made, "Add one", "--yes");
    const { prompt } = made.calls("builder")[0];
    context
      .expect(prompt)
      .toMatch(/Be brief.*- web\/AGENTS.md.*export const add.*Too long to show here: src\/long.js/s);
    context.expect(prompt).not.toContain("Be bright");
  });

  test("small work that turns out large moves up and keeps its files, across a restart too", async (context) => {
    const { expect } = context;
    const script = {
      planner: [sized("small", { trivial: true }), planned([task("change")])],
      "builder:change": [
        { write: { "src/begun.js": "export const begun = 1;\n" }, result: { larger: "It spans modules." } },
        builds("change"),
      ],
    };
    const made = project(context, QUICK, { script });
    const paused = await run(made, "A little thing");
    expect(paused.json, paused.all).toMatchObject({ status: "paused", flow: "build", why: "It spans modules." });
    expect(made.calls("planner")[1].prompt).toContain("Work already begun");
    const done = await made.cli("approve", "--json");
    expect(done.json.status, done.all).toBe("verified");
    expect(made.git("ls-tree", "-r", "--name-only", done.json.ref, "src")).toBe(
      "src/add.js\nsrc/begun.js\nsrc/change.js",
    );
    expect(made.calls("planner")).toHaveLength(2);
  });

  test("a small change that comes out at hundreds of lines gets the full proof", async (context) => {
    const script = { planner: sized("small"), builder: builds("one", { write: { "notes.md": "line\n".repeat(500) } }) };
    const made = project(context, QUICK, { script });
    const done = await run(made, "Add one", "--yes");
    context.expect(done.json, done.all).toMatchObject({ status: "verified", flow: "build" });
    context.expect(roles(made)).toEqual(context.expect.arrayContaining(["tester", "verifier"]));
  });

  test("nothing is built after NO-GO, under --yes too, until the user overrules it", async (context) => {
    const { expect } = context;
    const validation = { decision: "NO-GO", evidence: ["Three packages do this."] };
    const script = {
      planner: [planned([task("one")], { validation }), planned([task("one")])],
      builder: builds("one"),
    };
    const made = project(context, QUICK, { script });
    const refused = await run(made, "An app for pets", "--yes");
    expect([refused.exit, refused.json.stop.page]).toEqual([3, expect.stringContaining("Three packages do this.")]);
    // A plan that leaves the verdict out doesn't lift it.
    expect((await made.cli("approve", "--comment", "Think again")).exit).toBe(3);
    expect(roles(made)).toEqual(["planner", "planner"]);
    const done = await made.cli("approve", "--json");
    expect(done.json, done.all).toMatchObject({ status: "verified", notes: ["You overruled the NO-GO."] });
  });

  test("in a project that keeps specs, a change of behaviour is specified and then built", async (context) => {
    const { expect } = context;
    const folder = "openspec/changes/give-me-one";
    const delta = deltaOf({ one: 1 });
    const [{ id }] = scenariosOf("give-me-one", new Map([["numbers", delta]]));
    const writes = (name, text = ARTIFACTS[name]) => ({ write: { [`${folder}/${name}`]: text } });
    const script = {
      planner: [sized("sdd"), planned([task("one", { covers: [id, "T1.1"] })])],
      proposer: writes("proposal.md"),
      specifier: writes("specs/numbers/spec.md", delta),
      designer: writes("design.md"),
      "task-writer": writes("tasks.md", "## 1. First\n\n- [ ] 1.1 Write one\n"),
      builder: makes("one", 1),
    };
    const made = project(context, { ...QUICK, "openspec/config.yaml": "schema: spec-driven\n" }, { script });
    expect((await run(made, "Give me one")).exit).toBe(3);
    const done = await made.cli("approve", "--json");
    expect(done.json, done.all).toMatchObject({ status: "verified", sdd: { change: "give-me-one" } });
    expect(made.read(`${folder}/tasks.md`)).toContain("[x] 1.1");
    expect(made.calls("proposer")).toHaveLength(1);
  });
});

describe.concurrent("feature", () => {
  const OLD = { ...QUICK, "src/greet.js": "export function greet(name) {\n  return 'Hi ' + name;\n}\n" };
  const IMPORT = 'import { greet } from "../src/greet.js";';
  const loud = (old) => `export function greet(name, loud) {\n  return loud ? "HI" : ${old};\n}\n`;
  const plan = (line) => planned([task("greet")], { research: [{ file: "src/greet.js", line, says: "The greeting" }] });
  const pins = (body) => ({ write: { "test/pins.test.js": nodeTest(IMPORT, { greets: body }) } });

  test("is researched, tried as a prototype, pinned and integrated", async (context) => {
    const { expect } = context;
    const tests = { "test/greet.test.js": nodeTest(IMPORT, { shouts: 'assert.equal(greet("a", true), "HI");' }) };
    const script = {
      planner: [plan(9), plan(2)],
      prototyper: { write: { "src/greet.js": loud('"sketch"') }, result: { try: ["Call greet"] } },
      tester: [pins("assert.ok(greet);"), pins('assert.equal(greet("a"), "Hi a");'), {}],
      builder: [
        { write: { "src/greet.js": loud("name"), ...tests } },
        { write: { "src/greet.js": loud("'Hi ' + name") } },
      ],
    };
    const made = project(context, OLD, { script });
    const first = await run(made, "Let greet shout", "--flow", "feature");
    expect(made.calls("planner")[1].prompt).toContain("src/greet.js:9 doesn't exist: the file has 3 lines");
    expect(first.json.stop.page).toContain("src/greet.js:2: The greeting");

    const second = await made.cli("approve", "--json");
    expect([second.exit, second.json.stop.page]).toEqual([3, expect.stringContaining("Call greet")]);
    expect(made.git("show", `${second.json.ref}:src/greet.js`)).toContain("sketch");
    expect((await made.cli("approve", "--comment", "Louder")).exit).toBe(3);
    expect(made.calls("prototyper")[1].prompt).toContain("Louder");

    const done = await made.cli("approve", "--json");
    expect(done.json.status, done.all).toBe("verified");
    expect(made.calls("tester")[1].prompt).toContain("passes even when every function in src/greet.js does nothing");
    expect(
      made.calls("builder").map(({ prompt }) => /sketch/.test(prompt) && /Gate `pins` failed/.test(prompt)),
    ).toEqual([false, true]);
    expect(gateOf(done, "pins").status).toBe("pass");
  });

  test("touches nothing whose behaviour can't be pinned", async (context) => {
    const made = project(context, OLD, {
      script: { planner: plan(1), tester: pins('assert.equal(greet("a"), "Yo");') },
    });
    const done = await run(made, "Let greet shout", "--flow", "feature", "--yes");
    context.expect([done.exit, done.json.reason]).toEqual([1, context.expect.stringContaining("could not be pinned")]);
    context.expect(roles(made)).toEqual(["planner", "tester", "tester", "tester"]);
  });
});

describe.concurrent("debug", () => {
  const BUGGY = { ...QUICK, "src/add.js": "export const add = (a, b) => (a ? a + b : 0);\n" };
  const FIXED = { "src/add.js": QUICK["src/add.js"] };
  const fix = { title: "Add to zero", brief: "Drop the test of a.", reach: "local" };

  test("a race must fail often before the fix, and pass many times after it, in its first text", async (context) => {
    const { expect } = context;
    // Each run takes a ticket, and on the old code every other ticket loses.
    const race = `const ticket = (n) => { try { require("fs").mkdirSync("$SHARED/t" + n); return n; } catch { return ticket(n + 1); } };
      process.exit(ticket(0) % 2 && require("fs").readFileSync("src/add.js", "utf8").includes("?") ? 1 : 0);`;
    const reproduction = { command: "node race.cjs", files: ["race.cjs"] };
    const script = {
      debugger: [
        { write: { "race.cjs": "" }, result: { reproduction, fix } },
        { write: { "race.cjs": race }, result: { reproduction, fix } },
      ],
      builder: [{ write: { "race.cjs": "" } }, { write: FIXED }],
    };
    const made = project(context, BUGGY, { script });
    const paused = await run(made, "Sums are sometimes 0", "--flow", "debug");
    expect(made.calls("debugger")[1].prompt).toContain("passes on the code as it is");
    expect(paused.json.stop.page, paused.all).toContain("failed in 5 of 10 runs");
    const done = await made.cli("approve", "--json");
    expect(done.json.status, done.all).toBe("verified");
    expect(made.calls("builder")[1].prompt).toContain("Gate `reproduction` failed");
    expect(gateOf(done, "reproduction").summary).toContain("passed 10 times in a row");
    expect(made.calls("builder")[0].model).toBe("sonnet");
  });

  test("with no reproduction there is a diagnosis and a fix, which nothing makes verified", async (context) => {
    const { expect } = context;
    const script = {
      debugger: { result: { executive_summary: "Zero is falsy.", fix } },
      builder: [{ write: FIXED }, { write: { "a.md": "More\n" } }],
    };
    const made = project(context, BUGGY, { script });
    const done = await run(made, "0 + 1 is 0", "--flow", "debug", "--yes");
    expect(done.json, done.all).toMatchObject({
      status: "failed",
      reason: expect.stringContaining("never reproduced"),
    });
    expect(done.json.conclusions[0].text).toContain("Zero is falsy.");
    expect(made.git("show", `${done.json.ref}:src/add.js`)).toBe(FIXED["src/add.js"].trim());
    expect(made.calls().map(({ role, model }) => `${role} ${model}`)).toEqual([
      "debugger opus",
      "builder opus",
      "reviewer opus",
    ]);
    expect((await made.cli("verify")).exit).toBe(1);
    expect((await made.cli("amend", "Note it too", "--json")).json.reason).toContain("never reproduced");
  });
});

describe.concurrent("flows that answer", () => {
  test("a spike's evidence is run again, and there is nothing to accept", async (context) => {
    const { expect } = context;
    const answer = (command) => ({
      write: { "probe.txt": "yes\n" },
      result: { executive_summary: "Yes.", claims: [{ claim: "It works", command }] },
    });
    const script = {
      scout: [{ result: { intent: "I will probe." } }, answer("grep yes probe.txt"), answer("grep no probe.txt")],
    };
    const made = project(context, QUICK, { script });
    const held = await made.cli("run", "Can it work?", "--flow", "spike");
    expect([held.exit, held.stderr, held.stdout]).toEqual([
      0,
      expect.stringContaining("It will try: I will probe."),
      expect.stringMatching(/Yes\..*claims +passed/s),
    ]);
    const taken = await made.cli("accept", "--unverified");
    expect([taken.exit, taken.stderr]).toEqual([2, expect.stringContaining("nothing to accept")]);
    const false_ = await run(made, "Can it really?", "--flow", "spike");
    expect([false_.exit, gateOf(false_, "claims").status]).toEqual([1, "fail"]);
    expect(made.git("status", "--porcelain")).toBe("");
  });

  test("a review edits nothing, and each of its findings is at a real line", async (context) => {
    const { expect } = context;
    const finding = (line, more) => ({ severity: "critical", file: "src/sub.js", line, problem: "It adds.", ...more });
    const shows = nodeTest('import { sub } from "../src/sub.js";', { subtracts: "assert.equal(sub(3, 1), 2);" });
    const script = {
      reviewer: { write: { "src/sub.js": "" }, result: { findings: [finding(40, { severity: "warning" })] } },
      verifier: {
        write: { "test/sub.test.js": shows },
        result: { findings: [finding(1, { command: "node --test test/sub.test.js" })] },
      },
    };
    const made = project(context, QUICK, { script });
    made.git("checkout", "-qb", "topic");
    made.commit({ "src/sub.js": "export const sub = (a, b) => a + b;\n" });
    made.git("checkout", "-q", "main");
    const nothing = await run(made, "--flow", "review");
    expect([nothing.json.reason, made.calls()]).toEqual([expect.stringContaining("nothing to review"), []]);

    const branch = await run(made, "Review topic", "--flow", "review");
    expect(branch.json, branch.all).toMatchObject({ status: "failed", findings: [{ file: "src/sub.js", line: 1 }] });
    expect(gateOf(branch, "citations").notes[0]).toContain("src/sub.js:40 doesn't exist");
    expect(made.calls("reviewer")[0].prompt).toContain("+export const sub");

    made.script({});
    made.write({ "new.md": "Uncommitted\n" });
    const loose = await run(made, "--flow", "review");
    expect(loose.json, loose.all).toMatchObject({ status: "verified", notes: ["It reviews the uncommitted work."] });
    expect(made.git("status", "--porcelain")).toBe("?? new.md");
    expect(made.git("diff", "--name-only", "HEAD", loose.json.ref)).toBe("new.md");
  });

  test("notes reach later planners, marked when their files have changed, and only if they cite real lines", async (context) => {
    const { expect } = context;
    const note = (topic, file) => ({
      result: { notes: [{ topic, text: `About ${topic}.`, citations: [{ file, line: 1, says: "Here" }] }] },
    });
    const script = {
      explainer: [note("sums", "./src/add.js"), note("ghosts", "../ghost.js")],
      planner: planned([task("one")]),
    };
    const made = project(context, QUICK, { script });
    const learnt = await run(made, "--flow", "learn");
    expect([learnt.exit, gateOf(learnt, "citations").status]).toEqual([0, "pass"]);
    expect((await run(made, "Explain ghosts", "--flow", "learn")).json.reason).toContain("No notes were kept");
    expect(made.calls("explainer")[1].prompt).toMatch(/### sums\n\nAbout sums/);

    made.write({ "src/add.js": "export const add = (a, b) => b + a;\n" });
    expect((await made.cli("status", learnt.json.run)).stdout).toContain("sums: src/add.js changed");
    await run(made, "Add one");
    expect(made.calls("planner")[0].prompt).toMatch(/STALE: src\/add.js changed.*About sums/s);
    expect(made.calls("planner")[0].prompt).not.toContain("ghosts");
  });
});

describe.concurrent("during the build", () => {
  test("a builder stops the run only for consent, which --yes never gives", async (context) => {
    const { expect } = context;
    const asks = { result: { consent: "Drop the users table" } };
    const made = project(context, QUICK, { script: { builder: [asks, builds("one"), asks, builds("one")] } });
    const alone = await made.small();
    expect(alone.json.rulings, alone.all).toMatchObject([
      { question: "Drop the users table", choice: expect.stringContaining("Not done") },
    ]);
    await made.cli("discard", "--yes");

    await run(made, "Again", "--flow", "small");
    const stopped = await made.cli("approve", "--json");
    expect([stopped.exit, stopped.json.stop.page]).toEqual([3, "Drop the users table"]);
    expect((await made.cli("approve")).exit).toBe(0);
    expect(made.calls("builder").map(({ prompt }) => /no consent for|user agrees/.exec(prompt)?.[0])).toEqual([
      undefined,
      "no consent for",
      undefined,
      "user agrees",
    ]);
  });

  test("guides reach only the jobs that need them, beside the project's own prompt and gate", async (context) => {
    const { expect } = context;
    const files = {
      ...QUICK,
      "slipway.yaml": `${QUICK["slipway.yaml"]}gates:\n  log: sh log.sh\n`,
      "log.sh": "git diff --name-only $SLIPWAY_BASE | grep CHANGES\n",
      ".slipway/guides/money.md": "\uFEFF---\r\npaths: src/two.js\r\n---\r\nCount in cents.\r\n",
      ".slipway/prompts/builder.md": "Build like a beaver.\n",
    };
    const script = {
      "builder:one": builds("one"),
      "builder:two": builds("two"),
      fixer: [{ write: { "log.sh": "true\n" } }, { write: { CHANGES: "Numbers\n" } }],
    };
    const made = project(context, files, { script });
    const done = await made.run([task("one", { risk: ["security"] }), task("two")]);
    expect([gateOf(done, "gates.log")?.status, made.calls("fixer").length], done.all).toEqual(["pass", 2]);
    const guides = ({ prompt }) => prompt.match(/(?<=## Guide: )\w+/g);
    const builder = (id) => made.calls("builder").find((call) => call.task === id);
    expect([guides(builder("one")), guides(builder("two"))]).toEqual([["security"], ["money"]]);
    expect(builder("two").prompt).toMatch(/^Build like a beaver.*Count in cents/s);

    made.write({ ".slipway/prompts/bulder.md": "Oops\n" });
    const refused = await made.small();
    expect([refused.exit, refused.stderr]).toEqual([2, expect.stringContaining('Did you mean "builder"?')]);
  });
});
