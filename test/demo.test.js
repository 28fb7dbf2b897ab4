import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "vitest";
import { gateOf, project, until, writeFiles } from "./support/project.js";

/** A user with no git identity, whose own key, provider and settings must all stay unused. */
function newcomer(context) {
  const user = project(context, {}, { init: false, settings: { budget: 0.0001 } });
  writeFiles(user.top, { "home/.gitconfig": null, "tmp/.keep": "" });
  const env = { TMPDIR: join(user.top, "tmp"), ANTHROPIC_API_KEY: "the-users-own-key" };
  return { user, env, left: () => readdirSync(env.TMPDIR).filter((name) => name.startsWith("slipway-demo-")) };
}

describe.concurrent("demo", () => {
  test("takes a request to an accepted change, without the sandbox where that can't start", async (context) => {
    const { expect } = context;
    const { user, env } = newcomer(context);
    writeFiles(user.top, { "bin/bwrap": "#!/bin/sh\necho 'no user namespaces' >&2\nexit 1\n" });
    const PATH = [join(user.top, "bin"), user.env.PATH].join(delimiter);
    const demo = await user.start(["demo", "--json"], { env: { ...env, PATH } });

    expect(demo.json, demo.all).toMatchObject({ status: "accepted", scripted: true, budget: 20 });
    expect(demo.exit).toBe(0);
    expect(demo.stderr).toMatch(/^The model is scripted.*dollars shown are not spent/);
    if (process.platform === "linux") expect(demo.stderr).toMatch(/sandbox can't start here.*goes on without it/);
    expect(demo.stderr).not.toMatch(/Warning|unusable reply/);
    expect(demo.stderr).toMatch(/duration: refused.*reads hours or minutes alone/);
    expect(demo.stderr.match(/duration: builder started/g)).toHaveLength(1);
    expect(demo.json.tasks.map(({ id, model }) => `${id} ${model}`)).toEqual([
      "duration sonnet",
      "table haiku",
      "report sonnet",
    ]);
    expect(gateOf(demo, "hidden")).toMatchObject({ status: "pass", summary: expect.stringMatching(/^2 .*passed/) });

    const inProject = (program, ...args) =>
      execFileSync(program, args, { cwd: demo.json.project, env: user.env, encoding: "utf8" });
    expect(inProject("node", "src/cli.js", "week.txt")).toBe("website   3h15m\naccounts    45m\ntotal        4h\n");
    expect(inProject("git", "log", "-1", "--format=%s")).toBe("Add a command that totals a timesheet\n");
    expect(inProject("git", "status", "--porcelain")).toBe("");
    expect(readdirSync(user.root)).toEqual([]);
    expect(existsSync(join(user.home, ".claude"))).toBe(false);
  });

  test("leaves nothing behind when it is interrupted", async (context) => {
    const { user, env, left } = newcomer(context);
    const running = user.start(["demo"], { env });
    await until(() => running.text.stderr.includes("planner started"), "the planner");
    context.expect(left()).toHaveLength(1);
    running.child.kill("SIGINT");
    context.expect((await running).exit).toBe(130);
    context.expect(left()).toEqual([]);
  });
});
