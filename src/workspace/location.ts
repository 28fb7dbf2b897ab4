import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import { runGit } from "./git/git.ts";

/** Where a checkout and slipway's files for it are. */
export interface Location {
  root: string;
  gitDir: string;
  /** The git directory that linked worktrees share. */
  commonDir: string;
  /** Journals, logs and baselines. */
  store: string;
  /** Workspaces and installs: outside the checkout, and safe to lose. */
  cache: string;
}

export const digest = (...parts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);

export const cacheHome = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "slipway");

export async function locate(cwd: string): Promise<Location | undefined> {
  const ask = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const { status, stdout, stderr } = await runGit(ask, { cwd, env: { LC_ALL: "C" }, allow: [128] });
  if (stderr.includes("not a git repository")) return undefined;
  if (status) throw new BadInput(stderr.trim());
  const [root, gitDir, commonDir] = stdout.toString().split("\n") as [string, string, string];
  return { root, gitDir, commonDir, store: join(commonDir, "slipway"), cache: join(cacheHome(), digest(commonDir)) };
}

export async function mustLocate(cwd: string): Promise<Location> {
  const location = await locate(cwd);
  if (!location) throw new BadInput(`${cwd} is not in a git repository.`);
  return location;
}

/** The checkout that a workspace was made for, if this location is a workspace. */
export function originOf({ root }: Location): string | undefined {
  const file = join(root, "..", "origin");
  return root.startsWith(cacheHome()) && existsSync(file) ? readFileSync(file, "utf8") : undefined;
}
