import type { McpSdkServerConfigWithInstance } from "@anthropic-ai/claude-agent-sdk/core";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { FOREVER_MS } from "../agent.ts";

export interface Verdict {
  text: string;
  /** Ends the turn without another request to the model. */
  last: boolean;
}

/** The in-process `submit` tool. Its input is passed on unchecked, so that every driver's bad results get the same answer. */
export function submitServer(
  schema: Record<string, unknown>,
  submit: (result: unknown) => Promise<Verdict>,
): McpSdkServerConfigWithInstance {
  const instance = new McpServer({ name: "slipway", version: "1" }, { capabilities: { tools: {} } });
  const description =
    "Hands in your result. slipway checks it and either ends the job or replies with what is left to do.";
  instance.server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [
      {
        name: "submit",
        description,
        inputSchema: { ...schema, type: "object" },
        _meta: { "anthropic/alwaysLoad": true },
      },
    ],
  }));
  instance.server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, last } = await submit(params.arguments);
    return { content: [{ type: "text", text }], _meta: { "claude/endTurn": last } };
  });
  return { type: "sdk", name: "slipway", instance, timeout: FOREVER_MS };
}
