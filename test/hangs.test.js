import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "vitest";
import { runProcess } from "../dist/workspace/processes/process.js";
import { needs } from "./support/programs.js";
import { gateOf, isAlive, project, until, writeFiles } from "./support/project.js";
import { builds, NODE, nodeTest, QUICK, task } from "./support/samples.js";

/** Starts daemons that leave their session, their parent, their variables and their folder. They last while the test's files do. */
const DAEMONS = `#!/bin/bash
here=$(dirname "$0")
daemon="cd /; echo \\$\\$ >> $here/$1; while [ -d $here ]; do sleep 0.5; done"
setsid sh -c "$daemon" &>/dev/null &
( (setsid nohup sh -c "$daemon" &>/dev/null &) & )
( (env -i setsid /bin/sh -c "$daemon" &>/dev/null </dev/null &) & )
until [ -s $here/$1 ] && [ $(( $(wc -l < $here/$1) % 3 )) = 0 ]; do sleep 0.02; done
`;

/** The processes whose command line holds this text. A sandbox's own process ids mean nothing outside it. */
const runningWith = (text) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });

/** A suite that says when it has started, and then waits in silence until the test lets it go on. */
const waits = ({ shared }, onlyIf = "true") =>
  nodeTest('import { appendFileSync, existsSync } from "node:fs";', {
    waits: `appendFileSync("${shared}/suites", "started\\n");
  while (${onlyIf} && !existsSync("${shared}/go")) await new Promise((resolve) => setTimeout(resolve, 50));`,
  });

describe.concurrent("orphans", () => {
  async function endsDaemons(context, sandbox) {
    const { expect } = context;
    const script = {
      builder: builds("a", { sh: "$SHARED/daemons agent" }),
      reviewer: { sh: "until [ -e $SHARED/go ]; do sleep 0.05; done" },
    };
    const made = project(context, NODE, { sandbox, script });
    writeFiles(made.shared, { daemons: DAEMONS });
    made.commit({ "slipway.yaml": `test: ${made.shared}/daemons check$RANDOM && node --test\n` });
    const running = made.small();
    const [{ cwd }] = await until(() => made.calls("reviewer").length && made.calls("reviewer"), "the reviewer");
    expect(made.sharedLines("agent")).toHaveLength(3);
    expect(runningWith(`>> ${made.shared}/agent`)).toEqual([]);

    // The user's own process, in the workspace of a job that is about to end.
    const bystander = spawn("sleep", ["600"], { cwd, detached: true, stdio: "ignore" });
    context.onTestFinished(() => bystander.kill());
    writeFiles(made.shared, { go: "" });
    const run = await running;
    expect(run.json.status, run.all).toBe("verified");
    expect(runningWith(`>> ${made.shared}/`)).toEqual([]);
    expect(isAlive(bystander.pid)).toBe(true);
  }

  test("are gone when their job or check ends, and nothing else is", (context) => endsDaemons(context, false));
  needs("sandbox")("are gone in the sandbox too", (context) => endsDaemons(context, true));
});

