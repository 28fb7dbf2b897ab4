import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

/** Reads RFC 4180 strictly, so that any correct way of quoting passes. */
function parse(text) {
  const field = /(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r?\n|$)/y;
  const rows = [[]];
  for (;;) {
    const match = field.exec(text);
    assert.ok(match, `not CSV: ${JSON.stringify(text)}`);
    rows.at(-1).push(match[1]?.replaceAll('""', '"') ?? match[2]);
    if (match[3] === ",") continue;
    if (field.lastIndex === text.length) return rows;
    rows.push([]);
  }
}

test("every part comes back from the CSV as it went in", () => {
  const file = join(mkdtempSync(join(tmpdir(), "stock-")), "stock.json");
  const parts = [
    { sku: "B-10", name: "Bolt, zinc", quantity: 40, note: "Top shelf" },
    { name: 'Pipe 3/4"', sku: "P-34", quantity: 0 },
    { sku: "G-1", name: "Glue", quantity: 2, note: "Keep cool\nShake well", supplier: "none" },
    { sku: "T-2", name: "Tape", quantity: 7, note: null },
  ];
  writeFileSync(file, JSON.stringify(parts));
  const csv = execFileSync(process.execPath, ["src/cli.js", file, "--format", "csv"], { encoding: "utf8" });
  assert.deepEqual(parse(csv), [
    ["sku", "name", "quantity", "note"],
    ["B-10", "Bolt, zinc", "40", "Top shelf"],
    ["P-34", 'Pipe 3/4"', "0", ""],
    ["G-1", "Glue", "2", "Keep cool\nShake well"],
    ["T-2", "Tape", "7", ""],
  ]);
});
