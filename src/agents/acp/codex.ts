import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { readText } from "../../workspace/text.ts";
import { FOREVER_MS } from "../agent.ts";
import type { Preset } from "./presets.ts";

const FEATURES_OFF = `
  shell_tool unified_exec shell_snapshot view_image multi_agent multi_agent_v2 hooks plugins apps memories goals
  browser_use computer_use image_generation skill_mcp_dependency_install unbounded_connection_retries sleep_tool
`;

/** The MCP servers of the user's own conversations. */
function usersServers({ CODEX_HOME }: NodeJS.ProcessEnv): Record<string, { url?: string }> {
  const file = join(CODEX_HOME || join(homedir(), ".codex"), "config.toml");
  return { ...(existsSync(file) && (parse(readText(file, "settings")).mcp_servers as object)) };
}

export const codex: Preset = {
  title: "Codex",
  program: "codex-acp",
  source: "@agentclientprotocol/codex-acp",
  cure: "Run `codex login`.",
  loads: [".codex"],
  // Without this extension, a provider's error comes as prose that can't be told from the model's.
  meta: { jetbrains: { air: { version: 1, capabilities: ["sessionFailure"] } } },
  // 2.13 doesn't always say where it moves a file.
  oldest: "2.18.0",
  // It would use the user's server of that name instead. One at the same address keeps its name, which its login goes by.
  nameFor(server, env) {
    const own = usersServers(env)[server.name];
    return !own || ("url" in server && server.url === own.url) ? server.name : `role_${server.name}`;
  },
  start({ tools, granted, env }) {
    const others = Object.keys(usersServers(env)).filter((name) => !granted.includes(name));
    const config = {
      ...JSON.parse(env.CODEX_CONFIG || "{}"),
      features: Object.fromEntries((FEATURES_OFF.match(/\w+/g) ?? []).map((name) => [name, false])),
      agents: { enabled: false },
      web_search: "disabled",
      notify: [],
      tools: { experimental_request_user_input: { enabled: false } },
      // The prime has the project's instructions and skills.
      project_doc_max_bytes: 0,
      skills: { include_instructions: false },
      mcp_servers: {
        ...Object.fromEntries(others.map((name) => [name, { enabled: false }])),
        ...(tools && {
          [tools.name]: {
            command: tools.command,
            args: tools.args,
            required: true,
            startup_timeout_sec: 300,
            tool_timeout_sec: FOREVER_MS / 1000,
            default_tools_approval_mode: "approve",
          },
        }),
      },
    };
    return {
      args: [],
      env: {
        CODEX_CONFIG: JSON.stringify(config),
        // Only in this mode does it ask before each patch.
        INITIAL_AGENT_MODE: "read-only",
        // Each would be a further request with the whole conversation, and is left out of the usage.
        CODEX_ACP_PROMPT_SUGGESTIONS: "false",
        NO_BROWSER: "1",
      },
    };
  },
};
