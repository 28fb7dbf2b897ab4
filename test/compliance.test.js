import { expect, test } from "vitest";
import { namesId } from "../src/gates/compliance.ts";

test("a test names a requirement in any language's spelling, but not by a longer id or by its file", () => {
  const keys = [
    "a.test.js > R1: adds",
    "test_a.py > test_r1_adds",
    "a_test.go > TestR1Adds",
    "a.test.js > R10 adds",
    "a.test.js > R1.2 adds",
    "r1.test.js > adds",
  ];
  expect(keys.filter((key) => namesId(key, "R1"))).toEqual(keys.slice(0, 3));
  expect(keys.filter((key) => namesId(key, "R1.2"))).toEqual(["a.test.js > R1.2 adds"]);
});
