import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { recordFailure, recordStop, startBoard } from "./support/board.js";
import { Project } from "./support/project.js";
import { QUICK } from "./support/samples.js";

let repo;
let board;
let token;

beforeAll(async () => {
  repo = new Project(QUICK);
  const folder = dirname(repo.file("sketch/index.html", "A sketch"));
  repo.file("sketch/.env", "private");
  symlinkSync(repo.file("outside.txt", "private"), join(folder, "link.txt"));
  recordStop(repo, "waiting", { waits: "Try it.", prototype: { folder, page: "index.html" } });
  recordFailure(repo, "failed", (place) => `The ${place}`);
  board = new URL((await startBoard(repo)).url);
  token = board.searchParams.get("token");
});
afterAll(() => repo.remove());

/** Asks the board. Unlike `fetch`, it sends the path and the headers as they are given. */
async function ask(path, headers = {}, body = undefined) {
  const options = { host: board.hostname, port: board.port, path, headers, method: body ? "POST" : "GET" };
  const [response] = await once(request(options).end(body && JSON.stringify(body)), "response");
  return { status: response.statusCode, text: await text(response) };
}
const statusOf = async (...args) => (await ask(...args)).status;
const act = (action, headers = { origin: board.origin }, key = token) =>
  statusOf(`/api/act?run=waiting&token=${key}`, headers, action);

test("the board answers only with its token, at its own address, to its own page", async () => {
  expect(board.hostname).toBe("127.0.0.1");
  for (const path of ["/?", "/api/runs?", "/api/run?run=failed&", "/api/diff?run=failed&"]) {
    const whole = `${path}token=${token}`;
    const statuses = {
      right: await statusOf(whole),
      byName: await statusOf(whole, { host: `localhost:${board.port}` }),
      noToken: await statusOf(path),
      shortToken: await statusOf(whole.slice(0, -1)),
      otherHost: await statusOf(whole, { host: `other.invalid:${board.port}` }),
      otherOrigin: await statusOf(whole, { origin: "http://other.invalid" }),
      frame: await statusOf(whole, { origin: "null" }),
    };
    expect(Object.values(statuses), path).toEqual([200, 200, 401, 401, 403, 403, 403]);
  }
});

test("an action needs the page's origin, the token, and the stop that was shown", async () => {
  const discard = { kind: "discard", stop: "approval/1" };
  expect(await act(discard, {})).toBe(403);
  expect(await act(discard, { origin: "http://127.0.0.1" })).toBe(403);
  expect(await act(discard, undefined, "")).toBe(401);
  expect(await act({ kind: "approve", stop: "approval/0" })).toBe(409);
  expect(await act({ kind: "accept" })).toBe(400);
  expect((await repo.cli("status", "waiting", "--json")).json).toMatchObject({ status: "paused", stop: {} });
});

test("it serves a run's logs, its pictures and its prototype, and no file beside them", async () => {
  const api = (kind, name) => ask(`/api/${kind}?${new URLSearchParams({ run: "failed", name, token })}`);
  expect((await api("log", "failed/logs/1.log")).text).toBe('"The log"');
  expect((await api("screenshot", "shots/1.png")).text).toMatch(/^"data:image\/png;base64,/);
  repo.write({ "photo.png": "private" });
  for (const name of ["failed/journal.jsonl", "failed/logs/../journal.jsonl", "../../../../photo.png"])
    for (const kind of ["log", "screenshot"]) expect((await api(kind, name)).status, name).toBe(404);
  expect(await ask(`/api/run?run=../runs/failed&token=${token}`)).toEqual({
    status: 400,
    text: expect.stringContaining("no run"),
  });

  const { frame } = JSON.parse((await ask(`/api/run?run=waiting&token=${token}`)).text).stop.prototype;
  expect((await ask(frame)).text).toBe("A sketch");
  for (const name of [".env", "link.txt", "..%2Foutside.txt"])
    expect(await statusOf(frame.replace("index.html", name)), name).toBe(404);
  const key = frame.split("/")[3];
  expect(await statusOf(frame.replace(key, "0"))).toBe(404);
  expect(await statusOf(`/api/runs?token=${key}`)).toBe(401);
});

test("bad input is named", async () => {
  const cases = [
    [["board", "--port", board.port], `Port ${board.port} is in use`],
    [["board", "--port", "70000"], "a port is a whole number"],
    [["board", "nothing"], "nothing"],
    [["report", "failed", "--html", "no/such/report.html"], "its folder doesn't exist"],
    [["report", "failed", "--html", "report.html", "--markdown"], "--html and --markdown"],
  ];
  for (const [args, cause] of cases)
    expect(await repo.cli(...args)).toMatchObject({ exit: 2, stderr: expect.stringContaining(cause) });
});

test("the terminal's report shows tokens that came with no dollars, and no work as free", async () => {
  const { stdout } = await repo.cli("report", "failed");
  expect(stdout).toMatch(/By role\n +reviewer .* <\$0\.01\n +builder .* 42K tokens +75% cached/);
});
