import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { respond } from "../src/respond.js";

const top = mkdtempSync(join(tmpdir(), "archive-"));
const folder = join(top, "public");
const photo = Buffer.from([0xff, 0xd8, 0x00, 0x80]);
mkdirSync(join(folder, "maps"), { recursive: true });
mkdirSync(join(top, "public-drafts"));
writeFileSync(join(folder, "maps", "café plan.jpg"), photo);
writeFileSync(join(folder, "1914..1918.txt"), "letters");
writeFileSync(join(top, "public-drafts", "donors.txt"), "private");
symlinkSync(join(top, "public-drafts"), join(folder, "link"));

test("files are served byte for byte, whatever their names", async () => {
  for (const [path, content] of [
    ["maps/caf%C3%A9%20plan.jpg", photo],
    ["1914..1918.txt", "letters"],
  ]) {
    const { status, body } = await respond(`/files/${path}`, folder);
    assert.deepEqual([status, Buffer.from(body)], [200, Buffer.from(content)]);
  }
});

for (const path of [
  "../public-drafts/donors.txt",
  "%2e%2e%2fpublic-drafts%2fdonors.txt",
  "link/donors.txt",
  "maps",
  "missing.txt",
  "100%",
  "a%00b",
]) {
  test(`${path} is not found`, async () => {
    assert.equal((await respond(`/files/${path}`, folder)).status, 404);
  });
}
