import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { claudeProject, submit, write } from "./support/claude.js";
import { finish, hand, hostProject, take } from "./support/host.js";
import { project, until, writeFiles } from "./support/project.js";
import { builds, chain, NODE } from "./support/samples.js";

const SMALL = ["run", "Add a", "--flow", "small", "--yes", "--json"];
const STALL = 3600;

/**
 * Each starts a small run whose builder follows `steps`, a command agent's script with the last step repeated.
 * `told()` is what the builder was told before each step, and whether that began a new conversation.
 */
const DRIVERS = {
  async claude(context, steps) {
    const turnOf = ({ write: files = {}, raw, sleep }) => [
      ...Object.entries(files).map((file) => write(...file)),
      sleep ? { text: "Thinking", seconds: sleep } : raw ? { tool: "submit", input: JSON.parse(raw) } : submit(),
    ];
    const user = await claudeProject(context, NODE, { builder: steps.map(turnOf) });
    const told = () => user.requests("builder").map(({ turn, replies }) => ({ fresh: !turn, text: replies.at(-1) }));
    return { user, ended: user.start(SMALL), told };
  },

  command(context, steps) {
    const user = project(context, NODE, { script: { builder: steps } });
    const told = () => user.calls("builder").map(({ prompt }) => ({ fresh: true, text: prompt }));
    return { user, ended: user.start(SMALL), told };
  },

  host(context, steps) {
    const user = hostProject(context, NODE);
    const ended = user.start(SMALL);
    const told = [];
    const drive = async () => {
      await until(() => ended.text.stderr.includes("builder started"), "the first job");
      const ticket = await take(user);
      for (let heard = { fresh: true, text: ticket.prompt }; heard; ) {
        const step = steps[told.push(heard) - 1] ?? steps.at(-1);
        if (step.sleep) return writeFiles(ticket.workspace, step.write);
        const { json } = await hand(user, ticket, step);
        heard = json.outcome === "again" && { fresh: false, text: json.message };
      }
      await finish(user);
    };
    return { user, ended: drive().then(() => ended), told: () => told };
  },
};

describe.concurrent.for(Object.keys(DRIVERS))("the contract of the %s driver", (driver) => {
  const start = DRIVERS[driver];
  const fresh = driver === "command";
  const unfit = '{ "status": "done" }';

  test("a bad result and a failed gate are answered with the work kept, and a good one is accepted", async (context) => {
    const { expect } = context;
    const mend = { write: { "src/a.js": builds("a").write["src/a.js"] } };
    const { user, ended, told } = await start(context, [builds("a", { body: "2", raw: unfit }), {}, mend]);
    const run = await ended;
    expect([run.exit, run.json.status], run.all).toEqual([0, "verified"]);
    expect(told()).toEqual([
      { fresh: true, text: expect.stringContaining("# Task change") },
      { fresh, text: expect.stringMatching(/doesn't fit its schema.*status.*executive_summary/s) },
      { fresh, text: expect.stringMatching(/Gate `check` failed.*a works/s) },
    ]);
    expect(run.json.jobs).toBe(fresh ? 4 : 2);
    expect(user.git("show", `${run.json.ref}:src/a.js`)).toContain("return 1");
    expect(user.git("show", `${run.json.ref}:test/a.test.js`)).toContain("a works");
  });

  test("results that are always bad are asked for three times", async (context) => {
    const { expect } = context;
    const { user, ended, told } = await start(context, [builds("a", { raw: unfit }), { raw: unfit }]);
    const run = await ended;
    expect([run.exit, run.json.reason], run.all).toEqual([1, expect.stringContaining("no usable result in 3 tries")]);
    expect(told()).toHaveLength(3);
    expect(user.keeps("export function a()")).toBe(true);
  });

  test("stop saves the work", async (context) => {
    const { expect } = context;
    const { user, ended } = await start(context, [{ write: { "src/a.js": "// Half done.\n" }, sleep: STALL }]);
    const workspaces = join(user.home, ".cache/slipway");
    await until(() => holds(workspaces, "src/a.js"), "the builder's file");
    expect((await user.cli("stop", "--json")).json.status).toBe("interrupted");
    expect((await ended).exit).toBe(130);
    expect(user.keeps("Half done")).toBe(true);
  });
});

function holds(folder, path) {
  return spawnSync("find", [folder, "-path", `*/${path}`, "-size", "+0"]).stdout.length > 0;
}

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

describe.concurrent("the host driver", () => {
  test("has several jobs out, and a consumer that comes first doesn't hold the host up", async (context) => {
    const { expect } = context;
    const { tasks, script } = chain(2);
    const user = hostProject(context, NODE);
    expect((await user.run(tasks, "--detach")).json.status).toBe("running");
    const [first, second] = [await take(user), await take(user)];
    expect(second.out.map(({ job }) => job)).toEqual([first.job]);
    const { t1, t2 } = { [first.task]: first, [second.task]: second };
    expect(readFileSync(t2.brief, "utf8")).toContain(`submit ${t2.job}`);

    const unnamed = await user.cli("submit");
    expect([unnamed.exit, unnamed.stderr]).toEqual([2, expect.stringContaining(t1.job)]);
    const empty = await user.cli("submit", t1.job);
    expect([empty.exit, empty.stdout]).toEqual([1, expect.stringContaining(`no result at ${t1.result}`)]);
    const prose = await hand(user, t2, { ...script["builder:t2"], raw: "All done!" });
    expect([prose.exit, prose.json.message]).toEqual([1, expect.stringContaining("not JSON")]);
    expect((await hand(user, t2)).json).toMatchObject({ outcome: "closed", message: expect.stringMatching(/^Held/) });
    expect((await hand(user, t1, script["builder:t1"])).json.message).toMatch(/^Accepted/);
    expect((await finish(user)).status).toBe("verified");
  });

  test("`next` restarts an owner that was killed, and the new job has the old one's files", async (context) => {
    const { expect } = context;
    const user = hostProject(context, NODE);
    const owner = user.start(SMALL);
    await until(() => owner.text.stderr.includes("builder started"), "the first job");
    const lost = await take(user);
    writeFiles(lost.workspace, builds("a").write);
    owner.child.kill("SIGKILL");
    await owner;

    const again = await take(user);
    expect(again).toMatchObject({ task: "change", prompt: expect.stringContaining("stopped part-way") });
    const late = await user.cli("submit", lost.job);
    expect([late.exit, late.stderr]).toEqual([2, expect.stringContaining("is over")]);
    expect((await hand(user, again)).json.message).toMatch(/^Accepted/);
    expect((await finish(user)).status).toBe("verified");
  });
});
