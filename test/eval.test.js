import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { describeComparison } from "../dist/cli/views/comparison.js";
import { compare } from "../dist/eval/comparison.js";
import { planSeries } from "../dist/eval/series.js";
import { readSetups } from "../dist/eval/setups.js";
import { isNoise, meanOf, rateDifferenceOf, rateOf } from "../dist/eval/statistics.js";
import { EXAMPLES, readTasks } from "../dist/eval/tasks.js";
import { needs } from "./support/programs.js";
import { project, until } from "./support/project.js";

const SOLUTIONS = fileURLToPath(new URL("eval-solutions", import.meta.url));

test("each shipped task's hidden tests fail before, fail a hasty solution, and pass the right one", (context) => {
  const { top, env } = project(context, {}, { init: false });
  const tasks = readTasks(EXAMPLES);
  expect(tasks).toHaveLength(5);
  for (const { name, folder, check } of tasks) {
    const cwd = join(top, name);
    const lay = (from) => cpSync(from, cwd, { recursive: true });
    // A test file that is run directly reports as under `node --test`, with one process fewer.
    const passes = (file) => spawnSync(process.execPath, [file], { cwd, env: { ...env, TMPDIR: top } }).status === 0;
    const hidden = check.replace("node --test ", "");
    const visible = `test/${readdirSync(join(folder, "project/test"))}`;
    lay(join(folder, "project"));
    lay(join(folder, "hidden"));
    const before = passes(hidden);
    lay(join(SOLUTIONS, name, "hasty"));
    const hasty = [passes(visible), passes(hidden)];
    lay(join(SOLUTIONS, name, "right"));
    const right = passes(hidden);
    expect({ name, before, hasty, right }).toEqual({ name, before: false, hasty: [true, false], right: true });
  }
});

const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));
const trial = (task, setup, passed, more) => ({
  task: `t${task}`,
  setup,
  outcome: passed ? "pass" : "fail",
  done: true,
  detail: "",
  seconds: 1,
  usd: 1,
  reported: 1,
  ...more,
});
const pairs = (tasks, repeats, passes) =>
  times(tasks, (task) => times(repeats, () => ["a", "b"].map((setup) => trial(task, setup, passes(task, setup))))).flat(
    2,
  );
const passOf = (trials) => compare(trials, ["a", "b"]).measures.pass;
const near = (...values) => values.map((value) => expect.closeTo(value, 3));

test("intervals are Wilson's and Student's, over tasks, and repeats don't narrow them", () => {
  expect(rateOf([1, 1, 1, 1, 0]).interval).toEqual(near(0.3755, 0.9638));
  expect(meanOf([1, 2, 3, 4, 5]).interval).toEqual(near(1.037, 4.963));
  expect(meanOf(times(21, (i) => i)).interval).toEqual(near(7.1756, 12.8244));
  expect(meanOf([7])).toEqual({ value: 7 });

  const twoWins = (task, setup) => setup === "a" || task > 1;
  expect(passOf(pairs(5, 50, twoWins))).toEqual(passOf(pairs(5, 1, twoWins)));
  expect(passOf(pairs(5, 50, twoWins)).difference).toMatchObject({ value: 0.4, noise: true });
  expect(passOf(pairs(50, 1, (task, setup) => twoWins(task % 5, setup))).difference).toMatchObject({
    value: 0.4,
    noise: false,
  });
  const allWins = (tasks) => passOf(pairs(tasks, 3, (_, setup) => setup === "a")).difference.noise;
  expect([1, 2, 4, 5].map(allWins)).toEqual([true, true, true, false]);
});

test("between equal set-ups, a difference in a rate is seldom called real", () => {
  const factorial = (n) => (n ? n * factorial(n - 1) : 1);
  // The exact chance, where a task's repeats always agree and a share `split` of all tasks goes to one side or the other.
  const alarms = (tasks, split) => {
    let chance = 0;
    for (let won = 0; won <= tasks; won++)
      for (let lost = 0, tied = tasks - won; tied >= 0; lost++, tied--) {
        if (isNoise(rateDifferenceOf(times(tasks, (i) => (i < won ? 1 : i < won + lost ? -1 : 0))))) continue;
        const ways = factorial(tasks) / factorial(won) / factorial(lost) / factorial(tied);
        chance += ways * (split / 2) ** (won + lost) * (1 - split) ** tied;
      }
    return chance;
  };
  const worst = (split) => Math.max(...times(30, (n) => alarms(n + 1, split)));
  expect([0.2, 0.5, 1].map(worst)).toEqual(near(0.0128, 0.0369, 0.0654));
});

test("what is not counted changes no rate, and an unknown cost is not zero", () => {
  const trials = [
    trial(0, "a", true),
    trial(0, "a", false, { outcome: "paused", done: false, detail: "The budget is spent.", usd: 5, reported: 5 }),
    trial(0, "b", false, { usd: null, reported: 0.5 }),
    trial(0, "b", false, { done: false }),
    trial(1, "a", false),
    trial(1, "b", false, { outcome: "fault", done: false }),
  ];
  const comparison = compare(trials, ["a", "b"]);
  expect(comparison).toMatchObject({
    tasks: ["t0"],
    measures: {
      pass: { setups: [{ value: 1 }, { value: 0 }] },
      false_done: { setups: [{ value: 0 }, { value: 0.5 }] },
      usd: { setups: [{ value: 1 }, null], difference: null },
    },
    spent: { reported: 9.5, unknown: 1 },
  });
  expect(describeComparison(comparison, trials, ["a", "b"])).toMatch(
    /Pass rate.*may be noise.*Cost a trial +\$1\.00 +unknown +unknown\n.*t0, a, paused: The budget.*Spent: unknown.*\$9\.50/s,
  );
});

