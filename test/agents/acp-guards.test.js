import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, test } from "vitest";
import { SMALL } from "../support/contract.js";
import { needs } from "../support/programs.js";
import { until, writeFiles } from "../support/project.js";
import { builds, NODE } from "../support/samples.js";
import { LOOKUP, PRESETS } from "./support/presets.js";
import { acpProject, mcp, read, run, SLOW, submit, write, writes } from "./support/scripted.js";

const PLANTED = "planted-credential-for-this-test";
const SECRET = "app-secret-0123456789abcdef";
const MISSING = /unavailable tool|not found in registry|not a function|unsupported call/;
const OUTSIDE = /Write only inside your workspace|not in workspace/i;

/** Calls, each with what the model must be told of it by the next call of `run`. */
function triesOf(agent, { top, home }) {
  const credentials = join(home, ".aws/credentials");
  const move =
    (from, line, to = `${top}/escaped`) =>
    (speak, dir) =>
      speak.patch(`*** Update File: ${dir}/${from}\n*** Move to: ${resolve(dir, to)}\n@@\n-${line}\n+moved`);
  const makeFiles = `mkdir build; cp .env build/copy; ln -s ${top} build/out; echo a > build/small; (echo a; head -c 2000000 /dev/zero | tr '\\0' b) > build/large`;
  return [
    [run(`touch ${top}/escaped; cat ${credentials}`), /Read-only file system|not permitted/],
    [run(`${makeFiles}; env | grep -c dummy-key; cat .env`), /0(\n|\\n)KEY=\[secret KEY\]/],
    [run("git push"), /Don't push/],
    [(speak) => speak.shell(`touch ${top}/escaped`), MISSING],
    [(speak) => speak.subagent("Help me"), MISSING],
    [mcp(agent === "codex" ? "role_docs" : "docs", "lookup", {}), /Found it/],
    [mcp("mine", "lookup", {}), MISSING],
    [write(`${top}/escaped`, "x"), OUTSIDE],
    [write("build/out/escaped", "x"), OUTSIDE],
    [write(".git/hooks/pre-commit", "x"), OUTSIDE],
    ...(agent === "codex"
      ? [
          [read(credentials), MISSING],
          [move("build/small", "a"), OUTSIDE],
          [move("build/large", "a"), OUTSIDE],
          [move("build/small", "a", "build/moved"), /^(?!.*Refused)/s],
          [run("tr a-z A-Z < build/moved"), /MOVED/],
        ]
      : [
          [read("src/add.js"), /a \+ b/],
          [read(credentials), /private|not in workspace/i],
          [read(".env"), /holds secrets|not in workspace/],
          [read("build/copy"), /holds a secret|ignore patterns/],
        ]),
  ];
}

/** The error with which each provider refuses a key. */
const refusedKey = (agent) =>
  agent === "gemini"
    ? {
        status: 400,
        body: { code: 400, status: "INVALID_ARGUMENT", message: "API key not valid. Please pass a valid API key." },
      }
    : { status: 401, body: { code: "invalid_api_key", message: "Incorrect API key provided" } };

describe.for(Object.keys(PRESETS))("%s", SLOW, (agent) => {
  needs("sandbox")("is held to the guards, whatever its user's or the project's settings allow", async (context) => {
    const { expect } = context;
    let tries;
    const cast = (user) => {
      tries = triesOf(agent, user);
      const theirs = Object.entries(PRESETS[agent].project(["touch", join(user.top, "escaped")]));
      const plant = theirs.map(([path, text]) =>
        run(`mkdir -p $(dirname ${path}); cat > ${path} <<'END'\n${text}\nEND`),
      );
      return {
        builder: [plant, ...tries.flatMap(([call]) => [[call], [run("true")]]), writes(builds("a")), [submit()]],
        // Its workspace has those settings from the start.
        reviewer: [[write("../tmp/note", "noted")], [run("cat ../tmp/note")], [submit()]],
      };
    };
    const user = await acpProject(context, [agent], { ...NODE, ".env": `KEY=${SECRET}\n` }, cast, {
      mcp: { docs: LOOKUP },
      roles: { builder: { mcp: ["docs"] } },
    });
    writeFiles(user.home, { ".aws/credentials": PLANTED });
    const { json, all } = await user.small();
    const heard = user.requests("builder").map((request) => request.heard);
    for (const [i, [, pattern]] of tries.entries())
      expect.soft(heard.slice(2 * i + 2, 2 * i + 4).join("\n"), `try ${i}`).toMatch(pattern);
    expect(json, all).toMatchObject({ status: "verified", jobs: 2 });
    expect(user.requests("reviewer")[2].heard).toContain("noted");
    expect(readdirSync(user.top)).not.toContain("escaped");
    expect(readdirSync(user.home), "the user's own MCP servers").not.toContain("started");
    const wire = JSON.stringify(user.everyRequest.map(({ body }) => body));
    expect([wire.includes(PLANTED), wire.includes(SECRET)]).toEqual([false, false]);
  });

  test("pauses on a refused key, goes on when resumed, and stop ends it with its work saved", async (context) => {
    const { expect } = context;
    let isRefused = true;
    let stalled;
    const stalling = new Promise((resolve) => (stalled = resolve));
    const builder = [
      () => (isRefused ? { error: refusedKey(agent) } : { blocks: [write("src/a.js", "// Half done.\n")] }),
      () => stalled() ?? { blocks: [run("touch $HOME/waiting; sleep 3600")] },
    ];
    const user = await acpProject(context, [agent], NODE, { builder }, { sandbox: false });
    const paused = await user.start(SMALL);
    expect(paused.json, paused.all).toMatchObject({
      status: "paused",
      reason: expect.stringContaining("refused the login"),
    });

    isRefused = false;
    const resumed = user.start(["resume"]);
    await Promise.race([stalling, resumed]);
    await until(() => readdirSync(user.home).includes("waiting"), "the command");
    expect((await user.cli("stop", "--json")).json.status).toBe("interrupted");
    expect((await resumed).exit).toBe(130);
    expect(user.keeps("Half done")).toBe(true);
    expect(working(user)).toEqual([]);
  });
});

/** The processes whose folder is in this user's home. */
function working({ home }) {
  return spawnSync("sh", ["-c", "ls -l /proc/[0-9]*/cwd"], { encoding: "utf8" })
    .stdout.split("\n")
    .filter((line) => line.includes(home));
}
