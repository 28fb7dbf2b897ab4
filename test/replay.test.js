import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PromptCache } from "../src/replay/cache.ts";
import { scriptedEnvironment } from "../src/replay/environment.ts";
import { messagesBody } from "../src/replay/request.ts";
import { startModelServer } from "../src/replay/server.ts";

const MINUTE = 60_000;
const model = "claude-sonnet-5-6";

/** A text block of exactly `tokens` tokens, a breakpoint if it has a `ttl`. */
const text = (tokens, ttl, letter = "x") => ({
  type: "text",
  text: letter.repeat(tokens * 4 - '{"type":"text","text":""}'.length),
  ...(ttl && { cache_control: { type: "ephemeral", ttl } }),
});
const user = (...content) => ({ role: "user", content });
const conversation = { model, system: [text(1000, "5m")], messages: [user(text(100, "5m"))] };

describe("the prompt cache", () => {
  const lookUp = (cache, changes, now) => cache.lookUp(messagesBody.parse({ ...conversation, ...changes }), now);
  const send = (cache, changes = {}, now = 0) => {
    const { tokens, store } = lookUp(cache, changes, now);
    store(now);
    return tokens;
  };
  const readAfter = (first, second, now = 0) => {
    const cache = new PromptCache();
    send(cache, first);
    return send(cache, second, now).cacheRead;
  };

  test("reads what was written, writes up to the last breakpoint and bills the rest as input", () => {
    const cache = new PromptCache();
    expect(send(cache)).toEqual({ input: 0, cacheRead: 0, cacheWrite5m: 1100, cacheWrite1h: 0 });
    const messages = [user(text(100), text(50, "5m"), text(10))];
    expect(send(cache, { messages })).toEqual({ input: 10, cacheRead: 1100, cacheWrite5m: 50, cacheWrite1h: 0 });
  });

  test("splits a write between the two lifetimes", () => {
    const tokens = send(new PromptCache(), { system: [text(1000, "1h")] });
    expect(tokens).toEqual({ input: 0, cacheRead: 0, cacheWrite5m: 100, cacheWrite1h: 1000 });
  });

  test.each([
    ["the model", { model: "claude-opus-5-5" }, 0],
    ["the tools", { tools: [{ name: "Read" }] }, 0],
    ["the system prompt", { system: [text(1000, "5m", "y")] }, 0],
    ["a message", { messages: [user(text(100, "5m", "y"))] }, 1000],
    ["the effort", { output_config: { effort: "low" } }, 1000],
    ["a deferred tool", { tools: [{ name: "Read", defer_loading: true }] }, 1100],
    ["the markers", { system: [text(1000)] }, 1100],
    ["a block to a string", { system: text(1000).text }, 1100],
    ["to a top-level marker", { messages: [user(text(100))], cache_control: { type: "ephemeral" } }, 1100],
  ])("after changing %s, reads only what comes before the change", (_, changes, read) => {
    expect(readAfter({}, changes)).toBe(read);
  });

  test("a billing line is part of the prefix", () => {
    const billed = (id) => ({
      system: [{ type: "text", text: `x-anthropic-billing-header: ${id}` }, text(1000, "5m")],
    });
    expect(readAfter(billed("a"), billed("b"))).toBe(0);
  });

  test("writes only at breakpoints", () => {
    expect(readAfter({ system: [text(1000)] }, { messages: [user(text(100, "5m", "y"))] })).toBe(0);
  });

  test.each([
    ["5m", 4, 1000],
    ["5m", 6, 0],
    ["1h", 59, 1000],
    ["1h", 61, 0],
  ])("a %s entry after %i minutes gives %i tokens", (ttl, minutes, read) => {
    const request = { system: [text(1000, ttl)], messages: [user(text(100))] };
    expect(readAfter(request, request, minutes * MINUTE)).toBe(read);
  });

  test("a hit refreshes an entry, and the time scale shortens its life", () => {
    const cache = new PromptCache(0.1);
    const reads = [0, 0.4, 0.8, 1.4].map((minutes) => send(cache, {}, minutes * MINUTE).cacheRead);
    expect(reads).toEqual([0, 1100, 1100, 0]);
  });

  test("looks at 20 positions, where a run of tool calls or of results is one", () => {
    const grown = (blocks) => ({ messages: [user(text(100), ...blocks, text(10, "5m"))] });
    expect(readAfter({}, grown(Array(18).fill(text(10))))).toBe(1100);
    expect(readAfter({}, grown(Array(19).fill(text(10))))).toBe(1000);
    const calls = ["tool_use", "tool_result"].flatMap((type) => Array(30).fill({ type }));
    expect(readAfter({}, grown(calls))).toBe(1100);
  });

  test.each([
    ["claude-haiku-5-5", 512],
    ["claude-sonnet-5-6", 512],
    ["claude-sonnet-4-6", 1024],
    ["claude-haiku-4-5-20251001", 4096],
  ])("%s caches no prefix under %i tokens", (model, minimum) => {
    const sized = (tokens) => send(new PromptCache(), { model, system: [], messages: [user(text(tokens, "5m"))] });
    expect(sized(minimum - 1)).toMatchObject({ input: minimum - 1, cacheWrite5m: 0 });
    expect(sized(minimum)).toMatchObject({ input: 0, cacheWrite5m: minimum });
  });

  test("siblings sent before a response begins each pay for the write", () => {
    const cache = new PromptCache();
    const first = lookUp(cache, {}, 0);
    expect(lookUp(cache, {}, 1).tokens.cacheWrite5m).toBe(1100);
    first.store(2);
    expect(lookUp(cache, {}, 3).tokens.cacheRead).toBe(1100);
  });
});

