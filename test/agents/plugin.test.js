import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { test } from "vitest";
import { isFrom } from "../../dist/replay/cast.js";
import { built, scriptedProject, submit, write } from "../support/claude.js";
import { until } from "../support/project.js";
import { NODE } from "../support/samples.js";

const PLUGIN = fileURLToPath(new URL("../../plugin", import.meta.url));
const call = (name, input = {}) => ({ tool: `mcp__plugin_slipway_slipway__${name}`, input });
const isChat = (request) => !["builder", "builder-alone", "reviewer"].some((role) => isFrom(request, role));

/** One chat in the real Claude Code, with the user's own plugins. */
async function converse(user, prompt, more) {
  const options = {
    cwd: join(user.root, "src"),
    env: user.env,
    settingSources: ["user"],
    title: "A chat",
    permissionMode: "default",
    allowedTools: ["Write"],
    ...more,
  };
  const messages = [];
  for await (const message of query({ prompt, options })) messages.push(message);
  return messages.find(({ subtype }) => subtype === "init");
}

test("Claude Code loads the installed plugin, starts a run from its command, and is kept off the run's files", async (context) => {
  const { expect } = context;
  let [building, chatIsOver] = [false, false];
  const scriptFor = (user) => {
    const turns = [
      () => call("start", { request: "Make a", flow: "small" }),
      () => call("status"),
      () => call("ask_user"),
      () => until(() => building).then(() => write(join(user.root, "src/a.js"), "// Mine.\n")),
      () => ({ text: "It is running." }),
    ];
    return async (request) => {
      if (isChat(request)) return { blocks: [await turns[request.turn]()] };
      building = true;
      await until(() => chatIsOver);
      return { blocks: isFrom(request, "reviewer") ? [submit()] : built("a")[0] };
    };
  };
  const user = await scriptedProject(context, NODE, scriptFor);
  context.onTestFinished(({ task }) => task.result.state === "fail" && user.cli("stop"));
  await user.cli("install", "claude", "--yes");

  const dialogs = [];
  const init = await converse(user, "/slipway:small Make a", {
    async onElicitation({ message }) {
      dialogs.push(message);
      return { action: "accept", content: { decision: "Approve" } };
    },
  });
  const commands = readdirSync(join(PLUGIN, "commands")).map((file) => `slipway:${file.replace(".md", "")}`);
  expect(init.slash_commands).toEqual(expect.arrayContaining(commands));
  const [first, started, , , refused] = user.requests().filter(isChat);
  expect(first.prompt).toContain("with the flow `small`, for: Make a");
  expect(JSON.stringify(first.body)).toContain("slipway:slipway: Hand work to slipway");
  expect(started.replies.join()).toContain(`In ${user.root}\n`);
  expect(dialogs).toEqual([expect.stringContaining("Goal: Make a")]);
  expect(refused.replies.join()).toContain("is changing src/a.js (task change)");
  expect(user.read("src/a.js")).toBeUndefined();

  chatIsOver = true;
  expect((await user.cli("status", "--follow", "--json")).json.status).toBe("verified");
  // The run's own Claude Code has the same home, and must not be offered the plugin's tools.
  expect(JSON.stringify(user.requests().filter((request) => !isChat(request)))).not.toContain("mcp__plugin_slipway");
});

test("an edit goes through when the plugin's server can't start", async (context) => {
  const { expect } = context;
  const edits = (user) => (request) => ({
    blocks: [request.turn ? { text: "Done." } : write(join(user.root, "src/a.js"), "// Mine.\n")],
  });
  const user = await scriptedProject(context, NODE, edits);
  await user.cli("install", "claude", "--yes");
  user.file("home/.claude/skills/slipway/serve.sh", "exit 1\n");
  const init = await converse(user, "Write it");
  expect(init.mcp_servers).toMatchObject([{ name: "plugin:slipway:slipway", status: "failed" }]);
  expect(user.read("src/a.js")).toBe("// Mine.\n");
});