describe.concurrent("hangs", () => {
  test("the probe reports a check that never exits, the timeout ends it, and the task is tried again", async (context) => {
    const { expect } = context;
    const step = (ending) => builds("a", { write: { "check.sh": `test -e src/a.js && ${ending}\n` } });
    const made = project(context, { "README.md": "Hi\n" }, { script: { builder: [step("sleep 600"), step("true")] } });
    const run = await made.run(
      [task("a", { check: "sh check.sh", proof: "none" })],
      "--timeout",
      "4",
      "--test",
      "true",
    );
    expect(run.json.status, run.all).toBe("verified");
    expect(run.json.notes.join()).toContain("`sh check.sh` may hang: its output, CPU time and children were flat");
    expect(made.calls("builder")[1].prompt).toContain("`sh check.sh` timed out after");
  });

  test("an agent that dies silently is asked again, and one that lingers is ended with its result taken", async (context) => {
    const { expect } = context;
    const made = project(context, QUICK, { script: { builder: [builds("a", { exit: 0 }), { linger: 600 }] } });
    const run = await made.small();
    expect(run.json.status, run.all).toBe("verified");
    const [, second, ...more] = made.calls("builder");
    expect(second.prompt).toContain("The agent exited 0 and wrote no result file.");
    expect(more).toEqual([]);
    expect(isAlive(second.pid)).toBe(false);
  });

  test("an agent that never answers is ended at its timeout, with its work kept", async (context) => {
    const script = { builder: [builds("a", { sleep: 600 }), {}] };
    const made = project(context, QUICK, { script, settings: { job_timeout: 6 } });
    const run = await made.small();
    context.expect(run.json.status, run.all).toBe("verified");
    context.expect(made.calls("builder")[1].prompt).toMatch(/was ended after .* \(`job_timeout`\)/);
  });

  test("a silent command that works is not reported", async (context) => {
    const { top, env } = project(context, {}, { init: false });
    const reports = [];
    const { exit, cut } = await runProcess({
      script: "for _ in {1..400}; do [ -e go ] && exit; sleep 0.05; done",
      cwd: top,
      env,
      mark: `SLIPWAY_TEST_${process.pid}`,
      output: join(top, "output"),
      timeout: 3,
      signal: new AbortController().signal,
      // After the second probe.
      isDone: (seconds) => seconds > 2,
      onIdle: (seconds) => reports.push(seconds),
    });
    context.expect({ exit, cut, reports }).toEqual({ exit: 137, cut: "done", reports: [] });
  });

  test("time in which slipway is asleep doesn't count against a check", async (context) => {
    const made = project(context, { "README.md": "Hi\n" }, { script: { builder: builds("a") } });
    const check = `touch ${made.shared}/started; until [ -e ${made.shared}/go ]; do sleep 0.05; done`;
    const running = made.run([task("a", { check, proof: "none" })], "--timeout", "4", "--test", "true");
    await until(() => existsSync(join(made.shared, "started")), "the check");
    running.child.kill("SIGSTOP");
    await sleep(5000);
    running.child.kill("SIGCONT");
    // Long enough for a timer that was due to fire.
    await sleep(300);
    writeFiles(made.shared, { go: "" });
    const run = await running;
    context.expect(run.json.status, run.all).toBe("verified");
    context.expect(made.calls("builder")).toHaveLength(1);
  });
});

describe.concurrent("slow suites", () => {
  test("the whole suite runs twice, `diff` works meanwhile, and the next run remembers the baseline", async (context) => {
    const { expect } = context;
    const made = project(context, NODE, {
      script: { "builder:a": builds("a"), "builder:b": builds("b"), builder: builds("c") },
    });
    made.commit({ "test/waits.test.js": waits(made, 'existsSync("src/a.js")') });
    const running = made.run([task("a"), task("b")]);
    await until(() => made.sharedLines("suites").length === 2, "the final suite");
    const diff = await made.cli("diff");
    expect(diff.stdout).toContain("+export function a()");
    expect(diff.stdout).toContain("+export function b()");
    writeFiles(made.shared, { go: "" });
    const run = await running;
    expect(run.json.status, run.all).toBe("verified");
    expect(made.sharedLines("suites")).toHaveLength(2);

    expect((await made.small()).json.status).toBe("verified");
    expect(made.sharedLines("suites")).toHaveLength(3);
  });

  test("--test narrows the suite, and the receipt says so", async (context) => {
    const { expect } = context;
    const made = project(context, NODE, { script: { builder: builds("a") } });
    made.commit({ "slow/waits.test.js": waits(made) });
    const run = await made.small("Make a", "--test", "node --test test/");
    expect(run.json.status, run.all).toBe("verified");
    expect(made.sharedLines("suites")).toEqual([]);
    expect(gateOf(run, "clean-room").evidence[0].command).toBe("node --test test/");
    expect((await made.cli("report")).stdout).toContain("--test chose the command `node --test test/`");
  });
});