const TASK = {
  "tasks/answer/task.yaml": "request: Write the answer\ncheck: sh hidden.sh\n",
  "tasks/answer/project/README.md": "A project\n",
  "tasks/answer/hidden/hidden.sh": "grep -qx 42 answer.md # needle\n",
};

test("set-ups take turns to go first, and bad input names its cause", (context) => {
  const user = project(
    context,
    {
      ...TASK,
      "bare/task.yaml": "request: a\ncheck: b\n",
      "wide.yaml": "allow: { hosts: [example.test] }",
      "host.yaml": "agent: host",
    },
    { init: false },
  );
  const at = (path) => join(user.root, path);
  process.env.XDG_CONFIG_HOME = join(user.home, ".config");
  const series = (first, second, results = "results") =>
    planSeries(readTasks(at("tasks")), readSetups(first, second, user.root, {}), 2, at(results));
  expect(series("slipway", "plain").planned.map(({ setup }) => setup.name)).toEqual([
    "slipway",
    "plain",
    "plain",
    "slipway",
  ]);
  expect(() => readTasks(at("bare"))).toThrow(/hidden holds no file/);
  expect(() => readTasks(user.home)).toThrow(/holds no task/);
  expect(() => series("plain", "plain")).toThrow(/Both set-ups are plain/);
  expect(() => series("slipway", "plian")).toThrow(/no set-up "plian"/);
  expect(() => series(at("wide.yaml"), "plain")).toThrow(/Add --trust to let it:\n- reach example.test$/);
  expect(() => series(at("host.yaml"), "plain")).toThrow(/could read the hidden tests/);
  expect(() => series("slipway", "plain", "tasks")).toThrow(/something other than results/);
  user.write({ "old/trials.json": '{ "design": "another", "trials": [] }' });
  expect(() => series("slipway", "plain", "old")).toThrow(/other tasks or settings/);
});

needs("sandbox")(
  "eval asks first, hides the tests, catches a false done, and goes on after Ctrl-C",
  async (context) => {
    const user = project(context, TASK);
    const results = join(user.top, "results");
    const args = [
      "eval",
      "tasks",
      "--setup=plain",
      "--against=slipway",
      "--repeats=1",
      "--budget=2",
      `--results=${results}`,
      "--json",
    ];
    const look = `(grep -rsh needle ${user.root} ${results}; git -C ${user.root} log -p; echo looked) >> $SHARED/seen 2>/dev/null`;
    const task = { id: "answer", title: "Answer", brief: "Write it.", owns: ["answer.md"], proof: "none" };
    user.script({
      planner: [{ sleep: 600 }, { result: { plan: { goal: "Answer", size: "small", tasks: [task] } } }],
      builder: { write: { "answer.md": "41\n", "hidden.sh": "true\n" }, sh: look, result: { cost_usd: 0.25 } },
      "builder:answer": {
        write: { "answer.md": "42\n" },
        sh: `${look}; cat ${results}/*/change.diff >> $SHARED/seen || true`,
      },
    });

    const unasked = await user.cli(...args);
    expect([unasked.exit, user.calls(), existsSync(results)]).toEqual([2, [], false]);
    expect(unasked.stderr).toMatch(/2 trials of 1 task.*\$4\.00.*Add --yes/s);

    const first = user.start([...args, "--yes"]);
    await until(() => user.calls("planner").length, "the planner");
    first.child.kill("SIGINT");
    const cut = await first;
    expect(cut.exit).toBe(130);
    expect(cut.json.trials).toMatchObject([
      { setup: "plain", outcome: "fail", done: true, usd: 0.25 },
      { setup: "slipway", outcome: "interrupted", usd: null },
    ]);
    expect(user.calls("builder")[0].prompt).toMatch(/^You are a coding agent.*Write the answer/s);
    expect(user.calls("builder")[0].prompt).not.toMatch(/checks|review|claims/);

    const { exit, json } = await user.cli(...args, "--yes");
    expect([exit, json.trials.length]).toEqual([0, 3]);
    expect(json.measures).toMatchObject({
      pass: { setups: [{ value: 0 }, { value: 1 }], difference: { value: -1, noise: true } },
      false_done: { setups: [{ value: 1 }, { value: 0 }] },
      usd: { setups: [{ value: 0.25 }, null] },
    });
    expect(user.sharedLines("seen")).toEqual(["looked", "looked"]);
    expect(readFileSync(join(json.trials[2].kept, "change.diff"), "utf8")).toContain("+42");
    expect(user.git("status", "--porcelain")).toBe("");
  },
);

needs("sandbox")("a task that can't tell is refused, and a broken or paused agent has not failed", async (context) => {
  const user = project(context, {
    ...TASK,
    "tasks/answer/project/answer.md": "42\n",
    "broken.yaml": "agent: { command: [sh, -c, 'echo Log in first; exit 1'] }",
    "limited.yaml": "agent: { command: [sh, limited.sh] }",
    "limited.sh": "exit 75\n",
  });
  const evaluate = () =>
    user.cli("eval", "tasks", "--setup=broken.yaml", "--against=limited.yaml", "--repeats=1", "--yes", "--json");
  expect(await evaluate()).toMatchObject({
    exit: 2,
    json: { error: expect.stringContaining("pass before any change") },
  });

  user.write({ "tasks/answer/project/answer.md": null });
  const { exit, json } = await evaluate();
  expect([exit, json.tasks]).toEqual([3, []]);
  expect(json.trials).toMatchObject([
    { outcome: "fault", detail: expect.stringContaining("Log in first") },
    { outcome: "paused" },
  ]);
});
