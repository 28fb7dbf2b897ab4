import { readFileSync } from "node:fs";
import { describe, test } from "vitest";
import { driverContract, SMALL } from "./support/contract.js";
import { finish, hand, hostProject, take } from "./support/host.js";
import { project, until, writeFiles } from "./support/project.js";
import { builds, chain, QUICK } from "./support/samples.js";

function command(context, steps) {
  const user = project(context, QUICK, { script: { builder: steps } });
  const told = () => user.calls("builder").map(({ prompt }) => ({ fresh: true, text: prompt }));
  return { user, ended: user.start(SMALL), told };
}

function host(context, steps) {
  const user = hostProject(context, QUICK);
  const ended = user.start(SMALL);
  const told = [];
  const drive = async () => {
    await until(() => ended.text.stderr.includes("builder started"), "the first job");
    const ticket = await take(user);
    for (let heard = { fresh: true, text: ticket.prompt }; heard;) {
      const step = steps[told.push(heard) - 1] ?? steps.at(-1);
      if (step.sleep) return writeFiles(ticket.workspace, step.write);
      const { json } = await hand(user, ticket, step);
      heard = json.outcome === "again" && { fresh: false, text: json.message };
    }
    await finish(user);
  };
  return { user, ended: drive().then(() => ended), told: () => told };
}

describe.concurrent("the contract of the command driver", () => driverContract(command, { fresh: true }));
describe.concurrent("the contract of the host driver", () => driverContract(host));

describe.concurrent("the host driver", () => {
  test("has several jobs out, and a consumer that comes first doesn't hold the host up", async (context) => {
    const { expect } = context;
    const { tasks, script } = chain(2);
    const user = hostProject(context, QUICK);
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
    const user = hostProject(context, QUICK);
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
