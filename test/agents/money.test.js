import { describe, test } from "vitest";
import { bash, built, claudeProject, refusal, submit, writes } from "../support/claude.js";
import { until } from "../support/project.js";
import { NODE, task } from "../support/samples.js";

/** The provider's dollars for a million tokens of input, of output, and read from the cache. */
const PRICES = { sonnet: [2, 10, 0.1], opus: [4, 20, 0.2] };

function bill(exchanges) {
  const cost = ({ request, tokens }) => {
    const [input, output, read] = PRICES[/sonnet|opus/.exec(request.model)];
    const fresh = tokens.input + 1.25 * tokens.cacheWrite5m + 2 * tokens.cacheWrite1h;
    return (fresh * input + tokens.output * output + tokens.cacheRead * read) / 1e6;
  };
  return exchanges.reduce((sum, exchange) => sum + cost(exchange), 0);
}

function subscribe(user) {
  delete user.env.ANTHROPIC_API_KEY;
  user.env.CLAUDE_CODE_OAUTH_TOKEN = "scripted-dummy-token";
}

/** A turn that is refused while `trouble` gives a refusal. */
const unless = (trouble, blocks) => () => trouble() ?? { blocks };

/** No step was asked for again, and no attempt refused. */
const BLAME = /unusable reply|: refused/;

describe.concurrent("money", () => {
  test("the budget pauses a job in its middle, and a larger one finishes it from its files", async (context) => {
    const { expect } = context;
    const dear = { blocks: [bash("true")], outputTokens: 40_000 };
    const begin = ({ prompt }) => ({ blocks: prompt.includes("stopped part-way") ? [submit()] : writes("a") });
    const user = await claudeProject(context, NODE, {
      builder: [begin, dear, dear, dear, [{ text: "Endless", seconds: 3600 }]],
    });
    const paused = await user.small("Add a", "--budget", "1");
    expect([paused.exit, paused.json.reason], paused.all).toEqual([3, "The budget of $1.00 is spent."]);
    expect(paused.json.usd).toBeCloseTo(bill(user.exchanges()), 3);
    expect(user.keeps("export function a()")).toBe(true);

    const before = user.exchanges().length;
    expect((await user.cli("resume")).exit).toBe(3);
    expect(user.exchanges()).toHaveLength(before);
    const resumed = await user.cli("resume", "--budget", "5", "--json");
    expect(resumed.json, resumed.all).toMatchObject({ status: "verified", notional: false });
    expect(resumed.json.usd - paused.json.usd).toBeCloseTo(bill(user.exchanges().slice(before)), 6);
  });

  test("a subscription is notional, runs four agents at once, and waits out its usage limit", async (context) => {
    const { expect } = context;
    let reset;
    const limited = () => {
      reset ??= Math.ceil(Date.now() / 1000) + 4;
      const headers = {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": `${reset}`,
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      };
      return Date.now() < reset * 1000 ? refusal(429, "rate_limit_error", "Limit reached", headers) : undefined;
    };
    const ids = ["a", "b", "c", "d", "e"];
    let released = false;
    const held = (id) => async () => {
      await until(() => released, "the release");
      return (id === "a" && limited()) || { blocks: [submit()] };
    };
    const cast = Object.fromEntries(ids.map((id) => [`builder:${id}`, [writes(id), held(id)]]));
    const user = await claudeProject(context, NODE, cast);
    subscribe(user);
    const plan = user.file("plan.yaml", { goal: "Five", tasks: ids.map((id) => task(id)) });
    const running = user.start(["run", "--yes", "--plan", plan]);
    await until(() => user.requests().filter(({ turn }) => turn === 1).length >= 4, "four builders");
    expect(running.text.stderr.match(/builder started/g)).toHaveLength(4);
    released = true;
    const run = await running;
    expect(run.exit, run.all).toBe(0);
    expect(run.stdout).toContain("(notional: you are on a subscription)");
    expect(run.stderr).toMatch(/usage limit is reached\. Going on at /);
    expect(run.stderr).not.toMatch(BLAME);
    expect(user.exchanges("builder:a").filter(({ tokens }) => !tokens.output)).toHaveLength(1);
  });

  test("a 429 or a 529 lowers the number of agents, uses no attempt and is no review", async (context) => {
    const { expect } = context;
    const busy =
      (...refusals) =>
      () =>
        refusals.shift();
    const tooFast = refusal(429, "rate_limit_error", "Too many requests", { "retry-after": "0" });
    const overloaded = refusal(529, "overloaded_error", "Overloaded", { "retry-after": "0" });
    const finding = { severity: "suggestion", problem: "API Error: 429 rate_limit_error. Credit balance is too low" };
    const quoting = [{ text: "You've hit your usage limit" }, submit({ findings: [finding] })];
    const cast = {
      builder: [unless(busy(overloaded), built("a")[0])],
      reviewer: [unless(busy(tooFast, tooFast), quoting)],
    };
    const user = await claudeProject(context, NODE, cast);
    // So the builder's one refusal is retried by Claude Code, and the reviewer's two end its job.
    user.env.CLAUDE_CODE_MAX_RETRIES = "1";
    const run = await user.small();
    expect(run.json, run.all).toMatchObject({ status: "verified", jobs: 3, findings: [finding] });
    expect(run.stderr).toMatch(/limiting the rate, so now at most 1 agent will/);
    expect(run.stderr.match(/Going on shortly/g)).toHaveLength(1);
    expect(run.stderr).not.toMatch(BLAME);
  });

  test("a provider that can't be reached is waited for", async (context) => {
    const user = await claudeProject(context, NODE, {});
    await user.server.close();
    const running = user.start(["run", "Add a", "--flow", "small", "--yes"], { env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
    await until(() => /Going on|unusable/.test(running.text.stderr), "the first failure");
    running.child.kill("SIGINT");
    const { exit, stderr } = await running;
    context.expect([exit, stderr]).toEqual([130, context.expect.stringMatching(/unreachable.*Going on shortly/)]);
  });

  test("no credit and an expired login pause the run, with its work kept", async (context) => {
    const { expect } = context;
    let trouble = refusal(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API.");
    const builder = [
      ({ prompt }) => (prompt.includes("part-way") && trouble) || { blocks: writes("a") },
      unless(() => trouble, [submit()]),
    ];
    const user = await claudeProject(context, NODE, { builder });
    const broke = await user.small();
    expect([broke.exit, broke.json.reason], broke.all).toEqual([3, "The account has no credit left."]);
    expect(user.keeps("export function a()")).toBe(true);

    trouble = refusal(401, "authentication_error", "OAuth token has expired.");
    const expired = await user.cli("resume", "--json");
    expect([expired.exit, expired.json.reason], expired.all).toEqual([3, expect.stringContaining("Log in again")]);

    trouble = undefined;
    const resumed = await user.cli("resume", "--json");
    expect(resumed.json.status, resumed.all).toBe("verified");
    expect(broke.stderr + expired.stderr + resumed.stderr).not.toMatch(BLAME);
  });
});
