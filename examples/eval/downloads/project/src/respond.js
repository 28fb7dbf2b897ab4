/** Answers a request for a URL's path, as it came over the wire. `folder` holds the files that anybody may have. */
export async function respond(path, _folder) {
  if (path === "/health") return { status: 200, body: "ok" };
  return { status: 404, body: "Not found" };
}
