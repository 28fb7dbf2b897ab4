import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Preset } from "./presets.ts";

export const gemini: Preset = {
  title: "Gemini CLI",
  program: "gemini",
  source: "@google/gemini-cli",
  cure: "Set GEMINI_API_KEY, or run `gemini` and log in.",
  loads: [".gemini", ".env"],
  start({ folder, reach, tools, granted }) {
    const servers = [tools?.name ?? "none", ...granted];
    const policy = join(folder, "policy.toml");
    const rule = [
      { toolName: "*", decision: "deny", priority: 997 },
      { toolName: ["read_file", "write_file", "replace"], decision: "ask_user", priority: 998 },
      // Over ACP, a rule that names a server never matches. No others are started.
      { mcpName: "*", toolName: "*", decision: "allow", priority: 999 },
    ];
    writeFileSync(policy, stringify({ rule }));
    return {
      args: [
        "--acp",
        "--approval-mode=default",
        "--extensions=none",
        // The first is ignored where an administrator has policies of their own.
        `--admin-policy=${policy}`,
        `--policy=${policy}`,
        ...servers.map((name) => `--allowed-mcp-server-names=${name}`),
        ...reach.map((path) => `--include-directories=${path}`),
      ],
      // It starts no MCP server in a folder that it doesn't trust.
      env: { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_NO_RELAUNCH: "true", GEMINI_SANDBOX: "false" },
    };
  },
};
