import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { BadInput } from "../domain/errors.ts";
import { suggest } from "../domain/faults.ts";
import type { Listing } from "./entry.ts";
import type { Table } from "./format.ts";
import { json } from "./json.ts";
import { toml } from "./toml.ts";

export interface Registration extends Listing {
  entry: Table;
  /** More of the entry, which is the user's to change afterwards. */
  defaults?: Table;
  /** What a new file starts as. */
  blank?: string;
}

/** A program that people chat in. It takes either an entry in its settings or our plugin, which brings the server. */
export interface Host {
  name: string;
  title: string;
  folder: string;
  /** Absent where `folder` is the plugin's. */
  settings?: Registration;
}

/** Whole paths, since an editor often lacks the shell's PATH. */
export const PROGRAM = { node: process.execPath, main: fileURLToPath(new URL("../cli/main.js", import.meta.url)) };
const START = { command: PROGRAM.node, args: [PROGRAM.main, "mcp"] };

/** The variables by which a run finds slipway's settings and its agent's login, and the server knows a run's own agent. */
const NEEDED = `SLIPWAY_ROLE XDG_CONFIG_HOME XDG_CACHE_HOME CODEX_HOME CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN
  ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_BASE_URL`.split(/\s+/);

const folderOf = (variable: string, ...inHome: string[]): string =>
  resolve(process.env[variable] || join(homedir(), ...inHome));

export const configHome = (): string => folderOf("XDG_CONFIG_HOME", ".config");

type Place = Pick<Host, "folder" | "settings">;

const listed = (settings: Registration): Place => ({ folder: dirname(settings.file), settings });

function opencodeFile(): string {
  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_DIR: own } = process.env;
  if (file) return resolve(file);
  const folder = resolve(own || join(configHome(), "opencode"));
  // Where both are there, this one overrides the other.
  return [join(folder, "opencode.jsonc")].find(existsSync) ?? join(folder, "opencode.json");
}

function vscodeFolder(): string {
  const { VSCODE_PORTABLE: portable, VSCODE_APPDATA: own } = process.env;
  const usual = process.platform === "darwin" ? join(homedir(), "Library", "Application Support") : configHome();
  return portable ? resolve(portable, "user-data") : resolve(own || usual, "Code");
}

const HOSTS: Record<string, { title: string; aliases: string[]; place(): Place }> = {
  claude: {
    title: "Claude Code",
    aliases: ["claudecode"],
    // A plugin in this folder loads with no marketplace, so no settings file has to change.
    place: () => ({ folder: join(folderOf("CLAUDE_CONFIG_DIR", ".claude"), "skills", "slipway") }),
  },
  codex: {
    title: "Codex",
    aliases: ["codexcli", "openaicodex"],
    place: () =>
      listed({
        file: join(folderOf("CODEX_HOME", ".codex"), "config.toml"),
        format: toml,
        table: "mcp_servers",
        entry: START,
        // Codex hands a server only the variables that it names, and `accept` may take as long as the project's tests.
        defaults: { env_vars: NEEDED, tool_timeout_sec: 1800 },
      }),
  },
  opencode: {
    title: "OpenCode",
    aliases: [],
    place: () =>
      listed({
        file: opencodeFile(),
        format: json,
        table: "mcp",
        entry: { type: "local", command: [START.command, ...START.args] },
        // OpenCode would add this line itself, and the file would no longer be ours alone to remove.
        blank: '{\n  "$schema": "https://opencode.ai/config.json"\n}\n',
      }),
  },
  gemini: {
    title: "Gemini CLI",
    aliases: ["geminicli"],
    place: () =>
      listed({
        file: join(folderOf("GEMINI_CLI_HOME"), ".gemini", "settings.json"),
        format: json,
        table: "mcpServers",
        entry: START,
      }),
  },
  cursor: {
    title: "Cursor",
    aliases: ["cursoragent"],
    place: () =>
      listed({
        file: join(homedir(), ".cursor", "mcp.json"),
        format: json,
        table: "mcpServers",
        entry: { type: "stdio", ...START },
      }),
  },
  vscode: {
    title: "VS Code",
    aliases: ["code", "visualstudiocode"],
    place: () =>
      listed({
        file: join(vscodeFolder(), "User", "mcp.json"),
        format: json,
        table: "servers",
        entry: { type: "stdio", ...START },
      }),
  },
};

export function hostNamed(typed: string): Host {
  const plain = typed.toLowerCase().replace(/[-_ ]/g, "");
  const found = Object.entries(HOSTS).find(([name, { aliases }]) => [name, ...aliases].includes(plain));
  if (!found) throw new BadInput(`slipway can't be installed in "${typed}". ${suggest(typed, Object.keys(HOSTS))}`);
  const [name, { title, place }] = found;
  return { name, title, ...place() };
}
