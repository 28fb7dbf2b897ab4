import { chmodSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test, vi } from "vitest";
import { addEntry, removeEntry } from "../dist/hosts/entry.js";
import { edited } from "../dist/hosts/format.js";
import { intend } from "../dist/hosts/install.js";
import { json } from "../dist/hosts/json.js";
import { carryOut } from "../dist/hosts/ledger.js";
import { hostNamed } from "../dist/hosts/list.js";
import { toml } from "../dist/hosts/toml.js";
import { contentsOf } from "./support/contents.js";
import { MAIN, project, writeFiles } from "./support/project.js";

const START = { command: process.execPath, args: [MAIN, "mcp"] };
const VARIABLES = `XDG_CONFIG_HOME CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME OPENCODE_CONFIG OPENCODE_CONFIG_DIR
  VSCODE_PORTABLE VSCODE_APPDATA`.split(/\s+/);

/** A home with these files, which this process takes for its own. */
function homeWith(context, files = {}) {
  const { root } = project(context, files, { init: false });
  for (const name of VARIABLES) vi.stubEnv(name, "");
  vi.stubEnv("HOME", root);
  context.onTestFinished(() => vi.unstubAllEnvs());
  const act = (undo) => (name) => {
    const host = hostNamed(name);
    const intent = intend(host, undo);
    if (undo || intent.changes.length) carryOut(host.folder, intent);
    return intent;
  };
  const read = (path) => readFileSync(join(root, path), "utf8");
  const edit = (path, change) => writeFileSync(join(root, path), change(read(path)));
  return { root, install: act(false), undo: act(true), read, edit };
}

