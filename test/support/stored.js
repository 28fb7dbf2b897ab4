// A user's machine as one version of slipway left it, packed into one JSON file, and unpacked again.
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { project, writeFiles } from "./project.js";

export const STORED = fileURLToPath(new URL("../stored", import.meta.url));

const placesOf = (user) => ({
  "{{top}}": user.top,
  "{{slipway}}": fileURLToPath(new URL("../..", import.meta.url)).slice(0, -1),
  "{{node}}": process.execPath,
});

/** git's own files go as a bundle, and a cache may be lost at any time. */
const isStored = (path) => !/(^|\/)\.git\/(?!slipway\/)|^home\/\.(cache|npm)\/|^shared\/|^repo\.bundle$/.test(path);

export function pack(user, shown) {
  const bundle = join(user.top, "repo.bundle");
  user.git("bundle", "create", "-q", bundle, "--all");
  const files = readdirSync(user.top, { recursive: true })
    .map((name) => join(user.top, name))
    .filter((path) => isStored(relative(user.top, path)) && statSync(path).isFile())
    .map((path) => [relative(user.top, path), readFileSync(path, "utf8")]);
  const sample = { shown, files: Object.fromEntries(files), bundle: readFileSync(bundle, "base64") };
  const text = `${JSON.stringify(sample, null, 1)}\n`;
  return Object.entries(placesOf(user)).reduce((text, [mark, place]) => text.replaceAll(place, mark), text);
}

export function unpack(context, name, script) {
  const user = project(context, {}, { script, init: false });
  const places = placesOf(user);
  const text = readFileSync(join(STORED, name), "utf8").replace(/\{\{\w+\}\}/g, (mark) => places[mark] ?? mark);
  const { shown, files, bundle } = JSON.parse(text);
  writeFiles(user.top, files);
  const file = user.file("repo.bundle", Buffer.from(bundle, "base64"));
  user.git("init", "-q");
  user.git("fetch", "-q", "--update-head-ok", file, "refs/*:refs/*");
  user.git("reset", "-q");
  rmSync(file);
  return { user, shown };
}
