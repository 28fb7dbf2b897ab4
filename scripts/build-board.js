// Bundles the board's page into the one script and the one style sheet that src/board/html.ts puts inline.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const { metafile, outputFiles } = await build({
  entryPoints: ["src/board/page/main.tsx", { in: "src/board/page/styles/main.css", out: "main" }],
  outdir: "dist/board/page",
  bundle: true,
  minify: true,
  target: ["chrome123", "firefox120", "safari17.5"],
  legalComments: "none",
  metafile: true,
  write: false,
});

// Every report holds a copy of these packages, so their licences go inside the script.
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const holders = new Map();
for (const folder of new Set(folders)) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(join(folder, file), "utf8").trim();
  holders.set(text, [...(holders.get(text) ?? []), folder.split("node_modules/").at(-1)]);
}
const licences = [...holders].map(([text, names]) => `${names.join(", ")}\n\n${text}`).join("\n\n");

mkdirSync("dist/board/page", { recursive: true });
for (const { path, text } of outputFiles)
  writeFileSync(path, path.endsWith(".js") ? `${text}/*\n${licences}\n*/\n` : text);
