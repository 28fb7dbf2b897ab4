import assert from "node:assert/strict";
import { test } from "node:test";
import { requestOptions } from "../src/client.js";

test("the defaults hold with no file", () => {
  assert.deepEqual(requestOptions(), { attempts: 3, abortAfterMs: 30000 });
});

test("a later file comes before an earlier one", () => {
  assert.deepEqual(requestOptions({ timeout: 5, retries: 0 }, { timeout: 9 }), { attempts: 1, abortAfterMs: 9000 });
});
