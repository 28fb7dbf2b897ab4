import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { MAIN } from "./project.js";

/** The official MCP client, with a server that starts away from the project. `plain` leaves out roots and dialogs. */
export async function chat(context, user, { plain = false, roots = [user.root], cwd = user.home } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: plain ? {} : { elicitation: {}, roots: {} } },
  );
  const forms = [];
  let filling;
  if (!plain) {
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((root) => ({ uri: root.includes("://") ? root : pathToFileURL(root).href })),
    }));
    client.setRequestHandler(ElicitRequestSchema, async ({ params }, { signal }) => {
      forms.push(params);
      const content = typeof filling === "function" ? await filling(signal) : filling;
      return content ? { action: "accept", content } : { action: "decline" };
    });
  }
  const server = { command: process.execPath, args: [MAIN, "mcp"], cwd, env: user.env, stderr: "pipe" };
  await client.connect(new StdioClientTransport(server));
  context.onTestFinished(() => client.close());
  /** A tool's reply. `filled` is what the user puts in its dialog; without it they decline. */
  async function call(name, input = {}, filled = undefined, options = undefined) {
    filling = filled;
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return `${isError ? "Error: " : ""}${content[0].text}`;
  }
  return { client, forms, call };
}
