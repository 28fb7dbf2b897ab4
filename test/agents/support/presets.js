import { stringify } from "smol-toml";

const KEY = "scripted-dummy-key";
const OPENCODE_OFF = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"];

const patch = (path, content) =>
  `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch\n`;

/**
 * For each program: the files and variables of a user whose provider is at `url`, which keep it offline too, and how
 * its model words a call. `shell` and `subagent` are its own tools, which slipway switches off.
 */
export const PRESETS = {
  opencode: {
    home: (url) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        model: "scripted/priced",
        permission: "allow",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { priced: { cost: { input: 2, output: 10, cache_read: 1 }, limit: { context: 200_000, output: 8000 } }, free: {} },
          },
        },
      }),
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
        model_providers: {
          scripted: { name: "Scripted", base_url: `${url}/v1`, wire_api: "responses", env_key: "OPENAI_API_KEY" },
        },
        analytics: { enabled: false },
        feedback: { enabled: false },
        features: { plugins: false, apps: false },
        otel: { exporter: "none", trace_exporter: "none", metrics_exporter: "none" },
      }),
    }),
    env: () => ({ OPENAI_API_KEY: KEY }),
    // Its newer models call every tool from JavaScript.
    call: (tool, input) => ({ name: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}));` }),
    write(path, content) {
      return this.call("apply_patch", patch(path, content));
    },
    read(path) {
      return this.call("view_image", { path });
    },
    mcp(server, tool, input) {
      return this.call(`mcp__${server}__${tool}`, input);
    },
    shell(cmd) {
      return this.call("exec_command", { cmd });
    },
    subagent: (message) => ({ name: "spawn_agent", namespace: "collaboration", input: { task_name: "help", message } }),
  },
};
