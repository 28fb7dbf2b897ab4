import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { test } from "vitest";
import { scriptedProject, write } from "./support/claude.js";
import { MAIN, until, writeFiles } from "./support/project.js";
import { builds, NODE } from "./support/samples.js";

const PLUGIN = fileURLToPath(new URL("../plugin", import.meta.url));
const call = (name, input = {}) => ({ tool: `mcp__plugin_slipway_slipway__${name}`, input });

test("Claude Code loads a copy of the plugin, starts a run from its command, and is kept off the run's files", async (context) => {
  const { expect } = context;
  const turnsFor = (user) => [
    () => call("start", { request: "Make a", flow: "small" }),
    () => call("status"),
    () => call("ask_user"),
    () => until(() => user.calls("builder").length).then(() => write(join(user.root, "src/a.js"), "// Mine.\n")),
    () => ({ text: "It is running." }),
  ];
  const script = { builder: builds("a", { sh: "until [ -e $SHARED/go ]; do sleep 0.1; done" }) };
  const scriptFor = (user) => async (request) => ({ blocks: [await turnsFor(user)[request.turn]()] });
  const user = await scriptedProject(context, NODE, scriptFor, { script });
  // The run itself gets the command agent, so that every request to the model is the chat's.
  user.settings({ sandbox: false });
  context.onTestFinished(({ task }) => task.result.state === "fail" && user.cli("stop"));
  const copy = join(user.top, "cache/plugin");
  cpSync(PLUGIN, copy, { recursive: true });
  writeFiles(user.top, { "bin/slipway": `#!/bin/sh\nexec node '${MAIN}' "$@"\n` });

  const dialogs = [];
  const messages = [];
  const options = {
    cwd: join(user.root, "src"),
    env: { ...user.env, PATH: `${join(user.top, "bin")}:${user.env.PATH}` },
    plugins: [{ type: "local", path: copy }],
    title: "A chat",
    permissionMode: "default",
    allowedTools: ["Write"],
    async onElicitation({ message }) {
      dialogs.push(message);
      return { action: "accept", content: { decision: "Approve" } };
    },
  };
  for await (const message of query({ prompt: "/slipway:small Make a", options })) messages.push(message);

  const init = messages.find(({ subtype }) => subtype === "init");
  const commands = readdirSync(join(PLUGIN, "commands")).map((file) => `slipway:${file.replace(".md", "")}`);
  expect(init.slash_commands).toEqual(expect.arrayContaining(commands));
  const [first, started, , , refused] = user.requests();
  expect(first.prompt).toContain("with the flow `small`, for: Make a");
  expect(JSON.stringify(first.body)).toContain("slipway:slipway: Hand work to slipway");
  expect(started.replies.join()).toContain(`In ${user.root}\n`);
  expect(dialogs).toEqual([expect.stringContaining("Goal: Make a")]);
  expect(refused.replies.join()).toContain("is changing src/a.js (task change)");
  expect(user.read("src/a.js")).toBeUndefined();

  writeFiles(user.shared, { go: "" });
  expect((await user.cli("status", "--follow", "--json")).json.status).toBe("verified");
});
