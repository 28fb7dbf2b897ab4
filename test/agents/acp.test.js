import { describe, test } from "vitest";
import { needs } from "../support/programs.js";
import { builds, chain, NODE } from "../support/samples.js";
import { acpProject, run, SLOW, submit, writes } from "./support/scripted.js";

/** Three tasks in a chain, whose first builder gets its function wrong and then mends it. */
function mendedChain() {
  const { tasks, script } = chain(3);
  const cast = Object.fromEntries(Object.entries(script).map(([name, step]) => [name, [writes(step), [submit()]]]));
  cast["builder:t1"].unshift(writes(builds("t1", { body: "2" })), [submit()]);
  return { tasks, cast };
}

async function expectVerified({ expect }, user, tasks) {
  const ended = await user.run(tasks);
  expect([ended.exit, ended.json.status], ended.all).toEqual([0, "verified"]);
  expect(user.requests("builder:t1").map(({ turn }) => turn)).toEqual([0, 1, 2, 3]);
  expect(user.requests("builder:t1")[2].heard).toMatch(/Gate `check` failed.*t1 works/s);
  expect(user.git("show", `${ended.json.ref}:src/t1.js`)).toContain("return 1");
  expect(user.git("diff", "--name-only", "HEAD", ended.json.ref).split("\n")).toEqual(
    tasks.flatMap(({ owns }) => owns).sort(),
  );
  expect(user.git("status", "--porcelain")).toBe("");
  return ended;
}

const tokensOf = (requests) => requests.reduce((sum, { usage }) => sum + usage.total, 0);
/** At the prices that the scripted OpenCode model is given. */
const dollarsOf = (requests) =>
  requests.reduce((sum, { usage: { input, cached, output } }) => sum + (input - cached) * 2 + cached + output * 10, 0) /
  1e6;

const MODELS = {
  opencode: { builder: /^priced$/, reviewer: /^priced$/ },
  gemini: { builder: /^gemini-[\d.]+-flash$/, reviewer: /^gemini-[\d.]+-pro/ },
  codex: { builder: /-sol$/, reviewer: /-astra$/ },
};

describe.for(Object.keys(MODELS))("%s", SLOW, (agent) => {
  needs("sandbox")(
    "takes three tasks to verified, and mends a failed gate in the same conversation",
    async (context) => {
      const { expect } = context;
      const { tasks, cast } = mendedChain();
      const user = await acpProject(context, [agent], NODE, cast);
      const { json } = await expectVerified(context, user, tasks);
      for (const [role, model] of Object.entries(MODELS[agent])) expect(user.requests(role)[0].model).toMatch(model);

      const status = (await user.cli("status")).stdout;
      expect(status).not.toContain("$0.00");
      if (agent === "opencode") return expect(json.usd).toBeCloseTo(dollarsOf(user.everyRequest), 6);
      const tokens = tokensOf(user.everyRequest);
      expect([json.usd, json.unpriced.tokens]).toEqual([null, tokens]);
      expect(status).toContain(`${tokens.toLocaleString("en")} tokens with no dollars reported`);
    },
  );

  test("is paused in the middle of a turn by a budget, with no dollars reported", async (context) => {
    const { expect } = context;
    const builder = [({ turn }) => ({ blocks: [run(`echo ${turn}`)] })];
    const models = agent === "opencode" ? { middle: "scripted/unpriced" } : {};
    const user = await acpProject(context, [agent], NODE, { builder }, { sandbox: false, budget: 0.01, models });
    const { json, all } = await user.small();
    expect(json, all).toMatchObject({ status: "paused", reason: expect.stringContaining("budget"), usd: null });
    expect(json.unpriced.tokens).toBeGreaterThanOrEqual(tokensOf(user.everyRequest.slice(0, 3)));
    // Priced as if the conversation so far came from the cache, about the tenth request passes the budget.
    expect(user.everyRequest.length).toBeLessThan(15);
  });
});

describe("two agents", SLOW, () => {
  needs("sandbox")("Codex builds and OpenCode reviews, each with the role's model", async (context) => {
    const { expect } = context;
    const { tasks, cast } = mendedChain();
    const roles = {
      builder: { model: "luna", effort: "low" },
      reviewer: { agent: "opencode", model: "scripted/other" },
    };
    const user = await acpProject(context, ["codex", "opencode"], NODE, cast, { roles });
    const ended = await expectVerified(context, user, tasks);
    expect(ended.stderr).toMatch(/Codex, with its own login; for the reviewer, OpenCode/);
    const used = (role) => [...new Set(user.requests(role).map(({ agent, model }) => `${agent} ${model}`))];
    expect(used("builder")).toEqual([expect.stringMatching(/^codex .*-luna$/)]);
    expect(user.requests("builder")[0].effort).toBe("low");
    expect([used("task-reviewer"), used("reviewer")]).toEqual([["opencode other"], ["opencode other"]]);
    const by = (name) => user.everyRequest.filter(({ agent }) => agent === name);
    expect(ended.json.usd).toBeCloseTo(dollarsOf(by("opencode")), 6);
    expect(ended.json.unpriced.tokens).toBe(tokensOf(by("codex")));
  });
});

describe("with no agent set", SLOW, () => {
  const agentCheck = async (user) =>
    (await user.cli("doctor", "--json")).json.checks.find(({ check }) => check === "agent");

  test("the one that is logged in does the run", async (context) => {
    const { expect } = context;
    const cast = { builder: [writes(builds("a")), [submit()]] };
    const user = await acpProject(context, ["gemini"], NODE, cast, { agent: undefined, sandbox: false });
    expect((await agentCheck(user)).detail).toMatch(/^Gemini CLI.*no `agent` is set/);
    expect(user.everyRequest).toEqual([]);
    const ended = await user.small();
    expect(ended.json.status, ended.all).toBe("verified");
    expect(user.requests("builder")[0].agent).toBe("gemini");
  });

  test("and no login, each cure is named, and OpenCode's free models get nothing", async (context) => {
    const { expect } = context;
    const user = await acpProject(context, [], NODE, {});
    const ended = await user.small();
    expect([ended.exit, ended.all]).toEqual([
      2,
      expect.stringMatching(/Claude Code has no login.*codex login.*GEMINI_API_KEY.*--agent opencode/s),
    ]);
  });
});
