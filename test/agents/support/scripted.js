import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { delimiter, dirname, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { isFrom, scriptOf } from "../../../dist/replay/cast.js";
import { project, writeFiles } from "../../support/project.js";
import { PRESETS } from "./presets.js";
import { WIRES } from "./wires.js";

const PROGRAMS = fileURLToPath(new URL("../node_modules/.bin", import.meta.url));
/** The model's answer to the reply of `submit`. It is no turn of the script. */
const CLOSING = "Submitted.";

/** OpenCode takes seconds of CPU to start, and does so for each job. */
export const SLOW = { timeout: 900_000 };

export const write = (path, content) => (speak, dir) => speak.write(resolve(dir, path), content);
export const read = (path) => (speak, dir) => speak.read(resolve(dir, path));
export const mcp = (server, tool, input) => (speak) => speak.mcp(server, tool, input);
export const run = (command) => mcp("job", "run", { command });
export const submit = (result) => mcp("job", "submit", { status: "ok", executive_summary: "Done.", ...result });
export const writes = (step) => Object.entries(step.write).map((file) => write(...file));

function requestOf(agent, body, url) {
  const { messages, ...rest } = WIRES[agent].read(body, url);
  const spoken = messages.filter(({ from }, i) => from === "model" && messages[i - 1].from !== "model");
  const prompt = messages.find(({ text }) => text.includes("Your workspace is "))?.text ?? "";
  const heard = messages.slice(messages.findLastIndex(({ from }) => from === "model") + 1).map(({ text }) => text);
  const input = 1000 + 100 * spoken.length;
  return {
    ...rest,
    usage: { input, cached: 400, output: 50, total: input + 50 },
    agent,
    body,
    prompt,
    system: prompt,
    heard: heard.join("\n"),
    closing: heard.at(-1)?.includes("Received. End your turn") ?? false,
    turn: spoken.filter(({ text }) => text !== CLOSING).length,
  };
}

/** Speaks all three wire formats on loopback. A turn is a list of calls and `{ text }`, or a function as in a cast. */
async function startModels(context, script) {
  const requests = [];
  const answer = async (incoming, response) => {
    const agent = Object.keys(WIRES).find((name) => WIRES[name].path.test(incoming.url));
    if (!agent) return response.writeHead(404).end();
    const request = requestOf(agent, await json(incoming), incoming.url);
    requests.push(request);
    const { blocks, error } = request.closing ? { blocks: [{ text: CLOSING }] } : await script(request);
    if (error) {
      const headers = { "content-type": "application/json", "retry-after": "0" };
      return response.writeHead(error.status, headers).end(JSON.stringify({ error: error.body }));
    }
    const dir = /Your workspace is (\/.*)/.exec(request.prompt)?.[1];
    const worded = blocks.map((block) => ({
      id: `call_${randomUUID().slice(0, 8)}`,
      ...(typeof block === "function" ? block(PRESETS[agent], dir) : block),
    }));
    const events = WIRES[agent].events(worded, request.usage).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  };
  const server = createServer((incoming, response) =>
    answer(incoming, response).catch((error) => response.writeHead(400).end(error.stack)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/**
 * A user who has all three programs, and is logged in to `agents`. `cast` may be a function of the project. Roles that
 * look for faults find none, unless the cast has them.
 */
export async function acpProject(context, agents, files, cast, settings = {}) {
  const user = project(context, files, { sandbox: true, settings: { agent: agents[0], ...settings } });
  const approving = ["reviewer", "task-reviewer", "tester", "verifier", "qa"].map((name) => [name, [[submit()]]]);
  const script = scriptOf({ ...Object.fromEntries(approving), ...(typeof cast === "function" ? cast(user) : cast) });
  const { url, requests } = await startModels(context, script);
  // The server is no proxy, so whatever else a program might ask for over HTTPS is refused on this machine.
  Object.assign(user.env, {
    PATH: [PROGRAMS, dirname(process.execPath), user.env.PATH].join(delimiter),
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
  });
  for (const { home, env } of agents.map((agent) => PRESETS[agent])) {
    writeFiles(user.home, home(url));
    Object.assign(user.env, env(url));
  }
  return Object.assign(user, {
    everyRequest: requests,
    requests: (name) => requests.filter((request) => !request.closing && (!name || isFrom(request, name))),
  });
}
