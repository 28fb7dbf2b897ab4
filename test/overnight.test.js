import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "vitest";
import { held, hold, letGo, signal } from "./support/checkout.js";
import { needs } from "./support/programs.js";
import { isAlive, MAIN, project, until } from "./support/project.js";
import { task } from "./support/samples.js";

const PLAN = { goal: "Do the work", tasks: [task("a", { owns: ["a.md"], proof: "none" })] };
const HELD = { write: { "a.md": "half\n" }, sh: hold() };

function setUp(context, builder = HELD, options = {}) {
  const p = project(context, { "README.md": "Read me.\n" }, { script: { builder }, ...options });
  const notify = `echo "$SLIPWAY_RUN $SLIPWAY_STATUS $SLIPWAY_REASON" >> ${p.shared}/told`;
  return { p, args: ["run", "--plan", p.file("plan.yaml", PLAN), "--notify", notify] };
}

const told = (p, times = 1) => until(() => p.sharedLines("told").length >= times && p.sharedLines("told"), "--notify");

/** Starts the CLI as a shell would: in a process group of its own, all of which gets the terminal's signals. */
function inForeground(context, p, args) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: p.root, env: p.env, detached: true });
  context.onTestFinished(() => child.kill("SIGKILL"));
  return { child, exit: once(child, "exit").then(([code]) => code) };
}

describe.concurrent("overnight", () => {
  test("a run outlives SIGHUP and closed pipes, and status --follow joins it", async (context) => {
    const { expect } = context;
    const { p, args } = setUp(context);
    const { child, exit } = inForeground(context, p, [...args, "--yes"]);
    await held(p);
    for (const pipe of child.stdio) pipe.destroy();
    signal(-child.pid, "SIGHUP");
    const following = p.cli("status", "--follow", "--json");
    await until(() => following.text.stderr.includes("Following"));
    letGo(p);
    const { json, stderr } = await following;
    expect([json.status, stderr]).toEqual(["verified", expect.stringContaining("a: done")]);
    expect((await p.cli("accept")).exit).toBe(0);
    expect(await exit).toBe(0);
    expect(await told(p)).toEqual([`${json.run} verified `]);
    expect(p.calls("builder")).toHaveLength(1);
  });

  needs("script")("a run outlives a real terminal", async (context) => {
    const { p, args } = setUp(context);
    const line = [process.execPath, MAIN, ...args, "--yes"].map((word) => `'${word}'`).join(" ");
    const terminal = spawn("script", ["-qc", line, "/dev/null"], { cwd: p.root, env: { ...p.env, TERM: "xterm" } });
    await held(p);
    terminal.kill("SIGKILL");
    await once(terminal, "exit");
    letGo(p);
    context.expect(await told(p)).toEqual([context.expect.stringMatching(/ verified $/)]);
  });

  needs("sandbox")("the sandbox's way to the network outlives the terminal", async (context) => {
    const server = createServer((_, response) => response.end("reached\n"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    context.onTestFinished(() => server.close());
    const { port } = server.address();
    const get = `fetch("http://127.0.0.1:${port}").then((reply) => reply.text()).then(console.log)`;
    const { p, args } = setUp(context, { sh: `${hold()}; node -e '${get}' > a.md` }, { sandbox: true });
    const { child, exit } = inForeground(context, p, [...args, "--yes", "--allow-port", `${port}`]);
    await held(p);
    signal(-child.pid, "SIGHUP");
    letGo(p);
    context.expect(await exit).toBe(0);
    context.expect((await p.cli("diff")).stdout).toContain("+reached");
  });

  test("--detach returns at once; stop keeps the work; --notify tells of each pause and end", async (context) => {
    const { expect } = context;
    const { p, args } = setUp(context, [HELD, { sh: "echo rest >> a.md" }]);
    const { run } = (await p.cli(...args, "--json")).json;
    const detached = await p.cli("approve", "--detach", "--json");
    expect([detached.exit, detached.json.status]).toEqual([0, "running"]);
    await held(p);
    const following = p.cli("status", "--follow");
    await until(() => following.text.stderr.includes("Following"));
    expect((await p.cli("stop", "--json")).json).toMatchObject({ status: "interrupted", reason: "It was stopped." });
    expect((await following).exit).toBe(130);
    expect([p.keeps("half"), isAlive(p.calls("builder")[0].pid)]).toEqual([true, false]);

    await told(p, 2);
    expect((await p.cli("resume", "--detach")).exit).toBe(0);
    expect(await told(p, 3)).toEqual([
      `${run} paused The plan waits for your approval.`,
      `${run} interrupted It was stopped.`,
      `${run} verified `,
    ]);
    expect((await p.cli("diff")).stdout).toContain("+half\n+rest\n");
  });

  test("a new run with --detach is running when the command returns, and discard ends it", async (context) => {
    const { expect } = context;
    const { p, args } = setUp(context);
    const { exit, json } = await p.cli(...args, "--yes", "--detach", "--json");
    expect([exit, json.status]).toEqual([0, "running"]);
    await held(p);
    expect((await p.cli("discard", "--yes", "--json")).json.status).toBe("discarded");
    expect([p.keeps("half"), isAlive(p.calls("builder")[0].pid)]).toEqual([true, false]);
    await told(p);
  });

  test("Ctrl-C exits 130 with the work kept and the agent gone", async (context) => {
    const { expect } = context;
    const { p, args } = setUp(context);
    const { child, exit } = inForeground(context, p, [...args, "--yes"]);
    await held(p);
    signal(-child.pid, "SIGINT");
    expect(await exit).toBe(130);
    expect([p.keeps("half"), isAlive(p.calls("builder")[0].pid)]).toEqual([true, false]);
    expect((await p.cli("status", "--json")).json).toMatchObject({
      status: "interrupted",
      reason: "It was interrupted.",
    });
  });
});
