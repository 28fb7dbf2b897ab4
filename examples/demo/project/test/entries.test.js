import assert from "node:assert/strict";
import { test } from "node:test";
import { readEntries } from "../src/entries.js";

test("reads entries, and skips comments and blank lines", () => {
  assert.deepEqual(readEntries("# week 1\n\nmon website 2h\n"), [
    { line: 3, day: "mon", project: "website", duration: "2h" },
  ]);
});
