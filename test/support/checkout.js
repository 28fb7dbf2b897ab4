import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { processesFrom } from "../../dist/workspace/processes/marks.js";
import { until, writeFiles } from "./project.js";

function filesOf(root, folder = "") {
  return readdirSync(join(root, folder))
    .filter((name) => name !== ".git")
    .flatMap((name) => {
      const path = join(folder, name);
      const entry = lstatSync(join(root, path));
      if (entry.isDirectory()) return [[path, "a folder"], ...filesOf(root, path)];
      if (entry.isSymbolicLink()) return [[path, `a link to ${readlinkSync(join(root, path))}`]];
      return [[path, `${entry.mode.toString(8)} ${readFileSync(join(root, path), "latin1")}`]];
    });
}

const gitPaths = new Map();

/** Git is asked once for each checkout. */
function gitPath(p, name) {
  if (!gitPaths.has(p.root)) {
    const names = ["HEAD", "config", "index"];
    const paths = p.git("rev-parse", ...names.flatMap((one) => ["--git-path", one])).split("\n");
    gitPaths.set(p.root, Object.fromEntries(names.map((one, i) => [one, resolve(p.root, paths[i])])));
  }
  return gitPaths.get(p.root)[name];
}

export const locksOf = (p) =>
  readdirSync(dirname(gitPath(p, "config")), { recursive: true }).filter(
    (name) => name.endsWith(".lock") && !name.includes("slipway/"),
  );

export const statusOf = (p) => p.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=all");

/** All of a checkout that is the user's, with commits named by their content so that two checkouts can be compared. */
export const contentOf = (p) => ({
  files: Object.fromEntries(filesOf(p.root)),
  staged: p.git("ls-files", "--stage", "-v"),
  head: readFileSync(gitPath(p, "HEAD"), "utf8"),
  refs: p
    .git("for-each-ref", "--format=%(refname) %(tree) %(subject)")
    .split("\n")
    .filter((line) => line && !line.startsWith("refs/slipway/")),
  history: p.git("log", "--branches", "--format=%T %s"),
  stash: p.git("stash", "list", "--format=%T %s"),
  config: readFileSync(gitPath(p, "config"), "utf8"),
  locks: locksOf(p),
});

/** The same with the bytes of the index, for a checkout that must not have been touched. */
export const bytesOf = (p) => ({
  ...contentOf(p),
  index: existsSync(gitPath(p, "index")) && readFileSync(gitPath(p, "index"), "base64"),
});

export const DIRTY_STATUS = "MM notes.md\nA  staged.md\n D unwanted.md\n?? untracked.md";

/** Gives the checkout a stash, a second branch, and staged, unstaged, untracked and ignored work. */
export function makeDirty(p) {
  p.commit({ "notes.md": "committed\n", "unwanted.md": "committed\n" }, "Add notes");
  p.git("branch", "other");
  p.write({ "notes.md": "mine, stashed\n" });
  p.git("stash", "push", "-q", "-m", "Put by");
  p.write({ "notes.md": "mine, staged\n", "staged.md": "mine, new\n" });
  p.git("add", "-A");
  p.write({ "notes.md": "mine, unstaged\r\n", "unwanted.md": null, "untracked.md": "mine, untracked\n" });
  p.write({ "build/out.txt": "mine, ignored\n" });
}

/** The paths that a commit changes, each with its letter. */
export const changedBy = (p, commit = "HEAD") =>
  p.git("-c", "core.quotePath=false", "show", "--format=", "--name-status", "--no-renames", commit).split("\n");

export const runFolder = (p, run) => join(p.root, ".git", "slipway", "runs", run);

/** The folders of workspaces and opened checkouts that exist, as `kind/name`. */
export function workspacesOf(p) {
  const inside = (folder) => (existsSync(folder) ? readdirSync(folder) : []);
  const cache = join(p.home, ".cache", "slipway");
  return inside(cache).flatMap((repository) =>
    ["open", "workspaces"].flatMap((kind) => inside(join(cache, repository, kind)).map((name) => `${kind}/${name}`)),
  );
}

/** A script's shell line that says it has come this far, then waits until the test lets it go. */
export const hold = (name = "held") =>
  `echo $$ >> "$SHARED/${name}"; until [ -e "$SHARED/${name}.go" ] || [ ! -d "$SHARED" ]; do sleep 0.05; done`;
export const held = (p, name = "held", times = 1) => until(() => p.sharedLines(name).length >= times, name);
export const letGo = (p, name = "held") => writeFiles(p.shared, { [`${name}.go`]: "" });

export function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}

/** Kills a process with all its descendants, as a power cut would: each is stopped first, so none sees another die. */
export function killTree(root) {
  const stopped = new Set();
  for (let found = [root]; found.length;) {
    for (const pid of found) signal(pid, "SIGSTOP");
    for (const pid of found) stopped.add(pid);
    found = processesFrom(0).flatMap(({ pid, parent }) => (stopped.has(parent) && !stopped.has(pid) ? pid : []));
  }
  for (const pid of stopped) signal(pid, "SIGKILL");
}