describe("slipway install", () => {
  test("shows what it will write, needs consent, and can be run twice and undone", async (context) => {
    const user = project(context, {}, { init: false });
    const before = contentsOf(user.home);
    const dry = await user.cli("install", "Codex-CLI", "--dry-run");
    expect([dry.exit, dry.stdout]).toEqual([
      0,
      expect.stringMatching(/Create .*config.toml\n {2}\+ \[mcp_servers.slipway]/),
    ]);
    const unasked = await user.cli("install", "codex");
    expect([unasked.exit, unasked.stderr]).toEqual([2, expect.stringMatching(/\[mcp_servers.slipway].*Add --yes/s)]);
    expect(contentsOf(user.home)).toEqual(before);

    expect((await user.cli("install", "codex", "--yes", "--json")).json).toMatchObject({
      host: "codex",
      changed: true,
    });
    expect((await user.cli("install", "codex")).stdout).toBe("slipway is already installed in Codex.\n");
    expect((await user.cli("install", "codex", "--undo", "-y")).stdout).toMatch(/^Remove .*is removed from Codex/s);
    expect(contentsOf(user.home)).toEqual(before);
  });

  test("gives each host its own format and place, and the last undo leaves an empty home empty", (context) => {
    const { root, install, undo, read } = homeWith(context);
    const hosts = ["claude-code", "codex", "opencode", "gemini", "cursor", "VS Code"];
    for (const host of hosts) expect([install(host).changes.length > 0, install(host).changes]).toEqual([true, []]);
    expect(parseToml(read(".codex/config.toml")).mcp_servers.slipway).toMatchObject(START);
    for (const [path, table, entry] of [
      [".config/opencode/opencode.json", "mcp", { type: "local", command: [process.execPath, MAIN, "mcp"] }],
      [".gemini/settings.json", "mcpServers", START],
      [".cursor/mcp.json", "mcpServers", { type: "stdio", ...START }],
      [".config/Code/User/mcp.json", "servers", { type: "stdio", ...START }],
    ])
      expect(JSON.parse(read(path))[table]).toEqual({ slipway: entry });
    expect(read(".claude/skills/slipway/.claude-plugin/plugin.json")).toContain(JSON.stringify(MAIN));
    for (const host of hosts) undo(host);
    expect(contentsOf(root)).toEqual({});
    expect(() => hostNamed("codx")).toThrow('Did you mean "codex"?');

    for (const [variable, host, path] of [
      ["CLAUDE_CONFIG_DIR", "claude", "/skills/slipway/.claude-plugin/plugin.json"],
      ["CODEX_HOME", "codex", "/config.toml"],
      ["GEMINI_CLI_HOME", "gemini", "/.gemini/settings.json"],
      ["XDG_CONFIG_HOME", "opencode", "/opencode/opencode.json"],
      ["OPENCODE_CONFIG_DIR", "opencode", "/opencode.json"],
      ["OPENCODE_CONFIG", "opencode", ""],
      ["VSCODE_PORTABLE", "vscode", "/user-data/User/mcp.json"],
    ]) {
      vi.stubEnv(variable, join(root, variable));
      install(host);
      expect(read(variable + path)).toContain(MAIN);
      undo(host);
    }
    expect(contentsOf(root)).toEqual({});
  });

  test("keeps a link, the mode, the encoding and the line ends", (context) => {
    const { root, install, undo } = homeWith(context, { ".cursor/.keep": "" });
    const [real, link] = [join(root, "dotfile.json"), join(root, ".cursor/mcp.json")];
    symlinkSync(real, link);
    const text = '\uFEFF{ // é\r\n\t"mcpServers": {\r\n\t\t"a": { "command": "a" }\r\n\t}\r\n}';
    for (const encode of [
      (t) => Buffer.from(t),
      (t) => Buffer.from(t, "utf16le"),
      (t) => Buffer.from(t, "utf16le").swap16(),
    ]) {
      writeFileSync(real, encode(text));
      chmodSync(real, 0o666);
      const before = contentsOf(root);
      const [{ edit }] = install("cursor").changes;
      expect(edit.added).toMatch(/^\r\n\t\t"slipway": \{(\r\n\t\t.*)+,$/);
      expect(readFileSync(real)).toEqual(encode(text.replace('"mcpServers": {', (open) => open + edit.added)));
      expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o666]);
      undo("cursor");
      expect(contentsOf(root)).toEqual(before);
    }
  });

  test("an undo keeps what was changed in between, and puts back the user's own entry", (context) => {
    const own = '{"mcpServers": {"slipway": {/* mine */ "command": "slipway", "env": {"A": "1"}}}}';
    const { root, install, undo, read, edit } = homeWith(context, { ".gemini/settings.json": own });
    for (const host of ["gemini", "codex", "cursor", "claude"]) install(host);
    expect(parseJson(read(".gemini/settings.json")).mcpServers.slipway).toEqual({ ...START, env: { A: "1" } });
    edit(".gemini/settings.json", (text) => `// Later\n${text}`);
    edit(
      ".codex/config.toml",
      (text) => `a = 1\n${text}x = 2\n\n# Mine\n[b]\nc = 3\n\n[mcp_servers.slipway.env]\nD = "4"\n`,
    );
    edit(".cursor/mcp.json", (text) => JSON.stringify({ mcpServers: { b: {}, ...JSON.parse(text).mcpServers } }));
    edit(".claude/skills/slipway/serve.sh", () => "mine");
    expect(["gemini", "codex", "cursor", "claude"].flatMap((host) => undo(host).kept)).toEqual([
      join(root, ".claude/skills/slipway/serve.sh"),
    ]);
    expect([".gemini/settings.json", ".codex/config.toml", ".cursor/mcp.json"].map(read)).toEqual([
      `// Later\n${own}`,
      "a = 1\n\n# Mine\n[b]\nc = 3\n\n",
      '{"mcpServers":{"b":{}}}',
    ]);
    expect(Object.keys(contentsOf(join(root, ".claude/skills/slipway")))).toEqual(["serve.sh"]);
    expect(() => install("claude")).toThrow("holds files that slipway didn't put there");
  });

  test("mends the paths after a move, and the undo still gives the first bytes", (context) => {
    const first = 'model = "x" # no line end';
    const { root, install, undo, read, edit } = homeWith(context, { ".codex/config.toml": first });
    install("codex");
    for (const path of [".codex/config.toml", ".config/slipway/installs.json"])
      edit(path, (text) => text.replace(process.execPath, "/old/node"));
    install("codex");
    expect(parseToml(read(".codex/config.toml")).mcp_servers.slipway).toMatchObject(START);
    undo("codex");
    expect(read(".codex/config.toml")).toBe(first);

    install("codex");
    rmSync(join(root, ".config"), { recursive: true });
    undo("codex");
    expect(read(".codex/config.toml")).toBe(`${first}\n`);
  });

  test("refuses what it can't change safely, with the cause, and writes nothing", (context) => {
    const { root, install } = homeWith(context);
    for (const [host, text, cause] of [
      ["cursor", '{\n"a": 1\n"b": 2}', "mcp.json can't be read: line 3: comma expected"],
      ["cursor", "[]", "doesn't hold an object"],
      ["cursor", '{"mcpServers": []}', '"mcpServers" doesn\'t hold servers by name'],
      ["cursor", '{"mcpServers": {}, "mcpServers": {}}', "twice"],
      ["cursor", Buffer.from("// é\n{}", "latin1"), "line 1, is not UTF-8"],
      ["codex", 'key = "sk-1"\nb = ', /config.toml can't be read: line 2: [^\n]*Nothing was changed.$/],
      ["codex", 'mcp_servers = { a = { command = "a" } }', "inline table"],
    ]) {
      writeFiles(root, { [host === "codex" ? ".codex/config.toml" : ".cursor/mcp.json"]: text });
      const before = contentsOf(root);
      expect(() => install(host)).toThrow(cause);
      expect(contentsOf(root)).toEqual(before);
    }
    symlinkSync(join(root, "gone"), join(root, ".gemini"));
    expect(() => install("gemini")).toThrow("is a link to nothing");

    const host = hostNamed("vscode");
    const intent = intend(host, false);
    writeFiles(root, { ".config/Code/User/mcp.json": "{}" });
    expect(() => carryOut(host.folder, intent)).toThrow("has changed in the meantime");
  });
});

