// The plugin's hook before an edit, as Claude Code calls it: one request to the MCP server that is already running.
import { join } from "node:path";
import { takeLock } from "../dist/journal/lock.js";
import { chat } from "../test/support/chat.js";
import { recordLargeRun } from "../test/support/journal.js";
import { project } from "../test/support/project.js";
import { NODE } from "../test/support/samples.js";
import { middle, most } from "./figures.js";
import { tidily } from "./timed.js";

const CALLS = 100;

/** The milliseconds of each call, while this process owns a run of that many tasks. */
const hookTimes = (tasks) =>
  tidily(async (context) => {
    const user = project(context, NODE);
    recordLargeRun(user, "live", tasks);
    const journal = ".git/slipway/runs/live/journal.jsonl";
    const unended = user.read(journal).split("\n").slice(0, -2);
    user.write({ [journal]: `${unended.join("\n")}\n` });
    takeLock(join(user.root, journal, ".."), 0);
    const { call } = await chat(context, user);
    const attempts = [
      [{ path: "src/part1.js" }, true],
      [{ path: "src/add.js" }, false],
      [{ command: "npm test && echo x >> src/part1.js" }, true],
    ];
    const taken = [];
    for (let i = 0; i < CALLS; i++) {
      const [attempt, isRefused] = attempts[i % attempts.length];
      const startedAt = performance.now();
      const reply = await call("guard", { cwd: user.root, ...attempt });
      taken.push(Math.ceil(performance.now() - startedAt));
      if (reply.includes('"deny"') !== isRefused) throw new Error(`${JSON.stringify(attempt)} got ${reply}`);
    }
    return taken;
  });

export async function hookRows() {
  const rows = [];
  for (const tasks of [10, 1000]) {
    const [first, ...rest] = await hookTimes(tasks);
    rows.push({
      measure: `The plugin's hook before an edit, in a run of ${tasks.toLocaleString("en")} tasks`,
      target: "under 50 ms",
      found: `${middle(rest)} ms (median of ${rest.length}; the longest ${most(rest)} ms); a chat's first ${first} ms`,
      met: middle(rest) < 50,
    });
  }
  return rows;
}