describe("the model server", () => {
  const serve = async (script, options) => {
    const server = await startModelServer(script, options);
    onTestFinished(server.close);
    const post = (changes) =>
      fetch(`${server.url}/v1/messages`, { method: "POST", body: JSON.stringify({ ...conversation, ...changes }) });
    return { ...server, post };
  };

  test("answers without streaming, in scaled time, and finds the submit tool", async () => {
    const reply = { blocks: [{ tool: "submit", input: { a: 1 }, seconds: 900 }], waitSeconds: 900, outputTokens: 7 };
    const { post } = await serve(() => reply, { timeScale: 0.00001 });
    const response = await post({ tools: [{ name: "Read" }, { name: "mcp__slipway__submit" }] });
    expect(await response.json()).toMatchObject({
      content: [{ type: "tool_use", name: "mcp__slipway__submit", input: { a: 1 } }],
      stop_reason: "tool_use",
      usage: { output_tokens: 7 },
    });
  });

  test("sends a scripted error with its headers, and neither bills nor caches it", async () => {
    const error = { status: 429, type: "rate_limit_error", message: "Slow down", headers: { "retry-after": "3" } };
    const replies = [{ error }, { blocks: [] }];
    const { post, exchanges } = await serve(() => replies.shift());
    const response = await post();
    expect([response.status, response.headers.get("retry-after")]).toEqual([429, "3"]);
    await post();
    expect(exchanges.map(({ tokens }) => tokens.cacheWrite5m)).toEqual([0, 1100]);
  });

  test.each([
    ["a script that throws", () => Promise.reject(new Error("No line for this")), {}, "No line for this"],
    ["a submit with no such tool", () => ({ blocks: [{ tool: "submit", input: {} }] }), {}, "calls submit"],
    ["a malformed request", () => ({ blocks: [] }), { messages: 3 }, "messages"],
  ])("answers %s with a 400", async (_, script, changes, message) => {
    const response = await (await serve(script)).post(changes);
    expect(response.status).toBe(400);
    expect((await response.json()).error.message).toContain(message);
  });

  test("ends a block while a later one still streams, and stops when the client goes", async () => {
    const { post, exchanges } = await serve(() => ({ blocks: [{ text: "Now" }, { text: "Later", seconds: 3600 }] }));
    const response = await post({ stream: true });
    let events = "";
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      events += chunk;
      if (events.includes('"text_delta","text":"L"')) break;
    }
    expect(events.match(/event: content_block_stop/g)).toHaveLength(1);
    await vi.waitFor(() => expect(exchanges[0].endedAt).toBeGreaterThan(exchanges[0].startedAt), 30_000);
  });

  test("Claude Code runs a scripted tool call and reports the server's usage", async () => {
    const call = { tool: "Bash", input: { command: 'echo "héllo 🚢 $CALLERS_SECRET."' }, seconds: 0.01 };
    const { url, exchanges } = await serve(({ turn }) => ({ blocks: [turn === 0 ? call : { text: "Done." }] }));
    const home = mkdtempSync(join(tmpdir(), "slipway-replay-"));
    vi.stubEnv("CALLERS_SECRET", "leaked");
    onTestFinished(() => {
      vi.unstubAllEnvs();
      rmSync(home, { recursive: true, force: true });
    });
    const options = {
      cwd: home,
      env: scriptedEnvironment(url, home),
      model,
      effort: "low",
      systemPrompt: "You greet.",
      title: "Greeting",
      tools: ["Read", "Write", "Edit", "Bash"],
      allowedTools: ["Bash"],
      settingSources: [],
      persistSession: false,
    };
    let result;
    for await (const message of query({ prompt: "Say hello.", options })) {
      if (message.type === "result") result = message;
    }

    const prompt = expect.stringContaining("Say hello.");
    expect(exchanges.map(({ request }) => request)).toMatchObject([
      { model, effort: "low", system: expect.stringContaining("You greet."), prompt, turn: 0 },
      { tools: expect.arrayContaining(options.tools), prompt, turn: 1, replies: ["héllo 🚢 ."] },
    ]);
    const [first, second] = exchanges.map(({ tokens }) => tokens);
    const total = (kind) => first[kind] + second[kind];
    expect(first.cacheWrite5m).toBeGreaterThan(0);
    expect(second.cacheRead).toBe(first.cacheWrite5m);
    expect(result).toMatchObject({ is_error: false, result: "Done." });
    expect(result.usage).toMatchObject({
      input_tokens: total("input"),
      output_tokens: total("output"),
      cache_read_input_tokens: total("cacheRead"),
      cache_creation_input_tokens: total("cacheWrite5m"),
      cache_creation: { ephemeral_5m_input_tokens: total("cacheWrite5m"), ephemeral_1h_input_tokens: 0 },
    });
  });
});
