import assert from "node:assert/strict";
import { test } from "node:test";
import { respond } from "../src/respond.js";

test("the health check answers, and an unknown path is not found", async () => {
  assert.deepEqual(await respond("/health", "."), { status: 200, body: "ok" });
  assert.equal((await respond("/other", ".")).status, 404);
});
