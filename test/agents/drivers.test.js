import { describe, test } from "vitest";
import { claudeProject, submit, write } from "../support/claude.js";
import { driverContract, SMALL } from "../support/contract.js";
import { builds, NODE } from "../support/samples.js";

async function claude(context, steps) {
  const turnOf = ({ write: files = {}, raw, sleep }) => [
    ...Object.entries(files).map((file) => write(...file)),
    sleep ? { text: "Thinking", seconds: sleep } : raw ? { tool: "submit", input: JSON.parse(raw) } : submit(),
  ];
  const user = await claudeProject(context, NODE, { builder: steps.map(turnOf) });
  const told = () => user.requests("builder").map(({ turn, replies }) => ({ fresh: !turn, text: replies.at(-1) }));
  return { user, ended: user.start(SMALL), told };
}

describe.concurrent("the contract of the claude driver", () => driverContract(claude));

describe.concurrent("the claude driver", () => {
  test("answers a question in prose within the same conversation", async (context) => {
    const { expect } = context;
    const files = Object.entries(builds("a").write).map((file) => write(...file));
    const user = await claudeProject(context, NODE, { builder: [files, [{ text: "Tabs or spaces?" }], [submit()]] });
    const run = await user.small();
    expect(run.json, run.all).toMatchObject({ status: "verified", jobs: 2 });
    expect(user.requests("builder")[2].replies.join()).toMatch(/Tabs or spaces\?.*decide, finish the job/);
  });
});
