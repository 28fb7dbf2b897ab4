import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { isEnvFile } from "../../domain/paths.ts";
import { isInside, mayRead } from "../../workspace/sandbox/access.ts";
import { real } from "../../workspace/sandbox/links.ts";
import type { DriverParts, Job } from "../agent.ts";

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
  const path = real(resolve(dir, given.trim().replace(/^~(?=\/|$)/, homedir())));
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
