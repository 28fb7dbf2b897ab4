import { readFile, realpath } from "node:fs/promises";
import { join, sep } from "node:path";

/** Answers a request for a URL's path, as it came over the wire. `folder` holds the files that anybody may have. */
export async function respond(path, folder) {
  if (path === "/health") return { status: 200, body: "ok" };
  const body = path.startsWith("/files/") && (await readInside(folder, path.slice(7)).catch(() => undefined));
  if (body) return { status: 200, body };
  return { status: 404, body: "Not found" };
}

async function readInside(folder, name) {
  const [root, file] = await Promise.all([realpath(folder), realpath(join(folder, decodeURIComponent(name)))]);
  return file.startsWith(root + sep) ? readFile(file) : undefined;
}
