import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { NO_TOKENS } from "../dist/domain/job.js";
import { chat } from "./support/chat.js";
import { recordRun } from "./support/journal.js";
import { project, until, writeFiles } from "./support/project.js";
import { builds, nodeTest, QUICK, task } from "./support/samples.js";
import { CHANGE, FOLDER, filesOf, WRITERS } from "./support/sdd.js";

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
    const user = project(context, QUICK, { script });
    context.onTestFinished(({ task: { result } }) => result.state === "fail" && user.cli("stop"));
    const { client, call, forms } = await chat(context, user);
    const { tools } = await client.listTools();
    expect(tools).toHaveLength(10);
    const inputs = new Set(tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties)));
    // Each new argument is a way in for the model, so adding one here takes a thought about consent.
    expect([...inputs].sort().join(" ")).toBe(
      "change discard flow folder host job offset phase plan request result revise run store subagent wait what words",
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
    expect(await later.call("read", { what: "receipt" })).toMatch(/\$ node run.cjs.*By role/s);
    expect(await later.call("accept")).toContain("gave no answer");
    expect(user.read("src/a.js")).toBeUndefined();
    expect(await later.call("accept", {}, { decision: "Commit it on the current branch" })).toContain("is accepted");
    expect(later.forms.at(-1).message).toMatch(/src\/a\.js.*Gates/s);
    expect(user.git("show", "HEAD:src/a.js")).toContain("return 1");
  });

  test("a client with no dialogs, roots or subagents does jobs inline, and the receipt says so", async (context) => {
    const { expect } = context;
    const user = project(context, QUICK);
    context.onTestFinished(({ task: { result } }) => result.state === "fail" && user.cli("stop"));
    const plain = await chat(context, user, { plain: true });
    expect(await plain.call("status")).toMatch(/^Error: .*not a project\. Give `folder`/);
    const call = (name, input) => plain.call(name, { folder: user.root, ...input });
    const plan = user.file("plan.yaml", { goal: "Make a", tasks: [task("a")] });
    await call("start", { request: "Make a", plan, host: true });
    await until(async () => (await call("next_job")).includes("ask_user"), "the stop");
    expect(await call("ask_user")).toMatch(/can't ask for it.*\n.* -C \S+ resume \d+-make-a$/s);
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

  test("only the user overrules a NO-GO, and gives or refuses a builder's consent", async (context) => {
    const { expect } = context;
    const validation = { decision: "NO-GO", evidence: ["Three packages do this."] };
    const script = {
      planner: { result: { plan: PLAN, validation } },
      builder: [{ result: { consent: "Drop the\nusers table" } }, builds("a")],
    };
    const user = project(context, QUICK, { script });
    context.onTestFinished(({ task: { result } }) => result.state === "fail" && user.cli("stop"));
    const { call, forms } = await chat(context, user);
    await call("start", { request: "Make a", flow: "build", plan: null, folder: "" });
    for (const [shown, decision] of [
      [/^The idea got a NO-GO.*Three packages/s, "Approve"],
      [/^Build the plan/, "Approve"],
      [/^The builder of a asks.*\n.*It asks: Drop the users table\n/, "Refuse"],
    ]) {
      expect(await call("status")).toMatch(/is paused.*Next: .*ask_user/s);
      await call("ask_user", {}, { decision });
      expect(forms.at(-1).message).toMatch(shown);
    }
    expect(await call("status")).toContain("is verified");
    expect(user.calls("builder")[1].prompt).toContain("There is no consent for this");
  });

  test("an artifact is revised, and a change is closed only on the user's word", async (context) => {
    const { expect } = context;
    const user = project(context, { ...QUICK, ...filesOf("proposal.md") }, { script: WRITERS });
    const { call } = await chat(context, user);
    await call("sdd", { phase: "continue", revise: "proposal", request: "--Shorter" });
    expect(await call("status")).toMatch(/Next: slipway sdd \w+ add-numbers/);
    expect(user.calls("proposer")[0].prompt).toContain("--Shorter");
    for (const phase of ["archive", "abort"])
      expect(await call("sdd", { phase, change: CHANGE }, { decision: "No" })).toContain("The user said no");
    expect(user.read(`${FOLDER}/proposal.md`)).toBeDefined();
    await call("sdd", { phase: "abort", change: CHANGE }, { decision: "Yes, abort it" });
    expect(user.read(`${FOLDER}/proposal.md`)).toBeUndefined();
  });

  test("a diff reaches the chat's model without its secrets", async (context) => {
    const secret = "app-secret-0123456789abcdef";
    const user = project(context, { ".gitignore": ".env\n", "key.js": `key = "${secret}";\n` });
    user.write({ ".env": `KEY=${secret}\n` });
    recordRun(user, "moved", { jobs: [], end: 1, status: "verified" });
    user.commit({ "key.js": "key = process.env.KEY;\n" });
    user.git("update-ref", "refs/slipway/moved/result", "HEAD");
    const { call } = await chat(context, user);
    context.expect(await call("read", { what: "diff" })).toContain('-key = "[secret KEY]";');
  });

  test("keeps to the protocol's limits, and outlives a client's faults", async (context) => {
    const { expect } = context;
    const user = project(context, QUICK);
    const jobs = [{ role: "planner", turns: [0, 1], tokens: { ...NO_TOKENS, output: 10_000_000 } }];
    recordRun(user, "spent", { jobs, end: 2, status: "paused", reason: `x${"😀".repeat(3_000_000)}` });
    const base = user.git("rev-parse", "HEAD");
    user.commit({ "a.bin": "\0\x01", "b.txt": `${"😀".repeat(11_000)}\nx${"😀".repeat(11_000)}\n`.repeat(2) });
    user.git("update-ref", "refs/slipway/spent/result", "HEAD");
    user.git("reset", "-q", "--hard", base);
    const { client, call, forms } = await chat(context, user, { roots: ["remote://host/repo"], cwd: user.root });

    // The client gives up while the server's very first request, a dialog, is open.
    const patience = new AbortController();
    let open;
    const dialog = (signal) => {
      open = signal;
      patience.abort();
      return once(signal, "abort").then(() => undefined);
    };
    await expect(call("ask_user", { folder: user.root }, dialog, { signal: patience.signal })).rejects.toThrow();
    await until(() => open.aborted, "the dialog to close");
    const [{ message, requestedSchema }] = forms;
    await until(() => !existsSync(/In full: (.*)/.exec(message)[1]), "its file to go");
    // Tokens with no price count against the budget too.
    expect(requestedSchema.properties.budget.minimum).toBeGreaterThan(20);
    const broken = () => Promise.reject(new Error("No screen"));
    expect(await call("ask_user", {}, broken)).toMatch(/^Error: .*No screen\n.*resume spent --budget \d+$/s);

    const status = await call("status");
    expect(status).toMatch(/^Run spent is paused.*left out.*Next: ask_user/s);
    for (const text of [status, message]) expect([text.length < 31_000, text.isWellFormed()]).toEqual([true, true]);
    let diff = "";
    for (let offset = 0; offset !== undefined;) {
      const [, page, next] = /^(.*?)(?:\n\[\d+ more .* (\d+)\])?$/s.exec(await call("read", { what: "diff", offset }));
      [diff, offset] = [diff + page, next && Number(next)];
    }
    expect(diff).toMatch(/A binary file, not shown.\ndiff --git a\/b.txt/);
    expect(diff.match(/😀/gu)).toHaveLength(44_000);

    const { stderr } = client.transport;
    await expect(call("start", { request: "x".repeat(11_000_000) })).rejects.toThrow("Connection closed");
    expect(`${stderr.read()}`).toContain("exceeded maximum size");
  });
});
