import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { describe, test } from "vitest";
import { needs } from "./support/programs.js";
import { MAIN, project, until } from "./support/project.js";
import { builds, QUICK, task } from "./support/samples.js";

const RULING = { question: "Which name?", choice: "a", cost: "one rename" };
const PLAN = {
  goal: "Make a",
  rulings: [RULING],
  prepare: ["echo made > prepared.txt"],
  tasks: [task("a", { check: "node --test test/a.test.js" })],
};
const QUESTIONS = [{ question: "Which colour?", options: ["red", "blue"], cost: "a repaint" }];
const planning = (...results) => ({ planner: results.map((result) => ({ result })), builder: builds("a") });
const roles = (repo) => repo.calls().map(({ role }) => role);

describe.concurrent("planning", () => {
  test("with no terminal the run pauses at its page, and `approve` goes on", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK, { script: planning({ plan: PLAN }) });
    const paused = await repo.cli("run", "Make a");
    expect(paused.exit).toBe(3);
    for (const text of [
      "a: Make a",
      "Estimate: about",
      "Which name? → a (if wrong: one rename)",
      "test: node run.cjs",
      "echo made > prepared.txt",
      "check of a: node --test test/a.test.js",
      "slipway approve",
    ]) {
      expect(paused.stdout).toContain(text);
    }
    expect((await repo.cli("resume", "--json")).json.status).toBe("paused");
    expect(roles(repo)).toEqual(["planner"]);

    const { exit, json } = await repo.cli("approve", "--json");
    expect({ exit, ...json }).toMatchObject({ exit: 0, status: "verified", rulings: [{ ...RULING, by: "plan" }] });
    expect(repo.git("show", `${json.ref}:prepared.txt`)).toBe("made");
    expect(
      repo
        .calls()
        .map(({ role, model }) => `${role} ${model}`)
        .sort(),
    ).toEqual(["builder sonnet", "planner opus", "reviewer opus", "tester sonnet", "verifier sonnet"]);
    expect(await repo.cli("approve")).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("waits for no approval"),
    });
  });

  test("a plan can be sent back with a comment, and edited", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK, {
      script: planning({ plan: PLAN }, { plan: { ...PLAN, goal: "Make a better" } }),
    });
    await repo.cli("run", "Make a");
    const again = await repo.cli("approve", "--comment", "Aim higher");
    expect(again).toMatchObject({ exit: 3, stdout: expect.stringContaining("Goal: Make a better") });
    expect(repo.calls("planner")[1].prompt).toMatch(/"goal": "Make a",.*Aim higher/s);
    const edited = (await repo.cli("status", "--plan")).stdout.replace("Write a.", "Write a with care.");
    expect((await repo.cli("approve", "--plan", repo.file("edited.yaml", edited), "--yes")).exit).toBe(0);
    expect(repo.calls("builder")[0].prompt).toContain("Write a with care.");
  });

  test("questions come in one batch, and their answers reach the planner and the builder", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK, {
      script: planning({ questions: QUESTIONS }, { questions: QUESTIONS }, { plan: PLAN }),
    });
    expect(await repo.cli("run", "Make a")).toMatchObject({
      exit: 3,
      stdout: expect.stringContaining("1. Which colour?"),
    });
    expect(await repo.cli("approve", "--answer", "green")).toMatchObject({
      exit: 3,
      stdout: expect.stringContaining("Goal: Make a"),
    });
    expect(repo.calls("planner")[2].prompt).toMatch(/Which colour\? → green.*No more questions/s);
    await repo.cli("approve");
    expect(repo.calls("builder")[0].prompt).toContain("Which colour? → green");
  });

  test("under --yes a question becomes a ruling, lint faults go back, and briefs may follow the outline", async (context) => {
    const { expect } = context;
    const outline = { ...PLAN, size: "small", tasks: [{ ...PLAN.tasks[0], brief: undefined }] };
    const faulty = { ...PLAN, tasks: [task("a", { consumes: ["b"] })] };
    const repo = project(context, QUICK, {
      script: planning(
        { questions: QUESTIONS },
        { plan: faulty },
        { plan: outline },
        { briefs: [{ id: "a", brief: "The late brief." }] },
      ),
    });
    const { json } = await repo.cli("run", "Make a", "--yes", "--json");
    expect(json.status).toBe("verified");
    expect(json.rulings[0]).toEqual({ question: "Which colour?", choice: "red", cost: "a repaint", by: "plan" });
    expect(repo.calls("planner")[2].prompt).toContain('tasks[0].consumes[0]: missing producer: no task produces "b"');
    expect(repo.calls("builder")[0].prompt).toContain("The late brief.");
    expect(roles(repo).filter((role) => role !== "planner")).toEqual(["builder", "reviewer"]);
  });

  test("a planner that never gives a plan fails the run, and a resume starts no more jobs", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK);
    expect(await repo.cli("run", "Make a", "--yes", "--json")).toMatchObject({
      exit: 1,
      json: { reason: expect.stringContaining("no usable plan in 4 tries") },
    });
    expect((await repo.cli("resume")).exit).toBe(1);
    expect(roles(repo)).toEqual(Array(4).fill("planner"));
  });

  needs("script")(
    "at a terminal nothing is built before a reply, and the live view shows each task",
    async (context) => {
      const { expect } = context;
      const repo = project(context, QUICK, {
        script: {
          ...planning({ plan: PLAN }),
          builder: builds("a", { sh: "until [ -e $SHARED/go ]; do sleep 0.05; done" }),
        },
      });
      const editor = repo.file("editor.sh", "#!/bin/sh\nsed -i 's/goal: Make a/goal: Make it mine/' \"$1\"\n");
      const terminal = spawn(
        "script",
        ["-qec", `stty cols 120 rows 40; '${process.execPath}' '${MAIN}' run 'Make a'`, "/dev/null"],
        { cwd: repo.root, env: { ...repo.env, TERM: "xterm", EDITOR: editor } },
      );
      repo.children.add(terminal);
      let screen = "";
      terminal.stdout.on("data", (chunk) => (screen += stripVTControlCharacters(String(chunk))));
      const shows = (pattern) => until(() => pattern.test(screen), pattern);
      await shows(/Build this plan\?.*Quit/s);
      terminal.stdin.write("\u001b[B\r");
      await shows(/Goal: Make it mine.*Build this plan\?.*Quit/s);
      expect(roles(repo)).toEqual(["planner"]);
      terminal.stdin.write("\r");
      await shows(/● a +building +sonnet +\d\.\d s/);
      repo.file("shared/go", "");
      expect((await once(terminal, "close"))[0]).toBe(0);
      expect(screen).toMatch(/is verified\..*Next: slipway accept/s);
    },
  );
});
