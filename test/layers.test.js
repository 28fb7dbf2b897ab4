import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../src", import.meta.url));
const LAYERS = [
  ["cli", "index.ts"],
  ["mcp", "board", "hosts", "eval"],
  ["lifecycle", "replay"],
  ["flows"],
  ["build"],
  ["gates", "agents", "specs"],
  ["workspace", "journal", "plan"],
  ["domain"],
];
const depthOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

test("imports point one way, and folders of one layer don't import each other", () => {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const imports = files.flatMap((file) =>
    [...readFileSync(join(SOURCE, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, target]) => [
      file,
      relative(SOURCE, join(SOURCE, dirname(file), target)),
    ]),
  );
  const wrong = imports.filter((pair) => {
    const [from, to] = pair.map((path) => path.split("/")[0]);
    return from !== to && !(depthOf(from) >= 0 && depthOf(from) < depthOf(to));
  });
  expect(imports.length).toBeGreaterThan(100);
  expect(wrong).toEqual([]);
});
