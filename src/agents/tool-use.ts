import { tooLarge } from "../domain/limits.ts";
import { clip, duration } from "../domain/wording.ts";
import type { DriverParts, Job } from "./agent.ts";
import { guardOwnership } from "./guards/files.ts";
import { guardCommand } from "./guards/index.ts";

/** Below the size at which agents swap output for the path of a file, which they may not read. */
const MOST_OUTPUT = 24_000;

/** Says in one line what the agent has begun to do, with paths from the workspace's root. */
export function reportUse(job: Job, verb: string, object: string): void {
  const [line] = object.trim().replaceAll(`${job.workspace.dir}/`, "").split("\n");
  job.report({ type: "doing", text: `${verb} ${line}` });
}

export const guardJobCommand = (job: Job, command: string): string | undefined =>
  guardCommand(command, { cwd: job.workspace.dir, guardWrite: (path) => guardOwnership(job, path) });

/** Runs an agent's command as any check is run, and gives what the agent should see of it. */
export async function runCommand(
  { site, settings }: DriverParts,
  { workspace, env }: Job,
  script: string,
  seconds: number,
  signal: AbortSignal,
): Promise<string> {
  const timeout = Math.min(seconds || Infinity, settings().timeout);
  const { exit, output, cut } = await site.shell.run({ script, workspace, party: "check", env, timeout, signal });
  const ending = cut
    ? `The command was ended: ${cut === "timeout" ? `it timed out after ${duration(timeout)}` : tooLarge("log")}.`
    : exit && `Exit code ${exit}`;
  return [clip(output.trimEnd(), MOST_OUTPUT), ending].filter(Boolean).join("\n");
}
