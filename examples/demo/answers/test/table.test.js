import assert from "node:assert/strict";
import { test } from "node:test";
import { formatTable } from "../src/table.js";

test("aligns labels left and values right", () => {
  const rows = Object.entries({ a: "10", long: "5" });
  assert.equal(formatTable(rows), "a     10\nlong   5");
});
