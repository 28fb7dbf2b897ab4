import { cpSync, readdirSync, readFileSync, readlinkSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Commit } from "../../domain/job.ts";
import { entryAt, isEmptyFolder, stepsTo } from "../disk.ts";
import type { FileChange, Repository } from "./repository.ts";

/** The first thing on the way to a path that is no real folder: the file itself, or a file or link above it. */
function firstFile(root: string, path: string): string | undefined {
  const step = stepsTo(path).find((one) => !entryAt(join(root, one))?.isDirectory());
  return step && entryAt(join(root, step)) ? step : undefined;
}

const filesIn = (root: string, path: string): string[] =>
  entryAt(join(root, path))?.isDirectory()
    ? readdirSync(join(root, path)).flatMap((name) => filesIn(root, `${path}/${name}`))
    : [path];

/** Files that a change doesn't know of and would replace. Git writes over those that are ignored without a word. */
export function inTheWay(root: string, changes: readonly FileChange[]): string[] {
  const known = new Set(changes.flatMap(({ path, before }) => (before ? path : [])));
  const found = changes
    .filter(({ before }) => !before)
    .flatMap(({ path }) => firstFile(root, path) ?? (entryAt(join(root, path)) ? filesIn(root, path) : []));
  return [...new Set(found)].filter((path) => !known.has(path));
}

const copy = (from: string, to: string): void => cpSync(from, to, { preserveTimestamps: true, verbatimSymlinks: true });

/** Copies the files that a change will replace. Git could give back their content, but not always their bytes. */
export function backUp(root: string, changes: readonly FileChange[], backup: string): void {
  for (const { path } of changes) if (firstFile(root, path) === path) copy(join(root, path), join(backup, path));
}

const bytesOf = (file: string): Buffer =>
  entryAt(file)?.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);

function removeWithEmptyFolders(root: string, path: string): void {
  if (firstFile(root, path) === path) rmSync(join(root, path));
  for (const folder of stepsTo(path).slice(0, -1).reverse()) {
    if (isEmptyFolder(join(root, folder))) rmdirSync(join(root, folder));
  }
}

/** Undoes a checkout of `to` that stopped part-way. A file that the user has edited since is left as it is. */
export async function putBack(repository: Repository, from: Commit, to: Commit, backup: string): Promise<void> {
  const { root } = repository.location;
  const paths = (await repository.changes(from, to)).map(({ path }) => path);
  const saved = new Set(paths.filter((path) => firstFile(backup, path) === path));
  for (const path of paths) {
    if (firstFile(root, path) === path) {
      const now = bytesOf(join(root, path));
      const { stdout: written } = await repository.run(["cat-file", "--filters", `${to}:${path}`], { allow: "any" });
      const versions = saved.has(path) ? [written, bytesOf(join(backup, path))] : [written];
      // A write that was cut short leaves the start of its file.
      if (!versions.some((bytes) => bytes.subarray(0, now.length).equals(now))) continue;
    }
    removeWithEmptyFolders(root, path);
  }
  for (const path of saved) {
    if (!firstFile(root, path) && !entryAt(join(root, path))) copy(join(backup, path), join(root, path));
  }
}
