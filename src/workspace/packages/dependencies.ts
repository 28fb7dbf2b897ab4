import { existsSync, lstatSync, realpathSync, writeFileSync } from "node:fs";
import { readdir, readFile, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { remove } from "../disk.ts";
import { fields, launcher } from "../git/git.ts";
import { isInside } from "../sandbox/access.ts";
import type { Workspace } from "../workspace.ts";

/** Installed packages, ready to be copied into workspaces. */
export interface Dependencies {
  /** The folder that holds them. */
  store: string;
  /** The project root that they were installed in, which their links and scripts may name. */
  origin: string;
  paths: string[];
}

export const holdsPackages = (path: string): boolean =>
  /(^|\/)(node_modules|\.?venv|vendor|deps|\.yarn(\/.+)?|\.pnp\..+|\.bundle|bower_components)$/.test(path);

export const isDependencyFolder = (path: string): boolean => holdsPackages(path) || path.endsWith(".egg-info");

/** Test tools write here on every run; it is emptied, and is no sign that a package was changed. */
const isToolCache = (name: string): boolean => /^\.(cache|vite|vite-temp|vitest|tmp)$/.test(name);

async function run(argv: readonly string[], cwd: string): Promise<string> {
  const { status, stdout, stderr } = await launcher.run(argv, cwd, {});
  if (status) throw new Error(stderr.trim());
  return stdout.toString();
}

const find = async (cwd: string, paths: readonly string[], tests: readonly string[]): Promise<string[]> =>
  fields(await run(["find", ...paths.map((path) => `./${path}`), ...tests], cwd));

const stamp = (workspace: Workspace): string => join(workspace.home, "installed");

/** Files in which an installer writes the project's path: launch scripts, editable installs, pnpm's notes. */
const NAMING = ["*/.bin/*", "*venv/bin/*", "*.pth", "*/__editable__*", "*.egg-link", "*/.pnpm-workspace-state*"];

/** Whether a folder is there with no link on the way. An agent's link must not lead our writes out of the workspace. */
function isRealFolder({ dir }: Workspace, path: string): boolean {
  const folder = join(dir, path);
  return (
    existsSync(folder) && realpathSync(folder) === join(realpathSync(dir), path) && lstatSync(folder).isDirectory()
  );
}

/** Points links, launch scripts and editable installs at the workspace, so that checks load its code. */
async function relocate({ dir }: Workspace, { origin, paths }: Dependencies): Promise<void> {
  for (const link of await find(dir, paths, ["-type", "l", "-print0"])) {
    const written = await readlink(join(dir, link));
    const target = resolve(origin, dirname(link), written);
    const inProject = isInside(target, origin);
    // A relative link within the project, and an absolute one that leaves it, are right as they are.
    if (inProject !== isAbsolute(written)) continue;
    await rm(join(dir, link));
    await symlink(inProject ? dir + target.slice(origin.length) : target, join(dir, link));
  }
  const naming = NAMING.flatMap((pattern) => ["-o", "-path", pattern]).slice(1);
  const wholePath = new RegExp(`${RegExp.escape(origin)}(?![\\w.-])`, "g");
  for (const file of await find(dir, paths, ["-type", "f", "-size", "-2000", "(", ...naming, ")", "-print0"])) {
    const bytes = await readFile(join(dir, file));
    if (!bytes.includes(origin) || bytes.includes(0)) continue;
    const moved = bytes.toString().replace(wholePath, () => dir);
    await writeFile(join(dir, file), moved);
  }
}

/** Removes a workspace's copy, and gives the paths that have a place there. */
export async function removeDependencies(workspace: Workspace, { paths }: Dependencies): Promise<string[]> {
  const placed = paths.filter((path) => isRealFolder(workspace, dirname(path)));
  for (const path of placed) await remove(join(workspace.dir, path));
  return placed;
}

/** A real copy (sharing blocks where the file system can): through a link, one workspace could change another's. */
export async function copyDependencies(workspace: Workspace, dependencies: Dependencies): Promise<void> {
  const { store } = dependencies;
  const paths = (await removeDependencies(workspace, dependencies)).filter((path) => existsSync(join(store, path)));
  const flags = process.platform === "linux" ? ["-aH", "--reflink=auto"] : ["-cRpH"];
  for (const path of paths) await run(["cp", ...flags, join(store, path), `./${path}`], workspace.dir);
  if (paths.length) await relocate(workspace, { ...dependencies, paths });
  writeFileSync(stamp(workspace), "");
}

/** Whether the copy is as it was made. A file's change time can't be set back. */
export async function isUntouched(workspace: Workspace, { store, paths }: Dependencies): Promise<boolean> {
  if (!paths.length) return true;
  const listing = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
  const packages = (names: string[]): string => `${names.filter((name) => !isToolCache(name)).sort()}`;
  // A tool's cache changes the time of the folder that it is in, so those folders are compared by their entries.
  const folders = paths.filter((path) => isRealFolder(workspace, path));
  for (const path of folders) {
    const names = await listing(join(workspace.dir, path));
    for (const name of names.filter(isToolCache))
      await rm(join(workspace.dir, path, name), { recursive: true, force: true });
    if (packages(names) !== packages(await listing(join(store, path)))) return false;
  }
  return find(workspace.dir, paths, ["-cnewer", stamp(workspace), "-print0"]).then(
    (changed) => changed.every((path) => folders.includes(path.slice("./".length))),
    () => false,
  );
}
