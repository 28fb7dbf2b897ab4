import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { recordFailure } from "./support/board.js";
import { needs } from "./support/programs.js";
import { MAIN, project, until } from "./support/project.js";
import { builds, QUICK, task } from "./support/samples.js";

/** A new title, a cleared screen, hidden text, a one-byte escape, a backspace and a reversed line. */
const SEQUENCES = ["\u001b]0;title", "\u0007", "\u001b[2J", "\u001b[8m", "\u009b", "\b", "\u202E"];
const say = (place) => `${place}<${SEQUENCES.join("")}>`;
const sequencesIn = (text) => SEQUENCES.filter((sequence) => text.includes(sequence));

test("status, report and list print no escape sequence that an agent or a repository wrote", async (context) => {
  const repo = project(context, QUICK);
  recordFailure(repo, "one", say);
  const places = {
    status: ["reason", "summary", "finding", "choice"],
    report: ["command", "model", "requirement", "conclusion"],
    list: ["goal"],
  };
  for (const [command, expected] of Object.entries(places)) {
    const { all } = await repo.cli(command);
    expect(sequencesIn(all), command).toEqual([]);
    for (const place of expected) expect(all).toContain(`${place}<`);
  }
  const { stdout, json } = await repo.cli("status", "--json");
  expect([sequencesIn(stdout), json.goal]).toEqual([[], say("goal")]);
});

test("an escape sequence can't hide part of a command that is up for approval", async (context) => {
  const repo = project(context, QUICK);
  const plan = { goal: "Make a", tasks: [task("a", { check: "true \u001b]0;./unseen.sh;\u0007" })] };
  const { exit, stdout } = await repo.cli("run", "--plan", repo.file("plan.yaml", plan));
  expect([exit, sequencesIn(stdout)]).toEqual([3, []]);
  expect(stdout).toContain("check of a: true ]0;./unseen.sh;\n");
});

needs("script")("nor do the questions, the approval page and the live view at a real terminal", async (context) => {
  const questions = [{ question: say("question"), options: [say("option")], cost: "little" }];
  const plan = { goal: say("goal"), constraints: [say("constraint")], tasks: [task("a", { title: say("title") })] };
  const failing = `import { test } from "node:test";\ntest(${JSON.stringify(say("test"))}, () => missing());\n`;
  const script = {
    planner: [{ result: { questions } }, { result: { plan } }],
    builder: [builds("a", { write: { "test/a.test.js": failing } }), { sleep: 100 }],
  };
  const repo = project(context, QUICK, { script, settings: { models: { middle: say("model") } } });
  const line = `stty cols 200 rows 40; '${process.execPath}' '${MAIN}' run 'Make a'`;
  const terminal = spawn("script", ["-qec", line, "/dev/null"], {
    cwd: repo.root,
    env: { ...repo.env, TERM: "xterm" },
  });
  repo.children.add(terminal);
  let screen = "";
  terminal.stdout.setEncoding("utf8").on("data", (chunk) => (screen += chunk));
  const reply = async (pattern, keys) => {
    await until(() => pattern.test(screen), pattern);
    terminal.stdin.write(keys);
  };
  await reply(/question<.*option<.*Something else/s, "\r");
  await reply(/goal<.*title<.*constraint<.*Quit/s, "\r");
  await reply(/a: refused.*test<.*● a +building +model</s, "\u0003");
  await once(terminal, "close");
  expect(sequencesIn(screen)).toEqual([]);
});
