import { execFile, spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { test } from "vitest";

const probes = {
  sandbox: "bwrap --ro-bind / / --unshare-net --unshare-user true && command -v socat && command -v rg",
  pytest: "python3 -m pytest --version",
  go: "go version",
  cargo: "cargo --version",
  postgres: "ls /usr/lib/postgresql/*/bin/initdb",
  chromium: "command -v chromium",
  uv: "uv --version",
  actionlint: "actionlint -version && shellcheck --version",
  script: "script --version",
  "git-lfs": "git lfs version",
  "ssh-keygen": "command -v ssh-keygen",
  tmpfs: "unshare -Urm mount -t tmpfs -o size=1m small /tmp",
};

const found = new Map();
const has = (program) => {
  if (!found.has(program)) found.set(program, spawnSync("sh", ["-c", probes[program]]).status === 0);
  return found.get(program);
};

/** The default reporter only counts skips, so the reason is printed. */
export function skipFor(context, missing) {
  process.stderr.write(`Skipped, since it needs ${missing}: ${context.task.name}\n`);
  context.skip(`needs ${missing}`);
}

/** A `test` that skips, saying why, where a program is missing. With SLIPWAY_TEST_NO_SKIP set it fails instead. */
export const needs =
  (...programs) =>
  (name, body) =>
    test(name, (context) => {
      const missing = programs.filter((program) => !has(program)).join(", ");
      if (missing && process.env.SLIPWAY_TEST_NO_SKIP) throw new Error(`not installed: ${missing}`);
      if (missing) skipFor(context, missing);
      return body(context);
    });

let python;

/** This PATH with Python's own folder first. A version manager's shim takes ten times as long to start as Python. */
export function withoutShim(path) {
  python ??= spawnSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).stdout?.trim();
  return python && !path.split(":").includes(dirname(python)) ? `${dirname(python)}:${path}` : path;
}

/** Runs a shell command in the project's checkout, as its user would. The test's own servers go on answering. */
export const asUser = async ({ root, env }, command) =>
  (await promisify(execFile)("bash", ["-c", command], { cwd: root, env })).stdout.trim();
