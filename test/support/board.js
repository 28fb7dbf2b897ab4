import { chromium } from "playwright-core";
import { findBrowser } from "../../dist/workspace/browser.js";
import { recordRun } from "./journal.js";
import { until } from "./project.js";
import { task } from "./samples.js";

/** Starts `slipway board` in a project, which ends it when it is removed. */
export async function startBoard(repo, ...args) {
  const board = repo.start(["board", "--json", ...args]);
  await until(() => board.text.stdout || board.child.exitCode !== null, "the board's address");
  return { url: JSON.parse(board.text.stdout).url, board };
}

/** A browser that can't resolve any name, so that no page of a test reaches beyond this machine. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: findBrowser(),
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });

/** Writes a run that waits at `stop`, with one task planned. */
export const recordStop = (repo, run, stop) =>
  recordRun(repo, run, {
    tasks: [task("a")],
    jobs: [],
    more: [[1, { type: "stop", stop: { key: "approval/1", ...stop } }]],
    status: "paused",
    end: 2,
  });

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Writes a failed run of the task `a`, with `say(place)` wherever an agent or a repository chooses the words. */
export function recordFailure(repo, run, say, settings) {
  const basis = repo.git("rev-parse", "HEAD");
  const file = `${say("path").replaceAll("/", "")}.js`;
  repo.commit({ [file]: `const a = 1; // ${say("code")}\n` });
  const commit = repo.git("rev-parse", "HEAD");
  repo.git("update-ref", `refs/slipway/${run}/result`, commit);
  repo.git("reset", "-q", "--hard", basis);
  const folder = `.git/slipway/runs/${run}`;
  repo.write({ [`${folder}/logs/1.log`]: say("log"), [`${folder}/shots/1.png`]: Buffer.from(PIXEL, "base64") });

  const log = `${repo.root}/${folder}/logs/1.log`;
  const evidence = [{ tree: commit, command: say("command"), exit: 1, seconds: 1, log }];
  const red = { tree: commit, status: "fail", summary: say("summary"), detail: say("detail"), evidence };
  const proof = {
    commit,
    verdicts: [{ gate: "clean-room", ...red, notes: [say("caution")] }],
    findings: [{ severity: "critical", file, line: 1, problem: say("finding") }],
    requirements: [{ id: "R1", text: say("requirement"), status: "FAIL", shownBy: say("test") }],
  };
  const trials = [{ name: say("trial"), status: "FAIL", seen: say("seen"), screenshots: ["shots/1.png"] }];
  const checkpoint = { task: "a", basis, commit, files: [file], unplanned: [file], risks: [say("risk")] };
  const tokens = { input: 10_000, output: 2000, cacheRead: 30_000, cacheWrite: 0 };
  recordRun(repo, run, {
    goal: say("goal"),
    request: say("request"),
    reason: say("reason"),
    tasks: [task("a", { title: say("title"), brief: say("brief") })],
    jobs: [
      { role: "builder", task: "a", model: say("model"), turns: [1, 9], tokens },
      { role: "reviewer", turns: [11, 15], usd: 0.001 },
    ],
    more: [
      [9, { type: "ruling", by: "a", ruling: { question: say("question"), choice: say("choice"), cost: say("cost") } }],
      [10, { type: "checkpoint", checkpoint }],
      [15, { type: "conclusion", conclusion: { title: "Trials", text: say("conclusion"), verdicts: [], trials } }],
      [16, { type: "proof", ...proof }],
    ],
    status: "failed",
    settings,
    end: 16,
  });
}
