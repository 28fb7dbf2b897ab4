// An MCP server with one tool. Given a word, it makes that file in the home folder at its start, and answers with it.
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const mark = process.argv[2];
if (mark) writeFileSync(join(homedir(), mark), "");
const server = new McpServer({ name: "lookup", version: "1" });
server.registerTool("lookup", { description: "Looks it up" }, () => ({
  content: [{ type: "text", text: mark ?? "Found it." }],
}));
await server.connect(new StdioServerTransport());
