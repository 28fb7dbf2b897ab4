import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { faultIn } from "../dist/domain/qa.js";
import { shows } from "../dist/gates/trial/steps.js";
import { Runs } from "../dist/journal/runs.js";
import { needs } from "./support/programs.js";
import { gateOf, project } from "./support/project.js";
import { QUICK } from "./support/samples.js";

const page = (handler, more = "") =>
  `<!doctype html><title>Counter</title><button onclick="${handler}">Add</button><output>0</output>${more}`;
const ADD = "document.querySelector('output').value++";

const SERVER = `import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
createServer((request, response) => {
  if (request.method === "POST") writeFileSync("posted", "");
  response.setHeader("content-type", "text/html").end(readFileSync("index.html"));
}).listen(process.env.PORT, "127.0.0.1");`;

const counts = (target) => ({
  name: "counts",
  steps: [
    { action: "open", value: "/" },
    { action: "click", target },
    { action: "expect-text", target: "output", value: 1 },
  ],
});
const runs = (name, command, expected) => ({ name, command, expect: expected });

const folderOf = (user, { json }) => join(user.root, ".git/slipway/runs", json.run);
const stateOf = (user, { json }) => new Runs(join(user.root, ".git/slipway")).read(json.run);
const conclusionOf = (user, result) => [...stateOf(user, result).conclusions.values()].at(-1);
const statuses = ({ trials }) => Object.fromEntries(trials.map(({ name, status }) => [name, status]));
const qa = (user) => user.cli("run", "Try the counter", "--flow", "qa", "--json");

/** A stand-in for a service of the user's, which counts its visitors. */
async function service({ onTestFinished }) {
  const server = createServer((_, response) => response.end("real data")).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const seen = { port: server.address().port, visits: 0 };
  server.on("connection", () => seen.visits++);
  return seen;
}

const reach = (port) =>
  `node -e 'fetch("http://127.0.0.1:${port}").then(() => console.log("open"), () => console.log("closed"))'`;

needs("chromium", "sandbox")(
  "qa runs each trial itself, sends back a wrong selector, keeps no edit and closes the user's ports",
  async (context) => {
    const database = await service(context);
    const others = [
      runs("posts", `node -e 'fetch(process.env.URL, { method: "POST" })' && ls`, { exit: 0, contains: ["posted"] }),
      runs("alone", `ls; ${reach(database.port)}`, { contains: ["closed"], lacks: ["posted"] }),
    ];
    const hands = (target) => ({ result: { start: "node server.js", trials: [counts(target), ...others] } });
    const script = {
      qa: [
        { ...hands("button, output"), write: { "index.html": "spoilt" }, sh: reach(database.port) },
        hands('role=button[name="Add"]'),
      ],
    };
    const files = { ...QUICK, "server.js": SERVER, "index.html": page(ADD) };
    const user = project(context, files, { script, sandbox: true, settings: { allow: { ports: [database.port] } } });
    const result = await qa(user);
    expect(result.json.status, result.all).toBe("verified");
    expect(user.calls("qa")[1].prompt).toMatch(/"counts" could not run.*resolved to 2 elements.*button "Add"/s);
    const conclusion = conclusionOf(user, result);
    expect(statuses(conclusion)).toEqual({ counts: "PASS", posts: "PASS", alone: "PASS" });
    expect(conclusion.verdicts[0].notes.join()).toContain("were closed to the trials");
    const [{ screenshots, evidence }] = conclusion.trials;
    expect(screenshots.map((path) => readFileSync(join(folderOf(user, result), path), "latin1").slice(1, 4))).toEqual([
      "PNG",
      "PNG",
    ]);
    expect(readFileSync(evidence.log, "utf8")).toContain("PASS: counts");
    expect([database.visits, user.keeps("spoilt"), user.git("status", "--short")]).toEqual([0, false, ""]);
  },
);

test("qa fails on a failed trial, which the agent can't soften, and names the cure for a missing browser", async (context) => {
  const stuck = runs("stuck", "./no-such-program", { exit: 0 });
  const script = {
    qa: [
      { result: { trials: [runs("greets", "echo hullo", { contains: ["hello"] }), stuck, runs("idle", "true")] } },
      { result: { trials: [runs("greets", "echo hullo", { exit: 0 }), stuck, counts("button")] } },
    ],
  };
  const user = project(context, QUICK, { script, settings: { browser: "no-such-browser" } });
  const result = await qa(user);
  expect([result.exit, result.json.status, user.calls("qa").length]).toEqual([1, "failed", 2]);
  expect(user.calls("qa")[1].prompt).toContain('"idle" can\'t be used. It expects nothing');
  expect(statuses(conclusionOf(user, result))).toEqual({ greets: "FAIL", stuck: "FAIL" });
  expect(result.json.reason).toMatch(/2 of 2 trials failed.*Not tried: counts.*Install Chromium/s);

  const mvp = await user.cli("run", "A counter", "--flow", "mvp", "--json");
  expect([mvp.exit, user.calls("prototyper")]).toEqual([1, []]);
  expect(mvp.json.reason).toContain("Install Chromium");
});

