import assert from "node:assert/strict";
import { test } from "node:test";
import { balances } from "../src/balances.js";
import { shares } from "../src/shares.js";

test("an amount is shared evenly", () => {
  assert.deepEqual(shares(900, 3), [300, 300, 300]);
});

test("whoever paid is owed the others' shares", () => {
  assert.deepEqual(balances([{ paidBy: "a", cents: 900, people: ["a", "b", "c"] }]), { a: -600, b: 300, c: 300 });
});
