import { execFile } from "node:child_process";
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { rm } from "node:fs/promises";

/** What a program printed, even if some file was beyond it. */
const outputOf = (program: string, args: string[]): Promise<string> =>
  new Promise((resolve) => execFile(program, args, (_, stdout) => resolve(stdout)));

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

/** Removes a file or a folder, read-only folders in it too, and nothing that a link leads to. */
export async function remove(path: string): Promise<void> {
  const attempt = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await attempt().catch(async () => {
    if (entryAt(path)?.isDirectory()) await outputOf("chmod", ["-R", "u+rwX", path]);
    await attempt();
  });
}
