// Bundles the board's page into the one script and the one style sheet that src/board/html.ts puts inline.
import { mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licencesOf } from "./licences.js";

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

mkdirSync("dist/board/page", { recursive: true });
// Every report holds a copy of the bundled packages, so their licences go inside the script.
for (const { path, text } of outputFiles)
  writeFileSync(path, path.endsWith(".js") ? `${text}/*\n${licencesOf(metafile)}*/\n` : text);
