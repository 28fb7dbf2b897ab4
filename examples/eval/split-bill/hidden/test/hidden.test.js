import assert from "node:assert/strict";
import { test } from "node:test";
import { balances } from "../src/balances.js";
import { shares } from "../src/shares.js";

const people = ["a", "b", "c"];
const owed = (entries) => people.map((person) => balances(entries)[person] + 0);

test("the first people take the odd cents", () => {
  assert.deepEqual(shares(1000, 3), [334, 333, 333]);
  assert.deepEqual(shares(1001, 3), [334, 334, 333]);
  assert.deepEqual(shares(2, 3), [1, 1, 0]);
  assert.deepEqual(shares(900, 3), [300, 300, 300]);
});

test("a refund is shared as its expense was", () => {
  assert.deepEqual(shares(-1000, 3), [-334, -333, -333]);
});

test("balances use the same shares", () => {
  assert.deepEqual(owed([{ paidBy: "c", cents: 1000, people }]), [334, 333, -667]);
});

test("a full refund leaves nobody owing", () => {
  assert.deepEqual(owed([1001, -1001].map((cents) => ({ paidBy: "b", cents, people }))), [0, 0, 0]);
});
