import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HookCallback, HookJSONOutput, Options } from "@anthropic-ai/claude-agent-sdk/core";
import { quote } from "shell-quote";
import { messageOf } from "../../domain/errors.ts";
import { type DriverParts, FOREVER_MS, type Job } from "../agent.ts";
import { guardFile } from "../guards/files.ts";
import { guardJobCommand, reportUse, runCommand } from "../tool-use.ts";

const SUBMIT = "mcp__slipway__submit";
const TOO_LONG = "The command is too long to start. Put its text in files, a part at a time.";

type Input = Record<string, unknown>;

const decide = (refusal: string | undefined, updatedInput?: Input): HookJSONOutput => ({
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: refusal ? "deny" : "allow",
    permissionDecisionReason: refusal,
    updatedInput,
  },
});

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
    if (["Read", "Write", "Edit"].includes(tool)) {
      reportUse(job, tool, String(input.file_path));
      return decide(guardFile(parts, job, tool === "Read" ? "read" : "write", String(input.file_path)));
    }
    if (tool !== "Bash") {
      if (tool !== SUBMIT) reportUse(job, "Use", tool.replace(/^mcp__/, ""));
      return decide(undefined);
    }

    const command = String(input.command);
    reportUse(job, "Run", command);
    const refusal = guardJobCommand(job, command);
    if (refusal) return decide(refusal);
    const file = join(workspace.home, `${randomUUID()}.shown`);
    try {
      writeFileSync(file, await runCommand(parts, job, command, Number(input.timeout) / 1000, over));
    } catch (error) {
      // Of a hook that throws, the model is told no cause.
      const isLong = (error as NodeJS.ErrnoException).code === "E2BIG";
      return decide(isLong ? TOO_LONG : `The command could not be run: ${messageOf(error)}`);
    }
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
