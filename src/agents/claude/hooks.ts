import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HookCallback, HookJSONOutput, Options } from "@anthropic-ai/claude-agent-sdk/core";
import { quote } from "shell-quote";
import { tooLarge } from "../../domain/limits.ts";
import { clip, duration } from "../../domain/wording.ts";
import type { DriverParts, Job } from "../agent.ts";
import { guardCommand } from "../guards/index.ts";
import { guardFile, guardOwnership } from "./file-guard.ts";
import { FOREVER_MS } from "./tuning.ts";

/** Below the size at which Claude Code swaps output for the path of a file, which the agent may not read. */
const MOST_OUTPUT = 24_000;

type Input = Record<string, unknown>;

const decide = (refusal: string | undefined, updatedInput?: Input): HookJSONOutput => ({
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: refusal ? "deny" : "allow",
    permissionDecisionReason: refusal,
    updatedInput,
  },
});

/** Runs a Bash call as any check is run, and gives what the agent should see of it. */
async function runCommand(
  { site, settings }: DriverParts,
  job: Job,
  input: Input,
  signal: AbortSignal,
): Promise<string> {
  const timeout = Math.min(Number(input.timeout) / 1000 || Infinity, settings().timeout);
  const { workspace, env } = job;
  const script = String(input.command);
  const { exit, output, cut } = await site.shell.run({ script, workspace, party: "check", env, timeout, signal });
  const ending = cut
    ? `The command was ended: ${cut === "timeout" ? `it timed out after ${duration(timeout)}` : tooLarge("log")}.`
    : exit && `Exit code ${exit}`;
  return [clip(output.trimEnd(), MOST_OUTPUT), ending].filter(Boolean).join("\n");
}

/**
 * Guards each tool call, and hides secrets in what comes back. slipway runs each command itself, and leaves Claude
 * Code only to print the output: so a command never has Claude Code's variables, nor outlives its call.
 */
export function hooksFor(parts: DriverParts, job: Job, over: AbortSignal): Options["hooks"] {
  const { workspace } = job;
  const before: HookCallback = async (event) => {
    if (event.hook_event_name !== "PreToolUse") return {};
    if (over.aborted) return decide("The job is over.");
    const { tool_name: tool } = event;
    const input = event.tool_input as Input;
    if (["Read", "Write", "Edit"].includes(tool))
      return decide(guardFile(parts, job, tool === "Read" ? "read" : "write", String(input.file_path)));
    if (tool !== "Bash") return decide(undefined);

    const guardWrite = (path: string): string | undefined => guardOwnership(job, path);
    const refusal = guardCommand(String(input.command), { cwd: workspace.dir, guardWrite });
    if (refusal) return decide(refusal);
    const file = join(workspace.home, `${randomUUID()}.shown`);
    writeFileSync(file, await runCommand(parts, job, input, over));
    return decide(undefined, { command: `${quote(["cat", file])}; ${quote(["rm", "-f", file])}` });
  };
  const after: HookCallback = async (event) => {
    if (event.hook_event_name !== "PostToolUse") return {};
    const clean = parts.site.secrets.redact(event.tool_response);
    const changed = JSON.stringify(clean) !== JSON.stringify(event.tool_response);
    return changed ? { hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput: clean } } : {};
  };
  return {
    // Without `block`, a hook that fails would let Claude Code run the command, outside the sandbox.
    PreToolUse: [{ hooks: [before], onFailure: "block", timeout: FOREVER_MS / 1000 }],
    PostToolUse: [{ hooks: [after] }],
  };
}
