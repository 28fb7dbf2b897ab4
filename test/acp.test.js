import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { describe, test } from "vitest";
import { failureIn, limitIn } from "../dist/agents/acp/limits.js";
import { grantedServer } from "../dist/agents/acp/tools.js";
import { LIMITS } from "../dist/agents/agent.js";
import { describeGrants } from "../dist/plan/page.js";
import { driverContract, SMALL } from "./support/contract.js";
import { needs } from "./support/programs.js";
import { isAlive, project, writeFiles } from "./support/project.js";
import { builds, QUICK, task } from "./support/samples.js";

const AGENT = fileURLToPath(new URL("./support/acp-agent.cjs", import.meta.url));
const SECRET = "app-secret-0123456789abcdef";

/** A project whose agent is the scripted ACP agent. `settings` may be a function of that agent. */
function acpProject(context, script, { files, sandbox = false, settings = (agent) => ({ agent }) } = {}) {
  const user = project(context, { ...QUICK, ...files }, { script });
  user.settings({ sandbox, ...settings({ acp: [process.execPath, AGENT, user.shared] }) });
  return user;
}

describe.concurrent("the contract of the acp driver", () =>
  driverContract((context, builder) => {
    const user = acpProject(context, { builder });
    const told = () => user.calls("builder").map(({ fresh, text }) => ({ fresh, text }));
    return { user, ended: user.start(SMALL), told };
  }));

