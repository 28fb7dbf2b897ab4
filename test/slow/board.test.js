import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { afterAll, expect } from "vitest";
import { launchBrowser, recordFailure, recordStop, startBoard } from "../support/board.js";
import { recordLargeRun } from "../support/journal.js";
import { needs } from "../support/programs.js";
import { project, until } from "../support/project.js";
import { builds, producer, QUICK, task } from "../support/samples.js";

const test = needs("chromium");

let browser;
// One tab for all the tests, since starting one costs as much as a test does.
let page;
afterAll(() => browser?.close());

/** Loads `url` afresh. The test fails if a script on it throws. */
async function open({ onTestFinished }, url, { width = 1280, colorScheme = "light", offline = false } = {}) {
  browser ??= await launchBrowser();
  page ??= await browser.newPage({ reducedMotion: "reduce" });
  page.setDefaultTimeout(60_000);
  await page.setViewportSize({ width, height: 720 });
  await page.emulateMedia({ colorScheme });
  await page.context().setOffline(offline);
  const errors = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  onTestFinished(() => expect(errors).toEqual([]));
  await page.goto(url);
}

const shows = (text) => page.getByText(text).first().waitFor();
const press = (name) => page.getByRole("button", { name, exact: true }).press("Enter");

/** Goes to a view of a run, and waits until all that it asked for has come. */
async function visit(place) {
  await page.evaluate(async (hash) => {
    location.hash = hash;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }, `#/${place}`);
  await loaded();
}
const loaded = () => page.locator("main:has(h1):not(:has(.loading))").waitFor();

async function seriousFaults() {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], iframes: false }));
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

async function exported(repo) {
  const file = join(repo.top, "report.html");
  expect((await repo.cli("report", "--html", file)).exit).toBe(0);
  return { url: pathToFileURL(file).href, html: readFileSync(file, "utf8") };
}

/** A server of the test's own that no page should reach. */
async function bystander({ onTestFinished }) {
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const seen = { url: `http://127.0.0.1:${server.address().port}/`, requests: 0 };
  server.on("request", () => seen.requests++);
  return seen;
}

test("follows a run from its approval to verified, and its report opens with the network off", async (context) => {
  const script = {
    "builder:a": [builds("a", { body: "41" }), builds("a", { sh: "until [ -e $SHARED/go ]; do sleep 0.1; done" })],
    "builder:b": builds("b", { uses: "a", body: "a()" }),
  };
  const repo = project(context, QUICK, { script });
  context.onTestFinished(() => repo.cli("stop"));
  const { url, board } = await startBoard(repo);
  await open(context, url);
  await shows("No run yet");

  const plan = {
    goal: "Count to one",
    requirements: [{ id: "R1", text: "b gives one" }],
    tasks: [producer("a"), task("b", { consumes: ["a"], covers: ["R1"] })],
  };
  const { run } = (await repo.cli("run", "--plan", repo.file("plan.yaml", plan), "--json")).json;
  await shows("Commands that will run, with NO sandbox");
  expect(await page.locator(".node").allInnerTexts()).toEqual(["a\nMake a", "b\nMake b"]);
  expect([await seriousFaults(), repo.calls()]).toEqual([[], []]);
  await press("Approve and build");

  await shows("Being mended");
  await page.locator(".node", { hasText: /^aBuilding/ }).press("Enter");
  await shows("1. Sent back");
  await shows("At work now");
  await page.locator("summary", { hasText: /^Log$/ }).first().press("Enter");
  expect(await page.getByRole("group", { name: "Log" }).innerText()).toContain("41 !== 1");
  expect(await page.getByRole("group", { name: "What failed" }).innerText()).toMatch(/^FAIL test\/a.test.js/);
  expect(await seriousFaults()).toEqual([]);

  await page.getByRole("link", { name: "Summary" }).press("Enter");
  repo.file("shared/go", "");
  await shows("Verified, and ready to accept");
  await shows(`slipway accept ${run}`);
  await shows("4 files");
  board.child.kill("SIGINT");
  await shows("The board can't be reached");
  expect((await board).exit).toBe(0);

  const report = await exported(repo);
  expect(report.html).not.toContain(repo.top);
  const requests = [];
  // The page of the closed board is still asking for it.
  await page.goto("about:blank");
  page.on("request", (request) => requests.push(request.url()));
  await open(context, report.url, { offline: true, colorScheme: "dark" });
  const views = {
    "": "Verified, and ready to accept",
    changes: "return a();",
    proof: "test/b.test.js > b works",
    tasks: "Critical path: a → b",
    "tasks/a": "Write a.",
    time: "Timeline",
  };
  for (const [place, text] of Object.entries(views)) {
    await visit(`${run}/${place}`);
    await shows(text);
    expect(await seriousFaults(), place).toEqual([]);
  }
  await visit(`${run}/changes`);
  expect(await page.locator(".patch .hljs-keyword").first().innerText()).toBe("export");
  expect(requests).toEqual([report.url]);
});

