import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify, stripVTControlCharacters } from "node:util";
import { test } from "vitest";
import { scriptOf } from "../../dist/replay/cast.js";
import { scriptedProject } from "../support/claude.js";
import { contentsOf } from "../support/contents.js";
import { MAIN, OUR_MODULES, writeFiles } from "../support/project.js";

const program = (name) => fileURLToPath(new URL(`node_modules/.bin/${name}`, import.meta.url));
const SDK = join(OUR_MODULES, "@anthropic-ai");
const CLAUDE = join(
  SDK,
  readdirSync(SDK).find((name) => name.startsWith("claude-agent-sdk-")),
  "claude",
);

/** Each program with settings as a person keeps them, and what its list says of our server. */
const HOSTS = {
  claude: {
    program: CLAUDE,
    moved: ["CLAUDE_CONFIG_DIR", ".claude"],
    file: ".claude/settings.json",
    text: '{\r\n    "permissions": { "allow": ["Bash(ls)"] }\r\n}',
    listed: /^plugin:slipway:slipway: .*Connected$/gm,
  },
  codex: {
    program: program("codex"),
    moved: ["CODEX_HOME", ".codex"],
    file: ".codex/config.toml",
    text: `# Mine\r\ncheck_for_update_on_startup = false\r\n\r\n[analytics]\r\nenabled = false # always\r\n\r\n[features]\r\nplugins = false\r\napps = false`,
    listed: /^slipway .* mcp .*enabled/gm,
  },
  opencode: {
    program: program("opencode"),
    moved: ["XDG_CONFIG_HOME", ".config"],
    file: ".config/opencode/opencode.jsonc",
    text: '{\n\t"$schema": "https://opencode.ai/config.json", // Mine\n\t"mcp": {\n\t\t"off": { "type": "local", "command": ["true"], "enabled": false },\n\t},\n}\n',
    listed: /slipway connected/g,
    env: {
      ...Object.fromEntries(
        ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"].map((what) => [
          `OPENCODE_DISABLE_${what}`,
          "1",
        ]),
      ),
      npm_config_offline: "true",
    },
  },
  gemini: {
    program: program("gemini"),
    moved: ["GEMINI_CLI_HOME", ""],
    file: ".gemini/settings.json",
    text: '// Mine\n{\n  "general": { "enableAutoUpdate": false },\n  "privacy": { "usageStatisticsEnabled": false }, /* always */\n  "telemetry": { "enabled": false }\n}\n',
    listed: /slipway: .*Connected$/gm,
    env: { GEMINI_API_KEY: "scripted-dummy-key", GEMINI_CLI_TRUST_WORKSPACE: "true" },
  },
};

for (const [name, { program: binary, moved, file, text, listed, env }] of Object.entries(HOSTS)) {
  test.for(["in its usual place", `under ${moved[0]}`])(
    `${name} lists the server after install, %s`,
    async (place, context) => {
      const { expect } = context;
      const user = await scriptedProject(context, { "a.txt": "" }, () => scriptOf({}));
      const top = place.startsWith("under") ? join(user.top, "another place") : user.home;
      Object.assign(user.env, env, top === user.home ? {} : { [moved[0]]: join(top, moved[1]) });
      writeFiles(top, { [file]: text });
      // Claude Code starts servers only in a folder that its user has trusted.
      const trust = JSON.stringify({ projects: { [user.root]: { hasTrustDialogAccepted: true } } });
      writeFiles(user.env.CLAUDE_CONFIG_DIR ?? user.home, { ".claude.json": trust });
      const list = async () => {
        const running = promisify(execFile)(binary, ["mcp", "list"], { cwd: user.root, env: user.env });
        running.child.stdin.end();
        const { stdout, stderr } = await running;
        return stripVTControlCharacters(stdout + stderr);
      };

      expect((await user.cli("install", name, "--yes")).exit).toBe(0);
      const shown = await list();
      expect([shown.match(listed), shown], shown).toEqual([[expect.any(String)], expect.stringContaining(MAIN)]);

      expect((await user.cli("install", name, "--undo", "--yes")).exit).toBe(0);
      expect(readFileSync(join(top, file), "utf8")).toBe(text);
      expect(Object.keys(contentsOf(top)).filter((path) => /skills\/slipway|installs.json/.test(path))).toEqual([]);
      expect(await list()).not.toContain(MAIN);
    },
  );
}
