import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { HookCallback, Options } from "@anthropic-ai/claude-agent-sdk/core";
import { quote } from "shell-quote";
import { isEnvFile } from "../../domain/paths.ts";
import { isInside, mayRead } from "../../workspace/access.ts";
import type { DriverParts, Job } from "../agent.ts";
import { guardCommand } from "../guards/index.ts";

/** Where a path really leads, even if its last parts, or a link's target, don't exist yet. */
function landing(path: string, depth = 0): string {
  if (existsSync(path)) return realpathSync(path);
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() && depth < 40)
    return landing(resolve(landing(dirname(path)), readlinkSync(path)), depth + 1);
  return join(landing(dirname(path)), basename(path));
}

/** Claude Code's file tools run outside the sandbox, so its limits are applied to them here. */
function guardFile({ site, settings }: DriverParts, job: Job, writing: boolean, given: string): string | undefined {
  const { dir } = job.workspace;
  const path = landing(resolve(dir, given.trim().replace(/^~(?=\/|$)/, homedir())));
  const access = site.shell.access("check", job.workspace);
  if (isEnvFile(path) && !writing)
    return "That file holds secrets. The project's code can load it; you needn't read it.";
  if (!writing)
    return settings().sandbox && !mayRead(access, path)
      ? "That path is private. Work from the files in your workspace."
      : undefined;
  if (
    !access.allowWrite.some((folder) => isInside(path, folder)) ||
    access.denyWrite.some((denied) => isInside(path, denied))
  ) {
    return `Write only inside your workspace, ${dir}, or put scratch files in ${job.workspace.tmp}.`;
  }
  return isInside(path, dir) ? job.guardWrite(relative(dir, path)) : undefined;
}

/** Guards each tool call, puts each command in the sandbox, and hides secrets in what comes back. */
export function hooksFor(
  parts: DriverParts,
  job: Job,
  variables: readonly string[],
  isOver: () => boolean,
): Options["hooks"] {
  const { workspace } = job;
  const before: HookCallback = async (event) => {
    if (event.hook_event_name !== "PreToolUse") return {};
    const input = event.tool_input as Record<string, unknown>;
    const decide = (
      refusal: string | undefined,
      updatedInput?: Record<string, unknown>,
    ): Awaited<ReturnType<HookCallback>> => ({
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: refusal ? "deny" : "allow",
        permissionDecisionReason: refusal,
        updatedInput,
      },
    });
    if (isOver()) return decide("The job is over.");
    if (["Read", "Write", "Edit"].includes(event.tool_name))
      return decide(guardFile(parts, job, event.tool_name !== "Read", String(input.file_path)));
    if (event.tool_name !== "Bash") return decide(undefined);

    const script = String(input.command);
    const guardWrite = (path: string): string | undefined =>
      isInside(path, workspace.dir) ? job.guardWrite(relative(workspace.dir, path)) : undefined;
    const refusal = guardCommand(script, { cwd: workspace.dir, guardWrite });
    if (refusal) return decide(refusal);
    const wrapped = await parts.site.shell.wrap({ script, workspace, party: "check", env: job.env }, variables);
    // The output of a command that fails doesn't pass the hook that hides secrets, so the status is printed instead.
    return decide(undefined, {
      ...input,
      command: `${quote(["bash", "--norc", "-c", wrapped])} || echo "Exit code $?"`,
    });
  };
  const after: HookCallback = async (event) => {
    if (event.hook_event_name !== "PostToolUse") return {};
    const clean = parts.site.secrets.redact(event.tool_response);
    const changed = JSON.stringify(clean) !== JSON.stringify(event.tool_response);
    return changed ? { hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput: clean } } : {};
  };
  // Without `block`, a hook that fails would let the command run outside the sandbox.
  return {
    PreToolUse: [{ hooks: [before], onFailure: "block" }],
    PostToolUse: [{ matcher: "Bash|Read", hooks: [after] }],
  };
}
