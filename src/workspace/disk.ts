import { execFile } from "node:child_process";
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { launcher } from "./git/git.ts";

/** What a program printed, even if some file was beyond it. */
const outputOf = (program: string, args: string[]): Promise<string> =>
  new Promise((done) => execFile(program, args, (_, stdout) => done(stdout)));

export const sizeOf = async (path: string): Promise<number> =>
  1024 * Number.parseInt((await outputOf("du", ["-sk", path])) || "0", 10);

/** What is at a path, with a link not followed. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

export const isEmptyFolder = (path: string): boolean =>
  entryAt(path)?.isDirectory() === true && !readdirSync(path).length;

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
export const stepsTo = (path: string): string[] =>
  path.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));

/** Removes files and folders, read-only ones too, and nothing that a link leads to. */
export async function removeAll(paths: readonly string[]): Promise<void> {
  // The program takes a fraction of Node's time. Node has the last try, since its errors have codes.
  const present = (): string[] => paths.map((path) => resolve(path)).filter(entryAt);
  if (present().length) await launcher.run(["rm", "-rf", ...present()], "/", {});
  for (const path of present()) {
    if (entryAt(path)?.isDirectory()) await outputOf("chmod", ["-R", "u+rwX", path]);
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

export const remove = (path: string): Promise<void> => removeAll([path]);
