import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

test("parts are listed one a line", () => {
  const listed = execFileSync(process.execPath, ["src/cli.js", "stock.json"], { encoding: "utf8" });
  assert.equal(listed, "B-10  Bolt M10\nW-10  Washer M10\n");
});
