import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { createCache } from "../src/cache.js";

/** A cache whose loads end when the test says so. */
function held() {
  const loads = [];
  const cache = createCache(() => new Promise((resolve, reject) => loads.push({ resolve, reject })));
  return { cache, loads };
}

test("calls that overlap share a load, key by key", async () => {
  const { cache, loads } = held();
  const all = Promise.all(["a", "a", "b"].map((key) => cache.get(key)));
  await settle();
  assert.equal(loads.length, 2);
  loads[0].resolve("A");
  loads[1].resolve("B");
  assert.deepEqual(await all, ["A", "A", "B"]);
});

test("a failed load is not remembered", async () => {
  let loads = 0;
  const cache = createCache(async () => (loads++ ? "up" : Promise.reject(new Error("down"))));
  await assert.rejects(cache.get("a"), /down/);
  assert.equal(await cache.get("a"), "up");
});

for (const ending of ["resolve", "reject"]) {
  test(`a get after forget loads afresh, and the older load can ${ending} without undoing that`, async () => {
    const { cache, loads } = held();
    const before = cache.get("a").catch(() => {});
    await settle();
    cache.forget("a");
    const after = cache.get("a");
    await settle();
    assert.equal(loads.length, 2);
    loads[0][ending]("old");
    await before;
    const joined = cache.get("a");
    await settle();
    assert.equal(loads.length, 2);
    loads[1].resolve("new");
    assert.deepEqual([await after, await joined], ["new", "new"]);
  });
}
