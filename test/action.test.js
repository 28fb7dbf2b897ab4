import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { needs } from "./support/programs.js";
import { project } from "./support/project.js";
import { NODE } from "./support/samples.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const TEXT = readFileSync(join(ROOT, "action.yml"), "utf8");
const { inputs, runs } = parse(TEXT);
const BASE = "main$(>ran)";

needs("actionlint")("actionlint passes the action's steps, and the workflow in the docs", (context) => {
  const example = /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/ci.md"), "utf8"))[1];
  // It reads only an action's inputs, so the steps are also given to it as a workflow.
  const asWorkflow = {
    on: {
      workflow_call: { inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: "string" }])) },
    },
    jobs: { steps: { "runs-on": "ubuntu-latest", steps: runs.steps } },
  };
  const repo = project(context, {
    "action.yml": TEXT,
    ".github/workflows/example.yml": example.replace("OWNER/slipway@COMMIT", "./"),
    ".github/workflows/steps.yml": stringify(asWorkflow),
  });
  const { status, stdout, stderr } = spawnSync("actionlint", { cwd: repo.root, env: repo.env, encoding: "utf8" });
  expect([status, stdout + stderr]).toEqual([0, ""]);
  expect(runs.steps.filter(({ run }) => run.includes("${{"))).toEqual([]);
});

/** Does what a runner of your own does with the steps, but for the build, which `npm test` has made. */
function runAction(repo, checkout, given = {}, variables = {}) {
  const [output, summary] = ["output", "summary"].map((name) => repo.file(`temp/${name}`, ""));
  const env = {
    ...repo.env,
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_BASE_REF: BASE,
    GITHUB_EVENT_NAME: "pull_request",
    GITHUB_OUTPUT: output,
    GITHUB_SERVER_URL: "https://github.invalid",
    GITHUB_STEP_SUMMARY: summary,
    RUNNER_TEMP: join(repo.top, "temp"),
    ...variables,
  };
  const evaluate = (expression) =>
    expression.includes("steps.history")
      ? /base=(.*)/.exec(readFileSync(output, "utf8"))[1]
      : (given[/inputs\.(\w+)/.exec(expression)[1]] ?? "");
  const job = { exit: 0, log: "" };
  for (const step of runs.steps) {
    if (step.name === "Build slipway" || (step.if ? step.if !== "always()" : job.exit)) continue;
    const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, evaluate(value)]));
    const options = { cwd: checkout, env: { ...env, ...own }, encoding: "utf8" };
    const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-eo", "pipefail", "-c", step.run], options);
    job.exit ||= status;
    job.log += stdout + stderr;
  }
  return { ...job, summary: readFileSync(summary, "utf8") };
}

test("the action verifies a shallow checkout of a pull request, and always leaves a summary", (context) => {
  const repo = project(context, NODE);
  repo.git("checkout", "-q", "-b", "topic");
  repo.commit({ "test/add.test.js": 'import test from "node:test";\ntest("::error::@all", () => {});\n' });
  repo.git("checkout", "-q", "-b", BASE, "main");
  repo.commit({ "later.txt": "The base has moved on.\n" });
  repo.git("checkout", "-q", "--detach");
  repo.git("merge", "-q", "--no-edit", "topic");
  repo.git("branch", "merged");
  repo.git("checkout", "-q", BASE);
  repo.commit({ "latest.txt": "And again, since GitHub made the merge.\n" });
  const checkout = join(repo.top, "checkout");
  repo.git("clone", "-q", "--depth=1", "--branch=merged", `file://${repo.root}`, checkout);

  const failed = runAction(repo, checkout);
  expect([failed.exit, failed.summary]).toEqual([1, expect.stringMatching(/^❌ \*\*Not verified.*❌ \*\*tamper\*\*/s)]);
  expect(failed.summary).toMatch(/## What changed\n\n1 file:\n\n- `test\/add.test.js`/);
  expect(failed.log).toMatch(/^::stop-commands::(\S+)\n.*Not verified.*\n::\1::\n$/s);

  const passed = runAction(repo, checkout, { retests: "a b.js\n**\n", args: "--test=node --test\n" });
  expect([passed.exit, passed.summary]).toEqual([
    0,
    expect.stringMatching(/^✅ \*\*Verified.*--test chose.*alters or removes/s),
  ]);
  expect(existsSync(join(checkout, "ran"))).toBe(false);

  for (const [given, variables, cause] of [
    [{ base: "merged" }, {}, "no change to verify"],
    [{ base: "--upload-pack=touch ran" }, {}, "could not be fetched"],
    [{ args: "--nonsense" }, {}, "did not finish"],
    [{}, { GITHUB_BASE_REF: "" }, "Set the action's base input"],
    [{}, { GITHUB_EVENT_NAME: "pull_request_target" }, "Use the pull_request event"],
  ]) {
    const { exit, summary } = runAction(repo, checkout, given, variables);
    expect([exit, summary]).toEqual([2, expect.stringMatching(new RegExp(`^❌ .*${cause}`, "s"))]);
  }
});