test("whatever an agent or a repository wrote stays text, on the board and in a report", async (context) => {
  const elsewhere = await bystander(context);
  const markup = `</script><img class=planted src=${elsewhere.url} onerror=planted=1>`;
  const markdown = ` ![a](${elsewhere.url}) [b](javascript:planted=1) \u202E`;
  const said = new Set();
  const say = (place) => {
    said.add(place);
    return place === "path" ? "path:<b class=planted>" : `${place}:${markup}${markdown}`;
  };
  const repo = project(context, QUICK);
  recordFailure(repo, "one", say);

  for (const url of [(await startBoard(repo)).url, (await exported(repo)).url]) {
    await open(context, url);
    await shows("Not verified");
    let text = "";
    for (const place of ["", "changes", "proof", "tasks/a", "time"]) {
      await visit(`one/${place}`);
      const closed = page.locator("details:not([open]) > summary");
      while (await closed.count()) await closed.first().press("Enter");
      await loaded();
      text += await page.locator("main").textContent();
      expect(await page.locator(".planted, a[href^=javascript], img:not([src^='data:image/png'])").count()).toBe(0);
    }
    expect([...said].filter((place) => !text.includes(say(place).replace("\u202E", "‹U+202e›")))).toEqual([]);
    expect(await page.evaluate(() => window.planted)).toBeUndefined();
  }
  expect(elsewhere.requests).toBe(0);
});

test("a failed run fits a phone, with its screenshots, its unpriced tokens and the limits of its proof", async (context) => {
  const repo = project(context, QUICK);
  recordLargeRun(repo, "large", 50);
  recordFailure(repo, "one", (place) => `The ${place}`, { agent: "host", inline: ["reviewer"] });
  await open(context, (await startBoard(repo, "one")).url, { width: 360 });
  await shows("the reviewer was not independent");
  await shows("<$0.01 + 42K tokens");
  const picture = page.getByAltText("The trial, screenshot 1");
  expect(await picture.evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(1);
  for (const place of ["one", "one/proof", "one/tasks/a", "large/tasks", "large/time", "", "one/time"]) {
    await visit(place);
    if (["one", "large/tasks", ""].includes(place)) expect(await seriousFaults(), place).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), place).toBeLessThanOrEqual(360);
  }
  // 10,000 tokens in at $4 a million, 30,000 cached at $0.20 and 2,000 out at $20.
  await shows("up to $0.09. At least $19.91 is left.");
  expect(await page.getByRole("row", { name: /^builder/ }).innerText()).toMatch(/75%\s+42K tokens$/);
});

test("a prototype works in its frame, and reaches neither the board nor another server", async (context) => {
  const elsewhere = await bystander(context);
  const repo = project(context, QUICK);
  repo.file("sketch/app.js", 'document.querySelector("button").onclick = (event) => event.target.append(" twice");');
  const html = '<!doctype html><button>Once</button><script type="module" src="app.js"></script>';
  const folder = dirname(repo.file("sketch/index.html", html));
  recordStop(repo, "one", { waits: "Try the prototype.", prototype: { folder, page: "index.html" } });
  const { url } = await startBoard(repo, "one");
  await open(context, url);
  const frame = await until(() => page.frames().find((one) => one.url().endsWith("index.html")));
  await frame.waitForLoadState();
  await frame.getByRole("button").click();
  await frame.getByText("Once twice").waitFor();
  expect(await seriousFaults()).toEqual([]);

  const token = new URL(url).searchParams.get("token");
  expect(await frame.evaluate(() => `${location} ${document.referrer} ${document.baseURI}`)).not.toContain(token);
  // It is handed the token here, which it has no way to learn.
  const allowed = await frame.evaluate(
    async ([query, other]) => {
      const discard = { method: "POST", mode: "no-cors", body: '{"kind":"discard","stop":"approval/1"}' };
      const tries = {
        own: () => fetch("app.js"),
        page: () => parent.document.title,
        storage: () => localStorage.length,
        leave: () => (top.location = other),
        read: () => fetch(`/api/run${query}`),
        act: () => fetch(`/api/act${query}`, discard),
        other: () => fetch(other, { mode: "no-cors" }),
      };
      const outcomes = await Promise.allSettled(Object.values(tries).map(async (attempt) => attempt()));
      return Object.keys(tries).filter((_, i) => outcomes[i].status === "fulfilled");
    },
    [`?run=one&token=${token}`, elsewhere.url],
  );
  expect([allowed, elsewhere.requests]).toEqual([["own"], 0]);

  await press("Stop and discard…");
  await press("Stop and discard");
  await shows("Nothing of it reached your checkout.");
});

test("answers and a comment reach the planner, and Stop interrupts the run", async (context) => {
  const questions = [{ question: "Which name?", options: ["Short", "Long"], cost: "a rename" }];
  const planner = [
    { result: { questions } },
    { result: { plan: { goal: "Make a", tasks: [task("a")] } } },
    { sleep: 100 },
  ];
  const repo = project(context, QUICK, { script: { planner } });
  context.onTestFinished(() => repo.cli("stop"));
  expect((await repo.cli("run", "Make a")).exit).toBe(3);
  await open(context, (await startBoard(repo)).url);
  await page.getByLabel("Your own answer to: Which name?").fill("Neither of those");
  expect(await seriousFaults()).toEqual([]);
  await press("Send the answers");
  await page.getByLabel("Or say what should change").fill("Split it in two");
  await press("Send it back");
  await until(() => repo.calls().length === 3, "the planner's third turn");
  expect(repo.calls()[1].prompt).toContain("Neither of those");
  expect(repo.calls()[2].prompt).toContain("Split it in two");

  await press("Stop…");
  await press("Stop");
  await page.getByRole("heading", { name: "Interrupted" }).waitFor();
  expect((await repo.cli("status", "--json")).json.status).toBe("interrupted");
});
