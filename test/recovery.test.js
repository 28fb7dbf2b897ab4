import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import {
  bytesOf,
  changedBy,
  contentOf,
  DIRTY_STATUS,
  held,
  hold,
  killTree,
  letGo,
  locksOf,
  makeDirty,
  runFolder,
  statusOf,
} from "./support/checkout.js";
import { killedRun, undisturbed } from "./support/killing.js";
import { isAlive, project, until } from "./support/project.js";
import { builds, producer, QUICK, task } from "./support/samples.js";

const prose = (id, more) => task(id, { owns: [`${id}.md`], proof: "none", ...more });
const builders = (p) => p.calls("builder").map((call) => call.task);

/** A run whose first task is finished, and whose second has written half of its file and is held. */
async function halfDone(context) {
  const script = {
    "builder:a": { write: { "a.md": "a\n" } },
    "builder:b": [{ write: { "b.md": "half\n" }, sh: hold() }, { sh: "echo rest >> b.md" }],
  };
  const p = project(context, { "README.md": "Read me.\n" }, { script });
  const running = p.run([prose("a"), prose("b", { after: ["a"] })]);
  await held(p);
  return { p, running, run: (await p.cli("status", "--json")).json.run };
}

describe.concurrent("a killed run", () => {
  test("resumes to the same tree from seeded random moments, accept included", async () => {
    const expected = await undisturbed();
    for (const seed of [1, 2]) await killedRun(seed, expected);
  });

  test("refuses a second owner, then resumes past a torn line and a reused pid with all work kept", async (context) => {
    const { expect } = context;
    const { p, running, run } = await halfDone(context);
    for (const command of ["resume", "accept"]) {
      const { exit, stderr } = await p.cli(command);
      expect([exit, stderr]).toEqual([2, expect.stringContaining(`already running in process ${running.child.pid}`)]);
    }
    running.child.kill("SIGKILL");
    await running;
    const folder = runFolder(p, run);
    appendFileSync(join(folder, "journal.jsonl"), '{"type":"status","status":"verif');
    const lock = join(
      folder,
      readdirSync(folder).findLast((name) => /^owner\.\d$/.test(name)),
    );
    writeFileSync(lock, JSON.stringify({ ...JSON.parse(readFileSync(lock, "utf8")), pid: process.pid }));
    expect((await p.cli("status", "--json")).json.status).toBe("interrupted");

    const { json } = await p.cli("resume", "--json");
    expect(json.status).toBe("verified");
    expect(builders(p)).toEqual(["a", "b", "b"]);
    expect(p.git("show", `${json.ref}:b.md`)).toBe("half\nrest");
    expect(isAlive(p.calls("builder")[1].pid)).toBe(false);
    expect(readFileSync(join(folder, "journal.jsonl"), "utf8").trim().split("\n").map(JSON.parse).at(-1)).toMatchObject(
      {
        status: "verified",
      },
    );
  });

  test("rebuilds workspaces that a reboot deleted, and keeps finished jobs", async (context) => {
    const { expect } = context;
    const { p, running } = await halfDone(context);
    killTree(running.child.pid);
    await running;
    rmSync(join(p.home, ".cache"), { recursive: true });
    const { json } = await p.cli("resume", "--json");
    expect(builders(p)).toEqual(["a", "b", "b"]);
    expect(p.git("diff", "--name-status", "HEAD", json.ref)).toBe("A\ta.md\nA\tb.md");
  });

  test("goes on when a workspace is deleted under its agent, without taking that for the agent's work", async (context) => {
    const { p, running } = await halfDone(context);
    rmSync(join(p.calls("builder")[1].cwd, ".."), { recursive: true });
    letGo(p);
    const { json, all } = await running;
    context.expect(json.status, all).toBe("verified");
    context.expect(p.git("diff", "--name-status", "HEAD", json.ref)).toBe("A\ta.md\nA\tb.md");
  });

  test("loses nothing to git gc --prune=now, during a run or between its owners", async (context) => {
    const { expect } = context;
    const user = (more) => builds("user", { uses: "base", body: "base() + 1", expected: 2, ...more });
    const script = {
      "builder:base": builds("base"),
      // The refused attempt goes on from a merge with `base`, which no checkpoint reaches.
      "builder:user": [user({ body: "base()" }), { sh: hold() }, user({ sh: hold("again") })],
    };
    const p = project(context, QUICK, { script });
    makeDirty(p);
    const running = p.run([producer("base"), task("user", { consumes: ["base"] })]);
    await held(p);
    killTree(running.child.pid);
    await running;
    rmSync(join(p.home, ".cache"), { recursive: true });
    p.git("gc", "-q", "--prune=now");
    const resumed = p.cli("resume", "--json");
    await Promise.race([held(p, "again"), resumed]);
    p.git("gc", "-q", "--prune=now");
    letGo(p, "again");
    expect((await resumed).json).toMatchObject({ status: "verified" });
    p.git("gc", "-q", "--prune=now");
    expect((await p.cli("accept")).exit).toBe(0);
    expect(changedBy(p)).toHaveLength(4);
  });
});

