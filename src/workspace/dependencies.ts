import { execFile } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { readdir, readFile, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { fields } from "./git.ts";
import type { Workspace } from "./workspace.ts";

/** Installed packages, ready to be copied into workspaces. */
export interface Dependencies {
  /** The folder that holds them. */
  store: string;
  /** The project root that they were installed in, which their links and scripts may name. */
  origin: string;
  paths: string[];
}

export const isDependencyFolder = (path: string): boolean =>
  /(^|\/)(node_modules|\.?venv|vendor|deps|\.yarn(\/.+)?|\.pnp\..+|\.bundle|bower_components|[^/]+\.egg-info)$/.test(
    path,
  );

/** Test tools write here on every run; it is emptied, and is no sign that a package was changed. */
const isToolCache = (name: string): boolean => /^\.(cache|vite|vite-temp|vitest|tmp)$/.test(name);

const run = promisify(execFile);
const find = async (cwd: string, paths: readonly string[], tests: readonly string[]): Promise<string[]> =>
  fields((await run("find", [...paths.map((path) => `./${path}`), ...tests], { cwd, maxBuffer: Infinity })).stdout);

const stamp = (workspace: Workspace): string => join(workspace.home, "installed");

/** Points links, launch scripts and editable installs at the workspace, so that checks load its code. */
async function relocate({ dir }: Workspace, { origin, paths }: Dependencies): Promise<void> {
  for (const link of await find(dir, paths, ["-type", "l", "-lname", "/*", "-print0"])) {
    const target = await readlink(join(dir, link));
    if (!`${target}/`.startsWith(`${origin}/`)) continue;
    await rm(join(dir, link));
    await symlink(dir + target.slice(origin.length), join(dir, link));
  }
  const naming = [
    "-path",
    "*/.bin/*",
    "-o",
    "-path",
    "*venv/bin/*",
    "-o",
    "-name",
    "*.pth",
    "-o",
    "-name",
    "__editable__*",
    "-o",
    "-name",
    "*.egg-link",
    "-o",
    "-name",
    ".pnpm-workspace-state*",
  ];
  for (const file of await find(dir, paths, ["-type", "f", "-size", "-2000", "(", ...naming, ")", "-print0"])) {
    const bytes = await readFile(join(dir, file));
    if (bytes.includes(origin) && !bytes.includes(0))
      await writeFile(
        join(dir, file),
        bytes.toString().replaceAll(origin, () => dir),
      );
  }
}

/** A real copy (sharing blocks where the file system can): through a link, one workspace could change another's. */
export async function copyDependencies(
  workspace: Workspace,
  { store, origin, paths: all }: Dependencies,
): Promise<void> {
  const paths = all.filter((path) => existsSync(dirname(join(workspace.dir, path))));
  if (!paths.length) return;
  for (const path of paths) {
    await rm(join(workspace.dir, path), { recursive: true, force: true });
    await run("cp", [
      ...(process.platform === "linux" ? ["-aH", "--reflink=auto"] : ["-cRpH"]),
      join(store, path),
      join(workspace.dir, path),
    ]);
  }
  await relocate(workspace, { store, origin, paths });
  writeFileSync(stamp(workspace), "");
}

/** Whether the copy is as it was made. A file's change time can't be set back. */
export async function isUntouched(workspace: Workspace, { store, paths }: Dependencies): Promise<boolean> {
  if (!paths.length) return true;
  const listing = async (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
  for (const path of paths) {
    if (!existsSync(join(workspace.dir, path))) return false;
    const names = await listing(join(workspace.dir, path));
    for (const name of names.filter(isToolCache))
      await rm(join(workspace.dir, path, name), { recursive: true, force: true });
    const packages = (all: string[]): string =>
      all
        .filter((name) => !isToolCache(name))
        .sort()
        .join("/");
    if (packages(names) !== packages(await listing(join(store, path)))) return false;
  }
  const changed = await find(workspace.dir, paths, [
    "-mindepth",
    "1",
    "-cnewer",
    stamp(workspace),
    "-print0",
    "-quit",
  ]).catch(() => ["?"]);
  return !changed.length;
}