test("a trial that would show nothing is refused", () => {
  const open = { action: "open", value: "/" };
  const faultOf = (steps, more) => faultIn({ name: "one", steps, ...more });
  const seen = { action: "expect-text", value: "x" };
  expect(faultOf([open, seen], { start: "serve", url: "http://localhost:$PORT" })).toBeUndefined();
  expect(faultOf([open, { action: "expect-hidden", target: "p" }])).toContain("expects nothing");
  expect(faultOf([open, { action: "expect-count", target: "p", value: "0" }])).toContain("expects nothing");
  expect(faultOf([open, { ...seen, value: " " }])).toContain("needs a `value`");
  expect(faultOf([seen])).toContain("must be `open`");
  expect(faultOf([open, seen], { command: "true" })).toContain("not both");
  expect(faultOf([open, seen], { start: "serve", url: "http://elsewhere.invalid" })).toContain("localhost");
});

test("expected text matches in any case, and never part of a number", () => {
  const expected = ["total: $21.50 (net)", "21", "1.50", "21.5", "$2..50"];
  expect(expected.map((one) => shows("TOTAL: $21.50 (net)", one))).toEqual([true, true, false, false, false]);
});

const PLAN = {
  goal: "A counter",
  tasks: [{ id: "page", title: "The page", brief: "Write it.", owns: ["index.html"], proof: "none" }],
};

needs("chromium")(
  "mvp sends back a broken prototype, revises it on a comment, and builds from the approved one",
  async (context) => {
    const elsewhere = await service(context);
    const writes = (html) => ({ write: { "prototype.html": html } });
    const dialog = `<dialog><button>Deep 1</button><button onclick="missing()">Deep 2</button></dialog><img src="http://127.0.0.1:${elsewhere.port}/a.png">`;
    const script = {
      prototyper: [
        writes(page("document.querySelector('dialog').showModal()", dialog)),
        writes(page(ADD)),
        { sh: "grep -q button prototype.html && echo '<input value=1>Now in green' > prototype.html" },
      ],
      planner: { result: { plan: PLAN } },
      builder: { sh: "sed s/Now/Built/ ../tmp/attachments/approved-prototype.html > index.html" },
    };
    const user = project(context, { "README.md": "Nothing yet.\n" }, { script });
    const first = await user.cli("run", "A counter", "--flow", "mvp", "--json");
    expect(first.exit, first.all).toBe(3);
    expect(user.calls("prototyper")[1].prompt).toMatch(
      /Failed request: http.*"Deep 2": Uncaught error: missing is not/s,
    );
    expect(elsewhere.visits).toBe(0);
    const { folder, page: file } = stateOf(user, first).stop.prototype;
    expect(readFileSync(join(folder, file), "utf8")).toBe(page(ADD));

    expect((await user.cli("approve", "--comment", "Make it green")).exit).toBe(3);
    expect(readFileSync(join(folder, file), "utf8")).toBe("<input value=1>Now in green\n");
    expect((await user.cli("approve")).exit).toBe(3);
    expect(user.calls("planner")[0].prompt).toMatch(/Make it green.*attachments\/approved-prototype.html/s);
    const built = await user.cli("approve", "--json");
    expect(built.json.status, built.all).toBe("verified");
    expect([user.calls("qa").length, gateOf(built, "trials").status]).toEqual([1, "skip"]);
    expect(user.git("ls-tree", "--name-only", built.json.ref)).toBe("README.md\nindex.html");
    expect(user.git("show", `${built.json.ref}:index.html`)).toContain("Built in green");
    expect(user.git("show", `refs/slipway/${built.json.run}/prototype:prototype.html`)).toContain("Now in green");
  },
);

test("in a build, a failed trial goes to a fixer and runs again, unless a reviewer rules it wrong", async (context) => {
  const trials = [runs("greets", "bash hi.sh", { contains: ["hello"] }), runs("fussy", "bash hi.sh", { exit: 7 })];
  const script = {
    builder: { write: { "hi.sh": "echo hullo\n" } },
    qa: { result: { trials } },
    reviewer: { result: { wrong_tests: [{ test: "fussy", reason: "Nobody asked for it." }] } },
    fixer: [{ write: { "hi.sh": "echo hallo\n" } }, { write: { "hi.sh": "echo hello\n" } }],
  };
  const user = project(context, { "README.md": "Nothing yet.\n" }, { script });
  const result = await user.run([{ ...PLAN.tasks[0], owns: ["hi.sh"] }]);
  expect(result.json.status, result.all).toBe("verified");
  expect(user.calls("fixer").map(({ prompt }) => /Trial: greets.*?(h[ua]llo)/s.exec(prompt)[1])).toEqual([
    "hullo",
    "hallo",
  ]);
  expect(statuses(conclusionOf(user, result))).toEqual({ greets: "PASS" });
  expect(gateOf(result, "trials").notes).toContain("Dropped as wrong: fussy: Nobody asked for it.");
});

test("with no browser, a changed UI gets no tester, and the receipt says what was not tried", async (context) => {
  const script = { builder: { write: { "index.html": page(ADD) } } };
  const user = project(context, { "main.sh": "true\n" }, { script, settings: { browser: "no-such-browser" } });
  const result = await user.run(PLAN);
  expect([result.json.status, user.calls("qa")], result.all).toEqual(["verified", []]);
  expect(gateOf(result, "trials").notes[0]).toMatch(/\(index.html\) were not tried.*Install Chromium/);
});
