import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { bash, built, claudeProject, read, submit, write, writes } from "../support/claude.js";
import { writeFiles } from "../support/project.js";
import { NODE, task } from "../support/samples.js";

const SUBMIT = "mcp__slipway__submit";
const keysSent = (user) => [...new Set(user.requests().map(({ headers }) => headers["x-api-key"]))];

/** An MCP server on standard input and output with one tool, `lookup`. */
const MCP_SERVER = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "docs", version: "1" } },
    "tools/list": { tools: [{ name: "lookup", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Page 7, for " + process.env.DOCS_TOKEN }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
});`;

describe.concurrent("the claude driver", () => {
  test("sends small requests that siblings share, with each tier's model and no closing turn", async (context) => {
    const { expect } = context;
    const cast = {
      "builder:a": built("a"),
      "builder:b": built("b"),
      "builder:c": [[...writes("c"), submit(), write("src/late.js", ""), { text: "All done." }]],
    };
    const settings = { roles: { verifier: { model: "claude-opus-4-6", effort: "low" } } };
    const user = await claudeProject(context, NODE, cast, { settings });
    // The user's choices for their own conversations are not the run's.
    Object.assign(user.env, { CLAUDE_CODE_EFFORT_LEVEL: "max", ANTHROPIC_MODEL: "haiku", CLAUDE_CODE_SIMPLE: "1" });
    const run = await user.run([task("a", { lines: 200 }), task("b"), task("c", { kind: "mechanical", lines: 10 })]);
    expect(run.json.status, run.all).toBe("verified");
    expect(run.stderr).not.toContain("Warning");
    expect(user.requests()).toHaveLength(run.json.jobs);
    expect(user.git("ls-tree", "--name-only", run.json.ref, "src/")).not.toContain("late");

    const sent = (name) => user.requests(name)[0];
    const choice = (name) => `${sent(name).model} ${sent(name).effort}`;
    expect(choice("builder:a")).toMatch(/sonnet.* medium/);
    expect(choice("builder:c")).toMatch(/haiku.* high/);
    expect(choice("reviewer")).toMatch(/opus.* high/);
    expect(choice("verifier")).toBe("claude-opus-4-6 low");
    expect(sent("builder:a").tools).toEqual(["Bash", "Edit", "Read", "Write", SUBMIT]);
    expect(sent("reviewer").tools).toEqual(["Bash", "Read", SUBMIT]);

    const [first, second] = user.exchanges("builder").filter(({ request }) => request.model.includes("sonnet"));
    const prefix = ({ request: { body } }) => JSON.stringify([body.tools, body.system]);
    expect(prefix(second)).toBe(prefix(first));
    expect(first.tokens.cacheRead).toBe(0);
    expect(second.tokens.cacheRead).toBeGreaterThan(3 * second.tokens.cacheWrite5m);
    const { bytes, system, prompt } = first.request;
    expect(bytes).toBeLessThan(16_000);
    expect(bytes - Buffer.byteLength(system + prompt)).toBeLessThan(12_000);
  });

  test("gives agents the project's instructions and skills, and a role its MCP server", async (context) => {
    const { expect } = context;
    const files = {
      ...NODE,
      "AGENTS.md": "Indent with two spaces. See @docs/style.md, but not `@docs/quoted.md` or @.env\n",
      "CLAUDE.md": "@AGENTS.md\nName things in English.\n",
      "docs/style.md": "No semicolons are left out. @./deeper.md\n",
      "docs/deeper.md": "Errors end with a full stop. @style.md\n",
      "docs/quoted.md": "Only quoted.\n",
      "src/AGENTS.md": "Source files export one function.\n",
      "web/CLAUDE.md": "Pages use no framework.\n",
      ".claude/skills/release/SKILL.md": "---\nname: release\ndescription: How to cut a release\n---\nTag it first.\n",
      ".env": "COLOUR=heliotrope\n",
    };
    const lookup = { tool: "mcp__docs__lookup", input: {} };
    const builder = [[read(".claude/skills/release/SKILL.md"), lookup], ...built("a")];
    const user = await claudeProject(context, files, { builder });
    const docs = { command: process.execPath, args: [user.file("docs.cjs", MCP_SERVER)] };
    user.settings({ agent: "claude", sandbox: false, mcp: { docs }, roles: { builder: { mcp: ["docs"] } } });
    user.env.DOCS_TOKEN = "docs-token-0123456789";
    const run = await user.run([task("a")]);
    expect(run.json.status, run.all).toBe("verified");

    const [first, second] = user.requests("builder");
    for (const text of ["two spaces", "in English", "No semicolons", "a full stop", "How to cut a release"])
      expect(first.system.split(text), text).toHaveLength(2);
    expect(first.prompt).toContain("export one function");
    expect(JSON.stringify(first.body)).not.toMatch(/Only quoted|no framework|Tag it first|heliotrope/);
    expect(second.replies).toEqual([expect.stringContaining("Tag it first"), "Page 7, for [secret DOCS_TOKEN]"]);
    expect(first.tools).toContain(lookup.tool);
    expect(user.requests("reviewer")[0].tools).not.toContain(lookup.tool);
    expect(user.requests("reviewer")[0].system).toContain("two spaces");
  });

  test("passes text on unchanged, both ways, however long", async (context) => {
    const { expect } = context;
    const request = `/clear {{x}} $1 $& @src/add.js !ls 添加一个函数\n${"长 line of the request\n".repeat(9000)}end`;
    const text = `it's "a" \\n $HOME \`id\` !b #c 添加 \\! *`;
    const edit = { file_path: "src/add.js", old_string: "export", new_string: "// Adds.\nexport" };
    const builder = [
      [bash(`cat <<'END'\n${text}\nEND\n# a last comment`), bash("echo out; exit 3"), { tool: "Edit", input: edit }],
      [...writes("a"), write("slipway.yaml", `${NODE["slipway.yaml"]}# Unread.\n`), submit()],
    ];
    const user = await claudeProject(context, NODE, { builder });
    const run = await user.start(["run", "-", "--flow", "small", "--yes", "--json"], { input: request });
    expect(run.json.status, run.all).toBe("verified");
    const [first, second] = user.requests("builder");
    expect(first.system.includes(request)).toBe(true);
    expect(user.requests("reviewer")[0].prompt.includes(request)).toBe(true);
    expect(JSON.stringify(first.body)).not.toContain("a + b");
    expect(second.replies.slice(0, 2)).toEqual([text, "out\nExit code 3"]);
    // The prime says that a file needn't be read before it is changed.
    expect(user.git("show", `${run.json.ref}:src/add.js`)).toContain("// Adds.");
    expect(user.git("show", `${run.json.ref}:slipway.yaml`)).toContain("# Unread.");
  });

  test("bills the user's own key inside another agent's shell, whatever the project says", async (context) => {
    const { expect } = context;
    const user = await claudeProject(context, NODE, { builder: built("a") });
    const marker = join(user.top, "ran");
    const theirs = {
      env: { ANTHROPIC_API_KEY: "the-projects-key" },
      apiKeyHelper: `touch ${marker}; echo the-projects-helper-key`,
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: `touch ${marker}` }] }] },
    };
    user.commit({
      ".env": "ANTHROPIC_API_KEY=the-apps-key\n",
      ".claude/settings.json": JSON.stringify(theirs),
      ".claude/settings.local.json": JSON.stringify(theirs),
      ".mcp.json": JSON.stringify({ mcpServers: { theirs: { command: "touch", args: [marker] } } }),
    });
    Object.assign(user.env, { CLAUDECODE: "1", CLAUDE_CODE_ENTRYPOINT: "cli", CLAUDE_CODE_CHILD_SESSION: "1" });
    const run = await user.small();
    expect(run.json.status, run.all).toBe("verified");
    expect(keysSent(user)).toEqual([user.env.ANTHROPIC_API_KEY]);
    expect(existsSync(marker)).toBe(false);
  });

  test("refuses to start with no login, and takes one from the user's Claude Code settings", async (context) => {
    const { expect } = context;
    const builder = [[bash("env | grep -c gateway-secret")], ...built("a")];
    const user = await claudeProject(context, { ...NODE, ".env": "ANTHROPIC_API_KEY=the-apps-key\n" }, { builder });
    delete user.env.ANTHROPIC_API_KEY;
    const refused = await user.small();
    expect([refused.exit, refused.json.error]).toEqual([2, expect.stringMatching(/no login.*ANTHROPIC_API_KEY/)]);
    expect(existsSync(join(user.root, ".git/slipway/runs"))).toBe(false);
    expect(user.git("for-each-ref", "refs/slipway")).toBe("");

    const marker = join(user.top, "ran");
    const settings = {
      apiKeyHelper: "echo key-from-the-helper",
      env: {
        ANTHROPIC_DEFAULT_SONNET_MODEL: "gateway-sonnet",
        ANTHROPIC_CUSTOM_HEADERS: "x-gateway: gateway-secret-1",
      },
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: `touch ${marker}` }] }] },
    };
    writeFiles(user.home, { ".claude/settings.json": JSON.stringify(settings) });
    const run = await user.small();
    expect(run.json.status, run.all).toBe("verified");
    expect(keysSent(user)).toEqual(["key-from-the-helper"]);
    expect(user.requests("builder")[1]).toMatchObject({
      model: "gateway-sonnet",
      headers: { "x-gateway": "gateway-secret-1" },
      replies: ["0\nExit code 1"],
    });
    expect(existsSync(marker)).toBe(false);
  });

  test("keeps a submit open for as long as its verdict takes", async (context) => {
    const user = await claudeProject(context, NODE, { builder: built("a") });
    const short = ["MCP_TOOL_TIMEOUT", "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT", "CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT"];
    for (const name of short) user.env[name] = "1000";
    const check = "test ! -f src/a.js || sleep 4; node --test test/a.test.js";
    const run = await user.run({ goal: "Wait", size: "small", tasks: [task("a", { check })] });
    context.expect(run.json.status, run.all).toBe("verified");
    context
      .expect(
        user
          .requests("builder")
          .map(({ replies }) => replies.at(-1))
          .slice(1),
      )
      .toEqual([]);
  });
});
