// An ACP agent that follows a script as agent.cjs does, with one step for each prompt. It asks before it uses a tool.
const { spawn } = require("node:child_process");
const { appendFileSync, mkdirSync, readFileSync, writeFileSync } = require("node:fs");
const { dirname, join, resolve } = require("node:path");
const { createInterface } = require("node:readline");

/** JSON-RPC by lines, which both ACP and MCP speak. */
function connect(input, output, methods = {}) {
  const waiting = [];
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input }).on("line", async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return waiting[id](result);
    const answer = (await methods[method]?.(params)) ?? { error: { code: -32601, message: "Method not found" } };
    if (id !== undefined) send({ id, ...(answer.error ? answer : { result: answer }) });
  });
  return { send, ask: (method, params) => new Promise((done) => send({ id: waiting.push(done) - 1, method, params })) };
}

const [folder, protocolVersion = "1"] = process.argv.slice(2);
const { SLIPWAY_ROLE: role, SLIPWAY_TASK: task } = process.env;
const script = JSON.parse(readFileSync(join(folder, "script.json"), "utf8"));
const steps = [script[`${role}:${task}`] ?? script[role] ?? {}].flat();
const log = (name, entry) => appendFileSync(join(folder, name), `${JSON.stringify({ role, task, ...entry })}\n`);
const sessionId = "only";
let tools;
let cancel;
let prompts = 0;
let calls = 0;

const update = (update) => client.send({ method: "session/update", params: { sessionId, update } });
const call = async (name, input) => (await tools.ask("tools/call", { name, arguments: input })).content[0].text;

async function mayUse(kind, path) {
  const toolCall = { toolCallId: `${++calls}`, title: kind, kind, locations: path ? [{ path: resolve(path) }] : [] };
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
  return (await client.ask("session/request_permission", { sessionId, toolCall, options })).outcome.optionId;
}

async function follow(step) {
  for (const one of step.updates ?? []) update(one);
  for (const [path, text] of Object.entries(step.write ?? {})) {
    if ((await mayUse("edit", path)) !== "allow_once") continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  for (const [kind, what] of step.tries ?? [])
    log("tries.jsonl", { reply: await (kind === "run" ? call(kind, { command: what }) : mayUse(kind, what)) });
  if (step.sh) require("node:child_process").execFileSync("bash", ["-c", step.sh]);
  if (step.exit) process.exit(step.exit);
  if (step.error) return { error: step.error };
  if (step.sleep) await new Promise((done) => (cancel = done));
  else if (step.say) update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: step.say } });
  else await call("submit", JSON.parse(step.raw ?? '{ "status": "ok", "executive_summary": "Done." }'));
  return { stopReason: step.stop ?? (step.sleep ? "cancelled" : "end_turn"), usage: step.usage };
}

const client = connect(process.stdin, process.stdout, {
  initialize: () => ({ protocolVersion: Number(protocolVersion), agentInfo: { name: "scripted", version: "2.9.0" } }),
  async "session/new"({ mcpServers: [{ command, args }] }) {
    const server = spawn(command, args);
    tools = connect(server.stdout, server.stdin);
    const clientInfo = { name: "scripted", version: "1" };
    await tools.ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    return { sessionId };
  },
  "session/prompt"({ prompt: [{ text }] }) {
    const own = JSON.stringify({ role, task }).slice(0, -1);
    const earlier = readFileSync(join(folder, "calls.jsonl"), "utf8").split(`${own},"fresh"`).length - 1;
    log("calls.jsonl", { fresh: !prompts++, pid: process.pid, text });
    return follow(steps[earlier] ?? steps.at(-1));
  },
  "session/cancel": () => cancel?.(),
});
