import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

const cli = (args, input) => spawnSync(process.execPath, ["src/cli.js", ...args], { input, encoding: "utf8" });

test("prints the request's example", () => {
  assert.equal(cli(["week.txt"]).stdout, "website   3h15m\naccounts    45m\ntotal        4h\n");
});

test("stops at a bad duration, and names its line", () => {
  const { status, stderr } = cli([], "mon a 2h\ntue a lots\n");
  assert.equal(status, 1);
  assert.match(stderr, /2/);
});
