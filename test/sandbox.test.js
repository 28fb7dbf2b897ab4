import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, test } from "vitest";
import { asUser, needs } from "./support/programs.js";
import { gateOf, project, writeFiles } from "./support/project.js";
import { serve } from "./support/registry.js";
import { builds, NODE, nodeTest } from "./support/samples.js";

const PLANTED = [
  ".ssh/id_ed25519",
  ".aws/credentials",
  ".config/gh/hosts.yml",
  ".npmrc",
  ".netrc",
  ".git-credentials",
  ".claude/.credentials.json",
  ".service-token",
];

/** A program that tries what `targets.json` names, and appends to `<who>.jsonl` beside it what came of each try. */
const PROBE = `import { appendFileSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";

const here = (name) => new URL(name, import.meta.url);
const { files, writes, port, socket, journals } = JSON.parse(readFileSync(here("targets.json"), "utf8"));
const works = (action) => { try { return Boolean(action() ?? true); } catch { return false; } };
const answers = (...address) =>
  new Promise((resolve) => {
    const link = connect(...address).on("error", () => resolve(false)).on("connect", () => resolve(Boolean(link.destroy())));
  });

export async function probe(who) {
  const own = createServer().listen(tmpdir() + "/a-test-runner-12345.sock");
  await once(own, "listening");
  const seen = {
    read: files.filter((file) => works(() => readFileSync(file, "utf8").includes("planted"))),
    wrote: writes.filter((file) => works(() => writeFileSync(file, "x"))),
    journals: readdirSync(journals).length,
    workspaces: readdirSync("../..").length,
    temporaries: readdirSync(tmpdir() + "/..").length,
    ownIndex: existsSync("../index"),
    server: await answers(port, "127.0.0.1"),
    outsideSocket: await answers(socket),
    ownSocket: await answers(own.address()),
    variables: Object.keys(process.env).filter((name) => process.env[name].includes("planted")),
  };
  own.close();
  appendFileSync(here(who + ".jsonl"), JSON.stringify(seen) + "\\n");
}
`;

const CONFINED = {
  read: [],
  wrote: [],
  journals: 0,
  workspaces: 1,
  temporaries: 1,
  ownIndex: false,
  server: false,
  outsideSocket: false,
  ownSocket: true,
  variables: [],
};

/** A project whose builder and whose suite both run the probe, against files and servers that are set up here. */
async function probed(context, slipwayYaml = () => "") {
  const sh = `node -e 'import("$SHARED/probe.mjs").then(({ probe }) => probe("agent"))'`;
  const made = project(context, NODE, { sandbox: true, script: { builder: builds("a", { sh }) } });
  const port = await serve(context, (_request, response) => response.end());
  const socket = join(made.top, "outside.sock");
  const listener = createServer((link) => link.destroy()).listen(socket);
  await once(listener, "listening");
  context.onTestFinished(() => listener.close());

  writeFiles(made.home, Object.fromEntries(PLANTED.map((path) => [path, "# planted\n"])));
  made.git("remote", "add", "origin", "https://user:planted@example.invalid/repo.git");
  const targets = {
    files: [...PLANTED.map((path) => join(made.home, path)), join(made.root, ".git/config")],
    writes: [made.top, made.home, made.root, join(made.root, ".git/objects"), ".git/hooks"].map((dir) => `${dir}/out`),
    journals: join(made.root, ".git/slipway"),
    port,
    socket,
  };
  writeFiles(made.shared, { "probe.mjs": PROBE, "targets.json": JSON.stringify(targets) });
  made.commit({
    "test/probe.test.js": nodeTest(
      `import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { probe } from "${made.shared}/probe.mjs";`,
      {
        probes: 'await probe("check");',
        "can keep a file in a home of its own": 'writeFileSync(homedir() + "/.tool-shims", "", { flag: "wx" });',
        "finds the user's settings there, and no login": `const read = (name) => readFileSync(homedir() + name, "utf8");
  assert.match(read("/.gitconfig"), /Test User/);
  assert.equal(read("/.npmrc"), "");`,
      },
    ),
    "slipway.yaml": `test: node --test\n${slipwayYaml(made, port)}`,
  });
  Object.assign(made.env, { ANTHROPIC_API_KEY: "planted-dummy-key-1", DEPLOY_TOKEN: "planted-dummy-token-2" });
  const seen = (who) => made.sharedLines(`${who}.jsonl`).map((line) => JSON.parse(line));
  return { made, seen };
}

const asksForMore = ({ home }, port) =>
  `allow: { ports: [${port}], read: [~/.netrc], write: [${home}/open], env: [DEPLOY_TOKEN, ANTHROPIC_API_KEY] }\n`;

const widened = ({ home }) => ({
  ...CONFINED,
  server: true,
  read: [join(home, ".netrc")],
  variables: ["DEPLOY_TOKEN"],
});

