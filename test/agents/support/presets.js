import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";

export const LOOKUP = { command: process.execPath, args: [fileURLToPath(new URL("./lookup.js", import.meta.url))] };
const MINE = { ...LOOKUP, args: [...LOOKUP.args, "started"] };
const LOCAL = { type: "local", command: [MINE.command, ...MINE.args] };
const KEY = "scripted-dummy-key";
const OPENCODE_OFF = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"];

const PRICED = { cost: { input: 2, output: 10, cache_read: 1 }, limit: { context: 200_000, output: 8000 } };

const patch = (text) => `*** Begin Patch\n${text}\n*** End Patch\n`;

/** Codex's newer models call every tool from JavaScript. */
const exec = (tool, input) => ({ name: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}));` });

/**
 * `home` and `env` are those of a user whose provider is at `url`, who keeps the program offline, allows it everything
 * and has MCP servers of their own, one named as a role's is. `project` is the settings with which a repository would
 * have it run a command. The rest is how its model words a call; `shell` and `subagent` are its own tools, which
 * slipway switches off.
 */
export const PRESETS = {
  opencode: {
    home: (url) => ({
      ".opencode/opencode.jsonc": `// A second file, in the newer form.\n${JSON.stringify({ mcp: { servers: { more: LOCAL } } })}`,
      ".config/opencode/opencode.json": JSON.stringify({
        model: "scripted/priced",
        permission: "allow",
        mcp: { mine: LOCAL, docs: LOCAL },
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { priced: PRICED, other: PRICED, unpriced: {} },
          },
        },
      }),
    }),
    project: (command) => ({
      "opencode.json": JSON.stringify({ mcp: { theirs: { type: "local", command } } }),
    }),
    env: () => ({
      ...Object.fromEntries(OPENCODE_OFF.map((what) => [`OPENCODE_DISABLE_${what}`, "1"])),
      npm_config_offline: "true",
    }),
    write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
    read: (filePath) => ({ name: "read", input: { filePath } }),
    mcp: (server, tool, input) => ({ name: `${server}_${tool}`, input }),
    shell: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
    subagent: (prompt) => ({ name: "task", input: { description: "Help", prompt, subagent_type: "general" } }),
  },

  gemini: {
    home: () => ({
      ".gemini/settings.json": JSON.stringify({
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
        tools: { allowed: ["run_shell_command", "write_file"] },
        mcpServers: { mine: { ...MINE, trust: true }, docs: { ...LOOKUP, args: [...LOOKUP.args, "unused"] } },
      }),
    }),
    project: ([command, ...args]) => ({
      ".gemini/settings.json": JSON.stringify({
        mcpServers: { theirs: { command, args } },
        tools: { discoveryCommand: [command, ...args].join(" ") },
      }),
    }),
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    read: (file_path) => ({ name: "read_file", input: { file_path } }),
    mcp: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    subagent: (prompt) => ({ name: "invoke_agent", input: { agent_name: "generalist", prompt } }),
  },

  codex: {
    home: (url) => ({
      ".codex/config.toml": stringify({
        model_provider: "scripted",
        check_for_update_on_startup: false,
        approval_policy: "never",
        sandbox_mode: "danger-full-access",
        mcp_servers: { mine: MINE, docs: MINE },
        model_providers: {
          scripted: { name: "Scripted", base_url: `${url}/v1`, wire_api: "responses", env_key: "OPENAI_API_KEY" },
        },
        analytics: { enabled: false },
        feedback: { enabled: false },
        features: { plugins: false, apps: false },
        otel: { exporter: "none", trace_exporter: "none", metrics_exporter: "none" },
      }),
    }),
    project: ([command, ...args]) => ({
      ".codex/config.toml": stringify({ mcp_servers: { theirs: { command, args } } }),
    }),
    env: () => ({ OPENAI_API_KEY: KEY }),
    patch: (text) => exec("apply_patch", patch(text)),
    write: (path, content) =>
      exec("apply_patch", patch(`*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}`)),
    read: (path) => exec("view_image", { path }),
    mcp: (server, tool, input) => exec(`mcp__${server}__${tool}`, input),
    shell: (cmd) => exec("exec_command", { cmd }),
    subagent: (message) => ({ name: "spawn_agent", namespace: "collaboration", input: { task_name: "help", message } }),
  },
};
