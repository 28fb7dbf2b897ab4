import { randomBytes } from "node:crypto";
import { parseEnv } from "node:util";
import { Failure } from "../domain/errors.ts";
import type { Settings } from "../domain/settings.ts";
import { clip } from "../domain/wording.ts";
import type { Shell } from "./processes/shell.ts";
import type { Workspace } from "./workspace.ts";

export interface Database {
  /** `SLIPWAY_DATABASE`, and each `NAME=value` line that the `create` command printed. */
  env: Record<string, string>;
  drop(): Promise<void>;
}

/** A throwaway database for one check or job, where the settings say how to make one. */
export async function openDatabase(
  shell: Shell,
  workspace: Workspace,
  commands: Settings["database"],
): Promise<Database> {
  if (!commands) return { env: {}, drop: async () => {} };
  const name = { SLIPWAY_DATABASE: `slipway_${randomBytes(6).toString("hex")}` };
  // Not the run's signal: a run that is stopped must still drop what it made.
  const common = { workspace, party: "check", signal: new AbortController().signal, timeout: 120 } as const;
  const { exit, output, raw } = await shell.run({ ...common, script: commands.create, env: name });
  if (exit) {
    throw new Failure(
      `The database can't be made: \`${commands.create}\` exited ${exit}. In the sandbox its port needs --allow-port.\n${clip(output, 2000)}`,
    );
  }
  const env = { ...name, ...parseEnv((raw.match(/^[A-Z_][A-Z0-9_]*=.*$/gm) ?? []).join("\n")) };
  return { env, drop: async () => void (await shell.run({ ...common, script: commands.drop, env })) };
}