const CHANGES = ["A\ta/new.txt", "M\tb.txt", "M\tc.txt", "M\td.txt", "D\tgone.txt"];

/** A verified run in a dirty checkout, and ways to kill its `accept` inside git. */
async function landing(context) {
  const files = { "b.txt": "b\n", "c.txt": "c\n", "d.txt": "d\n", "gone.txt": "x\n", ".gitignore": "build/\n" };
  const write = { "a/new.txt": "new\n", "b.txt": "B B\n", "c.txt": "C C\n", "d.txt": "D D\n", "gone.txt": null };
  const p = project(context, { ...files, ".gitattributes": "c.txt filter=trap\n" }, { script: { builder: { write } } });
  p.git("config", "filter.trap.smudge", 'eval "$ON_SMUDGE"; cat');
  p.git("config", "filter.trap.clean", "cat");
  p.git("config", "filter.trap.required", "true");
  makeDirty(p);
  await p.run([task("all", { owns: ["."], proof: "none" })]);
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const movesBranch = '*"update-ref -m slipway accept"*';
  p.write({ "../bin/git": `#!/bin/sh\ncase "$*" in ${movesBranch}) eval "$ON_MOVE";; esac\nexec ${git} "$@"\n` });
  const accept = (env, ...args) =>
    p.start(["accept", ...args], { env: { SHARED: p.shared, PATH: `${p.top}/bin:${p.env.PATH}`, ...env } });
  async function killed(env, ...args) {
    const times = p.sharedLines("held").length + 1;
    const accepting = accept(env, ...args);
    await held(p, "held", times);
    killTree(accepting.child.pid);
    await accepting;
  }
  function expectAccepted() {
    context.expect(p.git("log", "--format=%s", "-2")).toBe("Do the work\nAdd notes");
    context.expect([changedBy(p), statusOf(p), locksOf(p)]).toEqual([CHANGES, DIRTY_STATUS, []]);
  }
  return { p, git, accept, killed, expectAccepted };
}

describe.concurrent("an accept that is cut short", () => {
  test("is undone when git fails, and ends by itself when only slipway is killed", async (context) => {
    const { expect } = context;
    const { p, accept, expectAccepted } = await landing(context);
    const before = bytesOf(p);
    for (const env of [{ ON_SMUDGE: "exit 1" }, { ON_MOVE: "exit 1" }]) {
      expect((await accept(env)).stderr).toMatch(/git could not apply the change[\s\S]*Nothing was changed/);
      expect(bytesOf(p)).toEqual(before);
    }
    const accepting = accept({ ON_SMUDGE: hold() });
    await held(p);
    accepting.child.kill("SIGKILL");
    letGo(p);
    await until(() => !locksOf(p).length);
    expectAccepted();
    expect((await p.cli("accept", "--json")).json.status).toBe("accepted");
    expectAccepted();
  });

  test("is undone and done again when git is killed among the files or holding the branch's lock", async (context) => {
    const { expect } = context;
    const { p, git, killed, expectAccepted } = await landing(context);
    await killed({ ON_SMUDGE: hold() }, "--no-commit");
    expect([p.read("b.txt"), p.read("d.txt"), locksOf(p)]).toEqual(["B B\n", "d\n", ["index.lock"]]);
    p.write({ "b.txt": "B" });
    await killed({ ON_MOVE: `: > .git/refs/heads/side.lock; ${hold()}` }, "--branch", "side");
    expect([statusOf(p), locksOf(p)]).toEqual([DIRTY_STATUS, ["refs/heads/side.lock"]]);
    await killed({ ON_MOVE: `: > .git/HEAD.lock; echo "$to" > .git/refs/heads/main.lock; ${hold()}` });
    await killed({ ON_MOVE: `${git} "$@"; ${hold()}` });
    expect([p.git("log", "--format=%s", "-1"), locksOf(p)]).toEqual(["Do the work", ["index.lock"]]);
    expect((await p.cli("accept")).exit).toBe(0);
    expectAccepted();
  });

  test("is finished after the user has removed the lock and staged more", async (context) => {
    const { p, git, killed } = await landing(context);
    await killed({ ON_MOVE: `${git} "$@"; ${hold()}` });
    p.write({ ".git/index.lock": null });
    p.write({ "d.txt": "mine\n" });
    p.git("add", "d.txt");
    context.expect((await p.cli("discard", "--yes")).stderr).toContain("was accepted");
    context.expect(statusOf(p)).toBe(`M  d.txt\n${DIRTY_STATUS}`);
  });

  test("is undone by discard, which keeps the user's later edit and their own lock", async (context) => {
    const { expect } = context;
    const { p, killed } = await landing(context);
    const before = contentOf(p);
    await killed({ ON_SMUDGE: hold() });
    p.write({ "b.txt": "mine\n", ".git/index.lock": null });
    p.write({ ".git/index.lock": "another git's" });
    expect((await p.cli("discard", "--yes")).exit).toBe(0);
    const files = { ...before.files, "b.txt": expect.stringMatching(/ mine\n$/) };
    expect(contentOf(p)).toEqual({ ...before, files, locks: ["index.lock"] });
  });
});
