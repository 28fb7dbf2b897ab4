import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { writeFiles } from "./project.js";

export const TOKEN = "planted-registry-token-7f3a9c";

/** An HTTP server on loopback that ends with the test. */
export async function serve({ onTestFinished }, handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** `built` has an install script, which writes down what it could read of the login. */
const PACKAGES = {
  one: { "index.js": "module.exports = 1;\n" },
  two: { "index.js": "module.exports = 2;\n" },
  three: { "index.js": "module.exports = 3;\n" },
  built: { "index.js": 'module.exports = require("node:fs").readFileSync(__dirname + "/seen", "utf8");\n' },
};
const SCRIPTS = { built: { postinstall: "(echo built; cat ~/.npmrc; true) > seen" } };

/** An npm registry that answers only to the token in the user's `.npmrc`. Gives the paths that it has served. */
export async function npmRegistry(context, { top, home }) {
  const served = [];
  const bodies = new Map();
  const port = await serve(context, ({ url, headers }, response) => {
    const allowed = headers.authorization === `Bearer ${TOKEN}`;
    if (allowed) served.push(url);
    response.writeHead(allowed ? (bodies.has(url) ? 200 : 404) : 401).end((allowed && bodies.get(url)) || "{}");
  });
  const address = `//127.0.0.1:${port}/`;
  for (const [name, files] of Object.entries(PACKAGES)) {
    const manifest = { name, version: "1.0.0", scripts: SCRIPTS[name] };
    const cwd = join(top, "registry", name);
    writeFiles(join(cwd, "package"), { ...files, "package.json": JSON.stringify(manifest) });
    const tarball = execFileSync("tar", ["-cz", "package"], { cwd });
    const path = `${name}/-/${name}-1.0.0.tgz`;
    const hash = (kind, encoding) => createHash(kind).update(tarball).digest(encoding);
    const dist = {
      tarball: `http:${address}${path}`,
      integrity: `sha512-${hash("sha512", "base64")}`,
      shasum: hash("sha1", "hex"),
    };
    bodies.set(`/${path}`, tarball);
    const versions = { "1.0.0": { ...manifest, dist } };
    bodies.set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
  }
  writeFiles(home, {
    ".npmrc": `registry=http:${address}\n${address}:_authToken=${TOKEN}\nupdate-notifier=false\n`,
    ".yarnrc": `registry "http:${address}"\ndisable-self-update-check true\n`,
  });
  return served;
}
