import assert from "node:assert/strict";
import { test } from "node:test";
import { requestOptions } from "../src/client.js";
import { loadSettings } from "../src/settings.js";

test("only the new name comes back", () => {
  assert.deepEqual(loadSettings(), { timeoutMs: 30000, retries: 2 });
  assert.deepEqual(loadSettings({ timeout: 5 }), { timeoutMs: 5000, retries: 2 });
  assert.equal(requestOptions({ timeoutMs: 250 }).abortAfterMs, 250);
});

test("a later file wins, whichever name each uses", () => {
  assert.equal(loadSettings({ timeoutMs: 250 }, { timeout: 5 }).timeoutMs, 5000);
  assert.equal(loadSettings({ timeout: 5 }, { timeoutMs: 250 }).timeoutMs, 250);
});

test("in one file the new name wins", () => {
  assert.equal(loadSettings({ timeoutMs: 250, timeout: 5 }).timeoutMs, 250);
  assert.equal(loadSettings({ timeoutMs: 0, timeout: 5 }).timeoutMs, 0);
});

test("0 still means never", () => {
  assert.equal(requestOptions({ timeout: 0 }).abortAfterMs, Infinity);
  assert.equal(requestOptions({ timeoutMs: 0 }).abortAfterMs, Infinity);
});

test("a caller's layers are left as they were", () => {
  const layer = { timeout: 5 };
  loadSettings(layer);
  assert.deepEqual(layer, { timeout: 5 });
});
