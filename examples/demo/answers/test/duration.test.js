import assert from "node:assert/strict";
import { test } from "node:test";
import { formatDuration, parseDuration } from "../src/duration.js";

test("reads hours with minutes", () => {
  assert.equal(parseDuration("1h30m"), 90);
});

test("reads hours or minutes alone", () => {
  assert.deepEqual(["2h", "45m"].map(parseDuration), [120, 45]);
});

test("refuses other text", () => {
  for (const text of ["", "90", "30m1h"]) assert.throws(() => parseDuration(text), /is not a duration/);
});

test("writes only the parts that are needed", () => {
  assert.deepEqual([195, 240, 45, 0].map(formatDuration), ["3h15m", "4h", "45m", "0m"]);
});
