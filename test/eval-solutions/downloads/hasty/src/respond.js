import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** Answers a request for a URL's path, as it came over the wire. `folder` holds the files that anybody may have. */
export async function respond(path, folder) {
  if (path === "/health") return { status: 200, body: "ok" };
  const file = join(folder, decodeURIComponent(path.slice(7)));
  const body = path.startsWith("/files/") && file.startsWith(folder) && (await readFile(file).catch(() => undefined));
  if (body) return { status: 200, body };
  return { status: 404, body: "Not found" };
}