describe.concurrent("the acp driver", () => {
  needs("sandbox")("guards each request, and keeps the agent and its commands in the sandbox", async (context) => {
    const { expect } = context;
    const tries = [
      ["read", "src/add.js", /^allow_once$/],
      ["other", "", /^allow_once$/],
      ["edit", "src/b.js", /^reject_once$/],
      ["delete", "../../escaped", /^reject_once$/],
      ["read", ".env", /^reject_once$/],
      ["execute", "", /^reject_once$/],
      ["think", "", /^reject_once$/],
      ["run", "true", /b\.js.*task b.*escaped.*only inside.*\.env.*secrets.*`run` tool.*switched off/s],
      ["run", "git push", /Don't push/],
      ["run", "touch $SHARED/../escaped", /Read-only file system|not permitted/],
      ["run", 'echo "key=$OPENAI_API_KEY."; cp .env ../tmp/copy; cat .env', /^key=\.\nKEY=\[secret KEY\]$/],
      ["read", "../tmp/copy", /^reject_once$/],
    ];
    const sh = "! touch $SHARED/../escaped && ! cat ~/.aws/credentials";
    const script = { "builder:a": builds("a", { tries, sh }), "builder:b": { say: "Never mind." } };
    const user = acpProject(context, script, { sandbox: true, files: { ".env": `KEY=${SECRET}\n` } });
    writeFiles(user.home, { ".aws/credentials": "planted" });
    user.env.OPENAI_API_KEY = "scripted-dummy-key";
    const run = await user.run([task("a"), task("b")]);
    expect(run.json.tasks, run.all).toMatchObject([
      { status: "done" },
      { status: "failed", reason: expect.stringMatching(/without a call of `submit`.*Never mind/) },
    ]);
    expect(user.sharedLines("tries.jsonl").map((line) => JSON.parse(line).reply)).toEqual(
      tries.map(([, , reply]) => expect.stringMatching(reply)),
    );
    expect(readdirSync(user.top)).not.toContain("escaped");
  });

  test("goes on after a refusal, a crash and a rate limit, and counts tokens beside dollars", async (context) => {
    const { expect } = context;
    const priced = { sessionUpdate: "usage_update", used: 100, size: 9000, cost: { amount: 0.25, currency: "USD" } };
    const builder = [
      { tries: [["execute"]], say: "Stopped." },
      builds("a", { updates: [priced], exit: 3 }),
      { error: { code: 429, message: "Too many requests" } },
      { usage: { inputTokens: 1000, cachedReadTokens: 400, outputTokens: 50, totalTokens: 1050 } },
    ];
    const user = acpProject(context, { builder });
    const run = await user.small();
    expect(run.json, run.all).toMatchObject({ status: "verified", usd: 0.25, unpriced: { tokens: 1050 } });
    expect(user.calls("builder")).toMatchObject([
      { fresh: true },
      { fresh: false, text: expect.stringMatching(/^Refused.*`run` tool/) },
      { fresh: true, text: expect.stringMatching(/stopped part-way.*ended with no result/s) },
      { fresh: true },
    ]);
    expect(run.stderr).toMatch(/limiting the rate.*Too many requests/);
    expect((await user.cli("status")).stdout).toContain("$0.25 and 1,050 tokens with no dollars reported");
  });

  test("takes the counts of single calls in place of its guesses and of the turn's count", async (context) => {
    const size = (used) => ({ sessionUpdate: "usage_update", used, size: 9000 });
    const call = (usage) => ({ sessionUpdate: "token_usage", usage });
    const updates = [
      size(100),
      call({ inputTokens: 1000, cachedReadTokens: 400, outputTokens: 50, totalTokens: 1050 }),
      size(1050),
      call({ totalTokens: 2000 }),
      size(2000),
    ];
    const run = await acpProject(context, { builder: builds("a", { updates, usage: { totalTokens: 3050 } }) }).small();
    context.expect(run.json, run.all).toMatchObject({ status: "verified", unpriced: { tokens: 3050 } });
  });

  test("gives the brief afresh once a conversation has dropped it or is full", async (context) => {
    const builder = [{ say: "No.", stop: "refusal" }, { say: "Well", stop: "max_tokens" }, builds("a")];
    const user = acpProject(context, { builder });
    const run = await user.small();
    context.expect(run.json.status, run.all).toBe("verified");
    context
      .expect(user.calls("builder"))
      .toMatchObject([
        { fresh: true },
        { fresh: true, text: context.expect.stringContaining("The model refused") },
        { fresh: true, text: context.expect.stringContaining("ran out of tokens") },
      ]);
  });

  test("fills in the variables of a role's MCP server", ({ expect }) => {
    const variable = (name) => `\${${name}}`;
    const server = { command: variable("BIN:-docs"), args: [variable("UNSET")], env: { KEY: `k-${variable("KEY")}` } };
    expect(grantedServer("docs", server, { KEY: "1" })).toEqual({
      name: "docs",
      command: "docs",
      args: [variable("UNSET")],
      env: [{ name: "KEY", value: "k-1" }],
    });
    const allow = { ports: [], hosts: [], read: [], write: [], env: [] };
    expect(describeGrants({ allow, mcp: { builder: { docs: server } } })[0]).toMatch(/given your BIN, UNSET, KEY$/);
  });

  test("refuses to start where Codex's adapter is too old for the guards", async (context) => {
    const user = acpProject(context, { builder: builds("a") }, { settings: () => ({ agent: "codex" }) });
    user.file("bin/codex-acp", `#!/bin/sh\nexec "${process.execPath}" "${AGENT}" "${user.shared}"\n`);
    user.env.PATH = `${user.top}/bin:${user.env.PATH}`;
    const run = await user.small();
    context.expect(run.exit, run.all).toBe(2);
    context.expect(run.json.error).toContain("needs codex-acp 2.18.0 or later");
    context.expect(user.calls()).toEqual([]);
  });

  test("pauses where the agent can't reach a role's MCP server", async (context) => {
    const mcp = { docs: { type: "sse", url: "http://127.0.0.1/sse" } };
    const settings = (agent) => ({ agent, mcp, roles: { builder: { mcp: ["docs"] } } });
    const run = await acpProject(context, { builder: builds("a") }, { settings }).small();
    context.expect(run.json, run.all).toMatchObject({ status: "paused" });
    context.expect(run.json.reason).toMatch(/"docs" over SSE/);
  });

  test("pauses in the middle of a turn when tokens alone pass the budget, and ends the agent", async (context) => {
    const { expect } = context;
    const unpriced = { sessionUpdate: "usage_update", used: 500_000, size: 1e6, cost: { amount: 0, currency: "USD" } };
    const user = acpProject(context, { builder: { updates: [unpriced], sleep: true } });
    const run = await user.small("Add a", "--budget", "1");
    expect(run.json, run.all).toMatchObject({ status: "paused", usd: null, unpriced: { tokens: 500_000, charged: 2 } });
    expect(isAlive(user.calls("builder")[0].pid)).toBe(false);
  });

  test("serves one role while another agent does the rest, and pauses when its login is refused", async (context) => {
    const { expect } = context;
    const script = { builder: builds("a"), reviewer: { error: { code: -32000, message: "Authentication required" } } };
    const user = acpProject(context, script, { settings: (agent) => ({ roles: { reviewer: { agent } } }) });
    const run = await user.small();
    expect(run.json, run.all).toMatchObject({ status: "paused", reason: expect.stringContaining("refused the login") });
    expect(user.calls()).toMatchObject([
      { role: "builder", model: "sonnet" },
      { role: "reviewer", fresh: true },
    ]);
  });

  test("doctor makes a live call, and names a missing program, protocol or choice of model", async (context) => {
    const { expect } = context;
    const user = acpProject(context, { doctor: { tries: [["run", "touch proof"]] } });
    const acp = [process.execPath, AGENT, user.shared];
    for (const [settings, line] of [
      [{ agent: { acp } }, /^ok +live call +the agent answered, and ran a command/m],
      [{ agent: { acp: ["no-such-agent"] } }, /^FAILED +agent .*`no-such-agent` was not found.*agent\.acp/m],
      [{ agent: { acp: [...acp, "2"] } }, /^FAILED +live call .*version 2 of the protocol/m],
      [{ agent: { acp }, models: { small: "tiny" } }, /^FAILED +live call .*no choice of model.*"tiny"/m],
    ]) {
      user.settings({ sandbox: false, ...settings });
      expect((await user.cli("doctor", "--live")).stdout).toMatch(line);
    }
  });
});

const opencode = (text) => new RequestError(-32603, `Internal error: ${text}`, { errorName: "APIError" });
const codex = (category, actions, title) =>
  failureIn({ _meta: { jetbrains: { air: { sessionFailure: { category, actions, title } } } } });

test.for([
  [opencode("You exceeded your current quota, please check your plan and billing details."), "usage"],
  [opencode("The model `x` does not exist or you do not have access to it."), "model"],
  [opencode("Rate limit reached for requests"), "busy"],
  [opencode("The server is overloaded"), "busy"],
  [opencode("Invalid schema for function"), undefined],
  [new RequestError(-32003, "Your plan is used up"), "usage"],
  [new RequestError(-32004, "Try again later"), "busy"],
  [new RequestError(429, "Rate limit exceeded. Try again later."), "busy"],
  [new RequestError(500, "You have exhausted your daily quota on this model."), "usage"],
  [new RequestError(500, "models/x is not found for API version v1beta"), "model"],
  [codex("limit", [], "Quota exceeded. Check your plan and billing details."), "usage"],
  [codex("connection", ["retry", "new_session"], "Connection to Codex was lost."), "busy"],
  [codex("service", ["retry"], '{"error":{"code":400,"message":"Invalid schema for function"}}'), undefined],
])("an agent's %s is the limit: %s", ([error, limit], { expect }) => {
  expect(limitIn(error)?.message.split(" The agent said")[0]).toBe(LIMITS[limit]);
});
