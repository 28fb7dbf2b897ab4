import assert from "node:assert/strict";
import { test } from "node:test";
import { report } from "../src/report.js";

test("adds up each project, the longest first", () => {
  assert.equal(report("mon a 1h10m\nmon b 1h20m\ntue b 1h5m"), "b      2h25m\na      1h10m\ntotal  3h35m");
});

test("names the line of a bad duration", () => {
  assert.throws(() => report("# week 1\nmon a soon"), { message: 'line 2: "soon" is not a duration' });
});
