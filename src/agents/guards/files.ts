import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isEnvFile } from "../../domain/paths.ts";
import { isInside, mayRead } from "../../workspace/access.ts";
import type { DriverParts, Job } from "../agent.ts";

const MOST_LINKS = 40;

/** Where a path really leads, even if its last parts, or a link's target, don't exist yet. */
function landing(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync(path);
  const folder = landing(dirname(path), links);
  const last = join(folder, basename(path));
  const isLink = existsSync(`${folder}/.`) && lstatSync(last, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink && links < MOST_LINKS ? landing(resolve(folder, readlinkSync(last)), links + 1) : last;
}

/** Why an absolute path is not this job's to change, if it is one of the project's. */
export const guardOwnership = ({ workspace: { dir }, guardWrite }: Job, path: string): string | undefined =>
  isInside(path, dir) ? guardWrite(relative(dir, path)) : undefined;

/** An agent's own file tools may run outside the sandbox, so its limits are applied to them here. */
export function guardFile(
  { site, settings }: DriverParts,
  job: Job,
  use: "read" | "write",
  given: string,
): string | undefined {
  const { dir, tmp } = job.workspace;
  const path = landing(resolve(dir, given.trim().replace(/^~(?=\/|$)/, homedir())));
  const access = site.shell.access("check", job.workspace);
  if (use === "read") {
    if (isEnvFile(path)) return "That file holds secrets. The project's code can load it; you needn't read it.";
    const isOpen = !settings().sandbox || mayRead(access, path);
    return isOpen ? undefined : "That path is private. Work from the files in your workspace.";
  }
  const isUnder = (folders: string[]): boolean => folders.some((folder) => isInside(path, folder));
  return isUnder(access.allowWrite) && !isUnder(access.denyWrite)
    ? guardOwnership(job, path)
    : `Write only inside your workspace, ${dir}, or put scratch files in ${tmp}.`;
}
