// An MCP server with one tool.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "lookup", version: "1" });
server.registerTool("lookup", { description: "Looks it up" }, () => ({
  content: [{ type: "text", text: "Found it." }],
}));
await server.connect(new StdioServerTransport());
