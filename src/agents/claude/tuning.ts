import { join } from "node:path";
import type { Settings } from "../../domain/settings.ts";
import { FOREVER_MS, type Job } from "../agent.ts";

/** The variables that fit Claude Code to a job. They override the user's, which are meant for their own conversations. */
export function tuningFor({ effort, workspace }: Job, { timeout }: Settings): NodeJS.ProcessEnv {
  const commandLimit = `${Math.min(Math.ceil(timeout) * 1000, FOREVER_MS)}`;
  return {
    CLAUDE_CODE_EFFORT_LEVEL: effort,
    // The billing line differs between prompts, and would keep siblings from sharing a cache entry.
    CLAUDE_CODE_ATTRIBUTION_HEADER: "0",
    // A `submit` that waits long must be neither moved to the background nor given up on.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT: `${FOREVER_MS}`,
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
    CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
    // Bare mode has no Write tool, and a coordinator has none at all.
    CLAUDE_CODE_SIMPLE: undefined,
    CLAUDE_CODE_COORDINATOR_MODE: undefined,
    // A lower limit would swap a command's output for a file that the agent may not read.
    BASH_MAX_OUTPUT_LENGTH: undefined,
    // It would wait out a limit by itself, until `job_timeout` took that for the job's fault.
    CLAUDE_CODE_RETRY_WATCHDOG: undefined,
    // What it leaves behind goes with the workspace.
    CLAUDE_CODE_TMPDIR: join(workspace.home, "claude"),
    ENABLE_TOOL_SEARCH: "false",
    DISABLE_AUTOUPDATER: "1",
    // The Bash tool's description quotes these.
    BASH_DEFAULT_TIMEOUT_MS: commandLimit,
    BASH_MAX_TIMEOUT_MS: commandLimit,
  };
}