describe("an entry goes in and out of any layout, and no comment is lost", () => {
  const remarksIn = (text) => text.match(/remark/g)?.length ?? 0;
  const holds = (listing) => (text) => {
    const addition = addEntry(text, listing, START);
    const installed = edited(text, addition.edit);
    expect(listing.format.parse(installed).s.slipway).toEqual(START);
    expect(edited(installed, removeEntry(installed, listing, addition))).toBe(text);
    // With no record, it is found by its place in the file.
    for (const holder of addition.earlier ? [installed, text] : [installed]) {
      const rest = edited(holder, removeEntry(holder, listing));
      expect([listing.format.parse(rest).s?.slipway, remarksIn(rest)]).toEqual([undefined, remarksIn(text)]);
    }
  };

  test("JSON", () => {
    const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // remark, }\n", "/* remark, */");
    const object = (members) =>
      fc
        .tuple(
          fc.shuffledSubarray(Object.keys(members)),
          fc.record(members),
          fc.iterator(gap, { minLength: Infinity }),
          fc.boolean(),
        )
        .map(([keys, values, gaps, trailing]) => {
          const next = () => gaps.next().value;
          const inside = keys.map((key) => `${next()}"${key}": ${values[key]}${next()}`).join(",");
          return `{${inside}${trailing && inside ? "," : ""}${next()}}`;
        });
    const server = fc.constant('{"command": "a", "args": [1, 2]}');
    const file = fc.oneof(gap, object({ a: server, s: object({ b: server, slipway: server, c: server }) }));
    fc.assert(fc.property(file, holds({ file: "f", format: json, table: "s" })), { numRuns: 200 });
  });

  test("TOML", () => {
    const tables = [
      '[s.a] # remark\ncommand = "a"\n',
      '[ s . "slipway" ]\ncommand = "old"\nargs = [\n  ["x"]\n]\n\n# remark\n',
      '[s.slipway.env]\nA = "1"\n',
      '[t]\ntext = """\n[s.slipway]\n"""\n',
      "[[u]]\nbig = 9007199254740993\nwhen = 2020-01-01\n\n",
      "[s]\n",
    ];
    const file = fc
      .tuple(fc.constantFrom("", "# remark\n", "a = 1\n\n"), fc.shuffledSubarray(tables), fc.boolean(), fc.boolean())
      .map(([head, some, crlf, open]) =>
        (head + some.join("")).slice(0, open ? -1 : undefined).replaceAll("\n", crlf ? "\r\n" : "\n"),
      );
    fc.assert(fc.property(file, holds({ file: "f", format: toml, table: "s" })), { numRuns: 100 });
  });
});
