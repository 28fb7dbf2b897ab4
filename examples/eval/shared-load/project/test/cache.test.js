import assert from "node:assert/strict";
import { test } from "node:test";
import { createCache } from "../src/cache.js";

test("a value is loaded once, and again after forget", async () => {
  let loads = 0;
  const cache = createCache(async () => ++loads);
  assert.deepEqual([await cache.get("a"), await cache.get("a")], [1, 1]);
  cache.forget("a");
  assert.equal(await cache.get("a"), 2);
});
