// Makes the `slipway` command start fast: Node takes longer to find, read and compile a few hundred modules than most
// commands take to run. This bundles them into chunks, compiles each to bytecode, and puts a start for them in place of
// tsc's dist/cli/main.js. Chunks are functions, because `node:vm` takes bytecode only for scripts. The rest of tsc's
// output stays, for those who import it.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, transform } from "esbuild";
import { licencesOf } from "./licences.js";

const FOLDER = "dist/bundle";
const START = '#!/usr/bin/env node\nimport { load } from "./bundle.js";\n\nawait load("./main.js").ended;\n';

/** Plain JavaScript, which the bundle holds. Every other package is loaded from where it is installed. */
const BUNDLED = [
  "@anthropic-ai/sandbox-runtime",
  "@exodus/bytes",
  "@modelcontextprotocol/sdk",
  "commander",
  "fastest-levenshtein",
  "mdast-util-from-markdown",
  "p-queue",
  "picomatch",
  "shell-quote",
  "unbash",
  "yaml",
  "zod",
];

function prepare(path) {
  const file = relative("src", path);
  // A module finds prompts and other files from its own address, so it keeps the one that tsc gives it.
  const address = `new URL("../${file.replace(/ts$/, "js")}", bundleFolder).href`;
  const source = readFileSync(path, "utf8").replaceAll("import.meta.url", address);
  // A chunk can't await at its top level, so the start does that for it.
  return file === "cli/main.ts"
    ? source.replace(/^#!.*/, "").replace(/^await .*/ms, "export const ended = (async () => {$&})();")
    : source;
}

const sources = {
  name: "sources",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({ loader: "ts", contents: prepare(path) }));
    // The sandbox finds its programs from the addresses of its modules, so they keep those of the installed package.
    onLoad({ filter: /sandbox-runtime\/dist\/.*\.js$/ }, ({ path }) => {
      const file = path.replace(/^.*node_modules\//, "");
      const address = `addressOf(${JSON.stringify(file)})`;
      return { contents: readFileSync(path, "utf8").replaceAll("import.meta.url", address) };
    });
    // Half of zod is its messages in other languages.
    onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({ contents: "export {};" }));
  },
};

async function writeChunk({ path, text }) {
  const { code } = await transform(text, {
    format: "cjs",
    supported: { "dynamic-import": false },
    logOverride: { "empty-import-meta": "error" },
    banner: '(function (module, require, bundleFolder, addressOf) { "use strict";',
    footer: "})",
  });
  // V8 would otherwise leave each function to be compiled at its first call.
  setFlagsFromString("--no-lazy");
  const script = new Script(code, { filename: relative(".", path) });
  setFlagsFromString("--lazy");
  writeFileSync(path, code);
  writeFileSync(`${path}.v8`, script.createCachedData());
}

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const { outputFiles, metafile } = await build({
  // The benchmark reaches the command's own Checker through the second entry.
  entryPoints: { main: "src/cli/main.ts", checker: "src/gates/checker.ts" },
  outdir: FOLDER,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node26",
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  plugins: [sources],
  metafile: true,
  write: false,
});
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
await Promise.all(outputFiles.map(writeChunk));
writeFileSync(join(FOLDER, "LICENSES.txt"), licencesOf(metafile));
writeFileSync("dist/cli/main.js", START);
