import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { readText } from "../../workspace/text.ts";
import { FOREVER_MS } from "../agent.ts";
import type { Preset } from "./presets.ts";

/** It listens on a port, through which anyone could otherwise have it run a command. */
const LOGIN = { OPENCODE_SERVER_USERNAME: "slipway", OPENCODE_SERVER_PASSWORD: randomUUID() };
const TALLY_MS = 30_000;

const number = z.number();
const sessionSchema = z.object({
  cost: number,
  tokens: z.object({
    input: number,
    output: number,
    reasoning: number,
    cache: z.object({ read: number, write: number }),
  }),
});

/** The MCP servers of the user's own conversations. OpenCode merges all of these settings, and has no switch for them. */
function usersServers(env: NodeJS.ProcessEnv): string[] {
  const global = join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const files = [global, join(homedir(), ".opencode"), env.OPENCODE_CONFIG_DIR || global]
    .flatMap((folder) => [join(folder, "opencode.json"), join(folder, "opencode.jsonc")])
    .concat(join(global, "config.json"), env.OPENCODE_CONFIG || []);
  const texts = files.filter(existsSync).map((file) => readText(file, "settings"));
  return [...texts, env.OPENCODE_CONFIG_CONTENT ?? ""].flatMap((text) => {
    const mcp = parse(text)?.mcp;
    return Object.keys({ ...mcp, ...mcp?.servers });
  });
}

export const opencode: Preset = {
  title: "OpenCode",
  program: "opencode",
  source: "opencode-ai",
  cure: "Run `opencode auth login`.",
  loads: [".opencode", "opencode.json", "opencode.jsonc"],
  start({ tools, granted, port, env }) {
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
      // The role's servers come over the protocol, even one that has the name of one of these.
      mcp: Object.fromEntries(usersServers(env).map((name) => [name, { enabled: false }])),
      // These would run the project's programs outside the sandbox.
      formatter: false,
      lsp: false,
      snapshot: false,
      share: "disabled",
      autoupdate: false,
      experimental: { ...own?.experimental, mcp_timeout: FOREVER_MS },
    };
    return {
      args: ["acp", "--hostname=127.0.0.1", `--port=${port}`],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_PROJECT_CONFIG: "1",
        ...LOGIN,
      },
    };
  },
  // Over the protocol it reports only when a turn ends, and only the tokens of the last request.
  async tally(port, sessionId) {
    const response = await fetch(`http://127.0.0.1:${port}/session/${sessionId}`, {
      headers: { authorization: `Basic ${btoa(Object.values(LOGIN).join(":"))}` },
      signal: AbortSignal.timeout(TALLY_MS),
    });
    const { cost, tokens } = sessionSchema.parse(await response.json());
    const { input, output, reasoning, cache } = tokens;
    return { usd: cost, tokens: { input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write } };
  },
  isAnonymous(model, { XDG_DATA_HOME, OPENCODE_API_KEY }) {
    const logins = join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", "auth.json");
    const hasAccount = OPENCODE_API_KEY || (existsSync(logins) && parse(readText(logins, "settings"))?.opencode);
    return model.startsWith("opencode/") && !hasAccount;
  },
};
