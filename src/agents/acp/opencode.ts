import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { readText } from "../../workspace/text.ts";
import { FOREVER_MS } from "../agent.ts";
import type { Preset } from "./presets.ts";

export const opencode: Preset = {
  title: "OpenCode",
  program: "opencode",
  source: "opencode-ai",
  cure: "Run `opencode auth login`.",
  loads: [".opencode", "opencode.json", "opencode.jsonc"],
  start({ tools, granted, env }) {
    const own = parse(env.OPENCODE_CONFIG_CONTENT || "{}");
    const servers = [...(tools ? [tools.name] : []), ...granted];
    const permission = {
      "*": "deny",
      read: "ask",
      edit: "ask",
      // The read or the edit is asked about next.
      external_directory: "allow",
      ...Object.fromEntries(servers.map((name) => [`${name}_*`, "allow"])),
    };
    const config = {
      ...own,
      // An agent's own permissions come before all others in the user's settings.
      agent: { slipway: { mode: "primary", permission }, title: { disable: true } },
      default_agent: "slipway",
      // These would run the project's programs outside the sandbox.
      formatter: false,
      lsp: false,
      snapshot: false,
      share: "disabled",
      autoupdate: false,
      experimental: { ...own?.experimental, mcp_timeout: FOREVER_MS },
    };
    return {
      args: ["acp"],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_PROJECT_CONFIG: "1",
        // It listens on a port, through which anyone could have it run a command.
        OPENCODE_SERVER_PASSWORD: randomUUID(),
      },
    };
  },
  isAnonymous(model, { XDG_DATA_HOME, OPENCODE_API_KEY }) {
    const logins = join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", "auth.json");
    const hasAccount = OPENCODE_API_KEY || (existsSync(logins) && parse(readText(logins, "settings"))?.opencode);
    return model.startsWith("opencode/") && !hasAccount;
  },
};
