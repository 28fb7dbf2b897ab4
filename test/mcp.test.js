import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { chat } from "./support/chat.js";
import { project, until, writeFiles } from "./support/project.js";
import { builds, NODE, nodeTest, task } from "./support/samples.js";

const PLAN = { goal: "Make a", size: "small", tasks: [task("a")] };
const QUESTIONS = [{ question: "Which colour?", options: ["red", "green"], cost: "a repaint" }];
const DONE = { status: "ok", executive_summary: "Done." };

describe.concurrent("slipway mcp", () => {
  test("the official client drives a run that outlives it, and only the user's dialogs move it on", async (context) => {
    const { expect } = context;
    const script = {
      planner: [{ result: { questions: QUESTIONS } }, { result: { plan: PLAN } }],
      builder: builds("a", { sh: "until [ -e $SHARED/go ]; do sleep 0.1; done" }),
    };
    const user = project(context, NODE, { script });
    context.onTestFinished(({ task: { result } }) => result.state === "fail" && user.cli("stop"));
    const { client, call, forms } = await chat(context, user);
    const { tools } = await client.listTools();
    expect(tools).toHaveLength(10);
    const inputs = new Set(tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties)));
    // Each new argument is a way in for the model, so adding one here takes a thought about consent.
    expect([...inputs].sort().join(" ")).toBe(
      "change discard flow folder host job offset phase plan request result run store subagent wait what words",
    );
    expect(await call("start", { request: "Make a", yes: true })).toMatch(/^Error: .*unknown field "yes"/);
    expect(await call("start", { request: "Make a", flow: "--yes" })).toMatch(/^Error: There is no flow "--yes"/);
    expect(await call("sdd", { phase: "apply", change: "--trust" })).toMatch(/^Error: .*begin with a dash/);

    expect(await call("start", { request: "--yes", flow: "build" })).toContain(`In ${user.root}\n`);
    expect(await call("status")).toMatch(/1\. Which colour\?.*Next: .*ask_user/s);
    expect(await call("ask_user")).toContain("gave no answer");
    expect(await call("ask_user", {}, {})).toMatch(/^Error: .*answer1/);
    expect(await call("ask_user", {}, { answer1: "Something else" })).toContain("gave no words");
    await call("ask_user", {}, { answer1: "Something else", words1: "--blue" });
    expect(await call("status")).toMatch(/Goal: Make a.*Which colour\? → --blue/s);
    expect(await call("accept", {}, { decision: "Change only the working files" })).toMatch(/^Error: .* is paused/);
    expect(await call("amend", { words: "And b" }, { decision: "No" })).toContain("The user said no");
    expect(forms.at(-1).message).toMatch(/no sandbox.*And b/s);
    expect(user.calls("builder")).toEqual([]);

    // A comment from the terminal brings a new plan, which a yes to the old one must not approve.
    const late = () => user.cli("approve", "--comment", "Again").then(() => ({ decision: "Approve" }));
    expect(await call("ask_user", {}, late)).toContain("the answer was not used");
    let whole;
    await call("ask_user", {}, () => {
      const [, file] = /^.*\nIt has NO sandbox.*\nIn full: (.*)/.exec(forms.at(-1).message);
      whole = readFileSync(file, "utf8");
      return { decision: "Approve" };
    });
    for (const text of [whole, forms.at(-1).message]) expect(text).toMatch(/Goal: Make a.*The request:\n--yes/s);
    const { cwd: workspace } = await until(() => user.calls("builder")[0], "the builder");
    expect(await call("status", { wait: 0 })).toContain("0 of 1 task done. Now: a building.");
    symlinkSync(user.root, join(user.top, "link"));
    const hook = async (attempt) =>
      JSON.parse(await call("guard", { cwd: user.root, ...attempt })).hookSpecificOutput?.permissionDecision;
    for (const [attempt, expected] of [
      [{ path: join(user.top, "link/src/a.js") }, "deny"],
      [{ command: "cd test && echo x >> a.test.js" }, "deny"],
      [{ command: "npx slipway accept --unverified" }, "ask"],
      [{ command: "slipway status && cat src/a.js" }],
      [{ path: "src/add.js" }],
      [{ path: join(workspace, "src/a.js") }],
      [{ path: 7 }],
    ])
      expect(await hook(attempt), JSON.stringify(attempt)).toBe(expected);

    await client.close();
    writeFiles(user.shared, { go: "" });
    const later = await chat(context, user, { roots: [user.shared, join(user.root, "src")] });
    expect(await later.call("status")).toMatch(/is verified.*Next: .*accept/s);
    expect(await later.call("guard", { path: join(user.root, "src/a.js") })).toBe("{}");
    expect(await later.call("read", { what: "diff" })).toContain("+export function a()");
    expect(await later.call("read", { what: "receipt" })).toMatch(/\$ node --test.*By role/s);
    expect(await later.call("accept")).toContain("gave no answer");
    expect(user.read("src/a.js")).toBeUndefined();
    expect(await later.call("accept", {}, { decision: "Commit it on the current branch" })).toContain("is accepted");
    expect(later.forms.at(-1).message).toMatch(/src\/a\.js.*Gates/s);
    expect(user.git("show", "HEAD:src/a.js")).toContain("return 1");
  });

  test("a client with no dialogs, roots or subagents does jobs inline, and the receipt says so", async (context) => {
    const { expect } = context;
    const user = project(context, NODE);
    context.onTestFinished(({ task: { result } }) => result.state === "fail" && user.cli("stop"));
    const plain = await chat(context, user, { plain: true });
    expect(await plain.call("status")).toMatch(/^Error: .*not a project\. Give `folder`/);
    const call = (name, input) => plain.call(name, { folder: user.root, ...input });
    const plan = user.file("plan.yaml", { goal: "Make a", tasks: [task("a")] });
    await call("start", { request: "Make a", plan, host: true });
    await until(async () => (await call("next_job")).includes("ask_user"), "the stop");
    expect(await call("ask_user")).toMatch(/can't ask for it.*\nslipway -C \S+ resume \d+-make-a$/s);
    await user.cli("approve", "--detach");

    const hidden = nodeTest('import { a } from "../src/a.js";', { one: "assert.equal(a(), 1);" });
    const work = { builder: builds("a").write, tester: { "test/hidden.test.js": hidden } };
    let reply = await call("next_job");
    const { job: same, out } = (await user.cli("next", "--inline", "--json")).json;
    expect([reply, out]).toEqual([expect.stringContaining(`Job ${same}`), []]);
    for (; !reply.startsWith("Run "); reply = await call("next_job")) {
      const [, job, role, brief, workspace] = /^Job (\S+\/(\w+)-\d+).*Brief: (\S+)\nWorkspace: (\S+)$/s.exec(reply);
      expect(readFileSync(brief, "utf8")).toContain(workspace);
      writeFiles(workspace, work[role] ?? {});
      expect(await call("submit_job", { job, result: DONE })).toMatch(/Next: next_job\.$/);
    }
    expect(reply).toMatch(/is verified.*1 acceptance test passed.*reviewer was not independent.*were not hidden/s);
    expect((await user.cli("report", "--json")).json.independence).toContain("reviewer was not independent");
  });
});
