// `node bench/board.js`: how soon the board shows an event, and how soon it opens a large run. docs/board.md has the figures.
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { paragraphs } from "../dist/domain/wording.js";
import { withJournal } from "../dist/lifecycle/own.js";
import { findBrowser } from "../dist/workspace/browser.js";
import { mustLocate } from "../dist/workspace/location.js";
import { launchBrowser, startBoard } from "../test/support/board.js";
import { recordLargeRun } from "../test/support/journal.js";
import { project } from "../test/support/project.js";
import { NODE } from "../test/support/samples.js";
import { markdown, middle, most } from "./figures.js";
import { tidily } from "./timed.js";

const EVENTS = 30;
const OPENINGS = 5;
const SETTLE_MS = 3000;

/** Runs in the page. It gives the time of the first frame that is drawn with `text` in it. */
const whenShown = (text) =>
  new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector("main")?.textContent.includes(text)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    look();
  });

function largeProject(context, size) {
  const repo = project(context, NODE);
  recordLargeRun(repo, "large", size);
  return repo;
}

/** The milliseconds from an entry being recorded to its words being drawn. This process is the run's owner. */
const eventTimes = (browser, size) =>
  tidily(async (context) => {
    const repo = largeProject(context, size);
    const page = await browser.newPage();
    await page.goto((await startBoard(repo, "large")).url);
    const times = [];
    await withJournal(await mustLocate(repo.root), "large", async (journal) => {
      journal.record({ type: "status", status: "running" });
      journal.record({ type: "job-turn", job: "large/0", key: "builder/0" });
      await page.evaluate(whenShown, "At work now");
      for (let i = 0; i < EVENTS; i++) {
        const text = `Read src/part${i}.js`;
        const shown = page.evaluate(whenShown, text);
        await sleep(200 + 7 * i);
        const at = Date.now();
        journal.record({ type: "doing", job: "large/0", text });
        times.push((await shown) - at);
      }
    });
    await page.close();
    return times;
  });

/** The milliseconds from asking for an address in a new tab to the whole first screen, its changed files included. */
async function openingTimes(browser, address) {
  const times = [];
  for (let i = 0; i < OPENINGS; i++) {
    const [page, url] = await Promise.all([browser.newPage(), address()]);
    // A new tab is a new window of the browser here, which is busy for a while with starting itself.
    await sleep(SETTLE_MS);
    const at = Date.now();
    await page.goto(url, { waitUntil: "commit" });
    times.push((await page.evaluate(whenShown, "All 2,000 files")) - at);
    await page.close();
  }
  return times;
}

const openings = (browser) =>
  tidily(async (context) => {
    const repo = largeProject(context, 1000);
    // A new board each time, which no page has asked before.
    const board = await openingTimes(browser, async () => (await startBoard(repo)).url);
    const file = join(repo.top, "report.html");
    await repo.cli("report", "--html", file);
    return { board, report: await openingTimes(browser, () => pathToFileURL(file).href) };
  });

if (!findBrowser()) {
  console.error("This benchmark needs Chromium or Chrome.");
  process.exit(2);
}
const [load] = loadavg();
const browser = await launchBrowser();
try {
  const { board, report } = await openings(browser);
  const rows = [
    ["An event is drawn, in a run of 10 tasks", 200, await eventTimes(browser, 10)],
    ["An event is drawn, in a run of 1,000 tasks", 200, await eventTimes(browser, 1000)],
    ["A run of 1,000 tasks opens on a new board", 1000, board],
    ["The report of that run opens", 1000, report],
  ].map(([measure, target, times]) => [
    measure,
    `${target} ms`,
    `${middle(times)} ms`,
    `${most(times)} ms`,
    times.length,
  ]);
  console.log(
    paragraphs(
      `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}, Chromium ${browser.version()}, load ${load.toFixed(1)} at the start.`,
      markdown(["Measure", "Target", "Median", "Longest", "Tries"], rows),
    ),
  );
} finally {
  await browser.close();
}
