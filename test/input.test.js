import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { gateOf, project } from "./support/project.js";
import { builds, QUICK, task } from "./support/samples.js";

describe.concurrent("bad input", () => {
  test("gets one message that names the cause, and nothing starts", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK);
    const cases = [
      [["run"], /Give a request/],
      [["run", "  "], /request is empty/],
      [["run", repo.file("empty.md", "\uFEFF\r\n")], /request in .*empty\.md is empty/],
      [["run", "spek.md"], /spek\.md doesn't exist/],
      [["run", repo.file("huge.md", "x".repeat(3 << 20))], /larger than 2 MB/],
      [["run", "x", "--budgt", "3"], /unknown option '--budgt'.*Did you mean --budget/s],
      [["run", "x", "--budget", "lots"], /must be a number/],
      [["run", "x", "--jobs", "0"], /--jobs must be above 0/],
      [["run", "x", "--agent", "clod"], /"clod" is not an agent/],
      [["run", "x", "--flow", "smal"], /no flow "smal"\. Did you mean "small"/],
      [["run", "x", "--attach", "gone.png"], /gone\.png doesn't exist/],
      [
        ["run", "--plan", repo.file("bad.yaml", { goal: "x", tasks: [task("a", { after: ["b"] })] })],
        /no task has the id "b"/,
      ],
      [["status"], /no run yet/],
      [["accept", "nothing"], /no run "nothing"/],
      [["stauts"], /unknown command 'stauts'.*Did you mean status/s],
    ];
    for (const [args, message] of cases) {
      const { exit, stderr, json } = await repo.cli(...args, "--json");
      expect({ args, exit, stderr, json }).toEqual({
        args,
        exit: 2,
        stderr: expect.stringMatching(message),
        json: { error: expect.any(String) },
      });
    }
    expect((await repo.start(["run", "-"], { input: "x".repeat(8 << 20) })).stderr).toContain("larger than 2 MB");
    const settings = [
      ["budjet: 5\n", /slipway\.yaml:1: budjet: unknown field "budjet"\. Did you mean "budget"/],
      ["test: x\njobs: many\n", /slipway\.yaml:2: jobs: found "many"\. Write a number/],
      ["agent: { comand: [x] }\n", /Did you mean "command"/],
      ["agent: { command: [no-such-agent] }\n", /`no-such-agent` was not found/],
      ["roles: { bilder: { model: x } }\n", /Did you mean "builder"/],
      ["sandbox: false\n", /can't switch the sandbox off/],
    ];
    for (const [text, message] of settings) {
      repo.write({ "slipway.yaml": text });
      expect(await repo.cli("run", "x", "--yes")).toMatchObject({ exit: 2, stderr: expect.stringMatching(message) });
    }
    expect(repo.calls()).toEqual([]);
    expect((await repo.cli("list", "--json")).json).toEqual([]);
    expect(repo.git("for-each-ref", "refs/slipway")).toBe("");
  });

  test("a full folder that is no repository is left as it is", async (context) => {
    const repo = project(context, { "notes.txt": "mine" }, { init: false });
    const { exit, stderr } = await repo.small();
    context.expect({ exit, stderr }).toEqual({
      exit: 2,
      stderr: context.expect.stringMatching(/not a git repository, and holds files \(notes\.txt\)/),
    });
    context.expect(readdirSync(repo.root)).toEqual(["notes.txt"]);
  });

  test("an agent can't start a run", async (context) => {
    const repo = project(context, QUICK);
    const { exit, stderr } = await repo.start(["run", "x", "--yes"], { env: { SLIPWAY_ROLE: "builder" } });
    context
      .expect({ exit, stderr })
      .toEqual({ exit: 2, stderr: context.expect.stringContaining("no agent can start agents") });
  });
});

describe.concurrent("a request", () => {
  test("in a folder that holds only the spec starts a repository, with commands from the plan", async (context) => {
    const { expect } = context;
    const plan = {
      goal: "Make a",
      test: "node --test",
      setup: "touch $SHARED/set-up",
      scaffold: { "package.json": '{"type":"module"}' },
      tasks: [task("a")],
    };
    const repo = project(
      context,
      { "spec.md": "# Make a\n" },
      { init: false, script: { planner: { result: { plan } }, builder: builds("a") } },
    );
    const ran = await repo.cli("run", "spec.md", "--yes", "--json");
    expect(ran.stderr).toContain("so slipway started one");
    expect(ran.json).toMatchObject({
      status: "verified",
      run: expect.stringMatching(/^\d{8}-make-a$/),
      ref: `refs/slipway/${ran.json.run}/result`,
    });
    expect(gateOf(ran, "clean-room").summary).toBe("1 test passed.");
    expect(existsSync(join(repo.shared, "set-up"))).toBe(true);
    expect((await repo.cli("accept")).exit).toBe(0);
    expect(repo.git("ls-files").split("\n")).toEqual(["package.json", "src/a.js", "test/a.test.js"]);
    expect(repo.git("status", "--short")).toBe("?? spec.md");
  });

  test("reaches the agent unchanged, however long or odd, with its attachments", async (context) => {
    const { expect } = context;
    const repo = project(context, QUICK, {
      script: { builder: builds("a", { sh: "cat ../tmp/attachments/*log.txt > $SHARED/seen" }) },
    });
    const request = `/clear 给每篇文章加上别名\n{{x}} $1 $& @src/add.js \`\`\` $(touch pwned)\n${"很长的请求。\n".repeat(12_000)}`;
    const args = ["run", "-", "--flow", "small", "--yes", "--json", "--attach", repo.file("log.txt", "it broke\n")];
    const { json } = await repo.start(args, {
      input: Buffer.from(`\uFEFF${request.replaceAll("\n", "\r\n")}`, "utf16le"),
    });
    expect(json).toMatchObject({ status: "verified", run: expect.stringMatching(/^\d{8}-clear$/) });
    expect(repo.calls().map(({ role }) => role)).toEqual(["builder", "reviewer"]);
    for (const { prompt } of repo.calls()) expect(prompt.includes(request)).toBe(true);
    expect(repo.sharedLines("seen")).toEqual(["it broke"]);
  });

  test("with no Latin letter still gets a usable name, and what agents write stays text in the terminal", async (context) => {
    const { expect } = context;
    const findings = [{ severity: "warning", problem: "\u001b]0;owned\u0007\u001b[2Jlook\rhere" }];
    const repo = project(context, QUICK, { script: { builder: builds("a"), reviewer: { result: { findings } } } });
    const { stdout } = await repo.cli("run", "给每篇文章加上别名", "--flow", "small", "--yes");
    expect(stdout).toMatch(/Run \d{8}-run is verified/);
    expect(stdout).toMatch(/warning: \]0;owned\[2Jlook *here\n/);
  });
});
