import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { quote } from "shell-quote";
import { BadInput } from "../domain/errors.ts";
import { driverOf, programOf, type Settings } from "../domain/settings.ts";
import type { Command } from "../workspace/processes/shell.ts";

export const isInstalled = (program: string): boolean =>
  spawnSync("sh", ["-c", 'command -v -- "$0"', program]).status === 0;

/** The agent starts in a workspace, whose copy of its script may be missing, or changed by a job. */
export const anchored = (words: readonly string[], root: string): string[] =>
  words.map((word) =>
    /^[^-].*[./]/.test(word) && word.length < 256 && existsSync(resolve(root, word)) ? resolve(root, word) : word,
  );

/** The command line that the settings give as the agent. Throws `BadInput` if its program is missing. */
export function findProgram({ agent }: Settings, root: string): string {
  const [program = ""] = anchored(programOf(agent), root);
  if (isInstalled(program)) return quote(programOf(agent));
  throw new BadInput(
    `The agent's program \`${program}\` was not found. Install it, or correct \`agent.${driverOf(agent)}\`.`,
  );
}

/** How the shell starts that program. */
export const agentCommand = ({ agent }: Settings, root: string): Pick<Command, "script" | "party" | "program"> => ({
  script: quote(anchored(programOf(agent), root)),
  party: "agent",
  program: programOf(agent)[0],
});