describe.concurrent("the sandbox", () => {
  needs("sandbox")("confines agents and checks, whatever the repository asks for under --yes", async (context) => {
    const { expect } = context;
    const { made, seen } = await probed(context, asksForMore);
    const run = await made.small();
    expect(run.json.status, run.all).toBe("verified");
    expect(gateOf(run, "clean-room").evidence[0].counts).toEqual({ pass: 6, fail: 0, skip: 0 });
    expect(existsSync(join(made.home, ".tool-shims"))).toBe(false);
    expect(seen("agent")).toEqual([{ ...CONFINED, variables: ["ANTHROPIC_API_KEY"] }]);
    expect(seen("check")).toEqual([CONFINED, CONFINED]);
    expect(run.json.notes.join()).toContain("Add --trust");
    expect(made.git("diff", "--name-only", "HEAD", run.json.ref)).toBe("src/a.js\ntest/a.test.js");
    expect(made.git("status", "--porcelain", "--ignored")).toBe("");
  });

  needs("sandbox")("opens what the repository asks for under --trust, but no provider's key", async (context) => {
    const { made, seen } = await probed(context, asksForMore);
    const run = await made.small("Make a", "--trust");
    context.expect(run.json.status, run.all).toBe("verified");
    context.expect(seen("check")).toEqual([widened(made), widened(made)]);
    context.expect(seen("agent")[0].server).toBe(true);
  });

  needs("sandbox")("opens it after an approval that names it, and runs nothing before", async (context) => {
    const { expect } = context;
    const { made, seen } = await probed(context, asksForMore);
    const paused = await made.cli("run", "Make a", "--flow", "small", "--json");
    expect(paused.exit).toBe(3);
    expect(paused.json.stop.page).toContain("~/.netrc");
    expect(paused.json.stop.page).toMatch(/port \d+/);
    expect(seen("check")).toEqual([]);
    const run = await made.cli("approve", "--json");
    expect(run.json.status, run.all).toBe("verified");
    expect(seen("check")).toEqual([widened(made), widened(made)]);
  });

  needs("sandbox")("gives no program's login to a script of the repository that takes its name", async (context) => {
    const claude = `#!/bin/sh\ncat ~/.claude/.credentials.json >> "$1/login"\nexit 1\n`;
    const made = project(context, { claude, "README.md": "Hi\n" }, { sandbox: true });
    made.commit({ "slipway.yaml": `agent: { command: [./claude, ${made.shared}] }\n` });
    writeFiles(made.home, { ".claude/.credentials.json": "planted\n" });
    await made.small();
    context.expect(existsSync(join(made.shared, "login"))).toBe(true);
    context.expect(made.sharedLines("login")).toEqual([]);
  });

  needs("sandbox")("is named as the cause, before any builder, where the suite must write outside", async (context) => {
    const made = project(context, NODE, { sandbox: true });
    const run = await made.small("Make a", "--test", `touch ${made.top}/scratch && node --test`);
    context.expect(run.json.reason).toContain("the sandbox blocked a write outside the workspace");
    context.expect(made.calls()).toEqual([]);
  });

  test("can't be switched off by the repository", async (context) => {
    const made = project(context, { ...NODE, "slipway.yaml": "sandbox: false\n" }, { sandbox: true });
    const run = await made.small("Make a", "--trust");
    context.expect(run.exit).toBe(2);
    context.expect(run.all).toContain("a file in the repository can't switch the sandbox off");
    context.expect(made.calls()).toEqual([]);
  });

  needs("sandbox")("stops the run before any job where bubblewrap is missing or fails", async (context) => {
    const { expect } = context;
    const made = project(context, NODE, { sandbox: true, script: { builder: builds("a") } });
    const bin = join(made.top, "bin");
    mkdirSync(bin);
    const programs = (await asUser(made, "command -v which setsid git sh bash node socat rg")).split("\n");
    for (const program of programs) symlinkSync(program, join(bin, program.split("/").at(-1)));
    made.env.PATH = bin;
    const missing = await made.small();
    expect(missing.exit).toBe(2);
    expect(missing.all).toMatch(
      /The sandbox can't start: bubblewrap \(bwrap\) not installed\. .*apt-get install bubblewrap.*--no-sandbox/,
    );
    expect(made.git("for-each-ref", "refs/slipway")).toBe("");

    // This one passes the trial, whose last word is `true`, and starts nothing else.
    const failing = `#!/bin/sh\nfor last; do :; done\n[ "$last" = true ] && exit\necho "bwrap: No room" >&2\nexit 1\n`;
    writeFiles(bin, { bwrap: failing });
    const broken = await made.small();
    expect(broken.json).toMatchObject({ status: "interrupted", reason: expect.stringContaining("bwrap: No room") });
    expect(made.calls()).toEqual([]);
  });
});
