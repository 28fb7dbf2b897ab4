import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import type { McpServer, McpServerStdio } from "@agentclientprotocol/sdk/unstable";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** Not `slipway`, which is the name of the server that `slipway install` gives the same programs. */
export const SERVER = "job";

/** Standard input and output are the one transport that every agent has. Our own files may be hidden from it. */
const RELAY =
  "const s=require('net').connect(process.argv[1]);process.stdin.pipe(s).pipe(process.stdout);s.on('close',()=>process.exit())";

const RUN = {
  name: "run",
  description: "Runs a bash command in the root of your workspace, and gives its output. This is your only shell.",
  inputSchema: {
    type: "object",
    properties: { command: { type: "string" }, seconds: { type: "number", description: "A time limit" } },
    required: ["command"],
  },
};

export type ToolCall = (name: string, input: Record<string, unknown>, cancelled: AbortSignal) => Promise<string>;

/** Serves `run` and `submit` until `over`, and gives the MCP server that an agent starts to reach them. */
export async function serveTools(
  address: string,
  schema: Record<string, unknown>,
  call: ToolCall,
  over: AbortSignal,
): Promise<McpServerStdio> {
  const submit = {
    name: "submit",
    description: "Hands in your result. Call it last, then end your turn.",
    inputSchema: { ...schema, type: "object" },
  };
  const listener = createServer((socket) => {
    socket.on("error", () => {});
    const server = new Server({ name: SERVER, version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [RUN, submit] }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => ({
      content: [{ type: "text", text: await call(params.name, params.arguments ?? {}, signal) }],
    }));
    over.addEventListener("abort", () => socket.destroy());
    void server.connect(new StdioServerTransport(socket, socket));
  });
  rmSync(address, { force: true });
  await once(listener.listen({ path: address, signal: over }), "listening", { signal: over });
  return { name: SERVER, command: process.execPath, args: ["-e", RELAY, address], env: [] };
}

/** A server as `.mcp.json` gives it, with its variables filled in, in the protocol's terms. */
export function grantedServer(name: string, server: Record<string, unknown>, env: NodeJS.ProcessEnv): McpServer {
  const filled = (value: unknown): string =>
    String(value).replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (whole, key, fallback) => env[key] ?? fallback ?? whole);
  const pairs = (values: unknown): { name: string; value: string }[] =>
    Object.entries(values ?? {}).map(([key, value]) => ({ name: key, value: filled(value) }));
  if (typeof server.url === "string")
    return {
      name,
      type: server.type === "sse" ? "sse" : "http",
      url: filled(server.url),
      headers: pairs(server.headers),
    };
  return {
    name,
    command: filled(server.command),
    args: [server.args ?? []].flat().map(filled),
    env: pairs(server.env),
  };
}
