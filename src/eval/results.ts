import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";

/** One task, under one set-up, for the nth time. */
export interface Trial {
  task: string;
  setup: string;
  repeat: number;
  /** What the hidden tests said. The last three say nothing of the agent, and are not counted. */
  outcome: "pass" | "fail" | "paused" | "interrupted" | "fault";
  /** Whether the set-up said that it was done: slipway by `verified`, a plain agent by `ok`. */
  done: boolean;
  detail: string;
  flow?: string;
  seconds: number;
  /** Null unless every job reported its cost. */
  usd: number | null;
  /** What was reported, which is the least that it cost. */
  reported: number;
  /** The folder of its journal, its change and the hidden tests' log. */
  kept: string;
}

export const isCounted = ({ outcome }: Trial): boolean => outcome === "pass" || outcome === "fail";

/** Results were paid for, so they are not kept in a cache. */
export const resultsHome = (): string =>
  join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "slipway", "eval");

export const newResultsFolder = (): string => join(resultsHome(), new Date().toISOString().replace(/[-:.]/g, ""));

const fileIn = (folder: string): string => join(folder, "trials.json");

/** The trials that a folder holds. `design` stands for the tasks and settings, so that unlike trials are never mixed. */
export function readTrials(folder: string, design: string): Trial[] {
  const file = fileIn(folder);
  if (!existsSync(file)) {
    if (existsSync(folder) && (!existsSync(`${folder}/.`) || readdirSync(folder).length))
      throw new BadInput(`${folder} holds something other than results. Give --results a new or empty folder.`);
    return [];
  }
  let kept: { design: string; trials: Trial[] };
  try {
    kept = JSON.parse(readFileSync(file, "utf8"));
  } catch {
    throw new BadInput(`${file} is damaged. Give --results another folder.`);
  }
  if (kept?.design !== design)
    throw new BadInput(
      `${folder} holds the results of other tasks or settings. Repeat the command that made them, or give --results another folder.`,
    );
  return kept.trials;
}

export function writeTrials(folder: string, design: string, trials: readonly Trial[]): void {
  mkdirSync(folder, { recursive: true });
  const draft = join(folder, "draft");
  writeFileSync(draft, `${JSON.stringify({ design, trials }, null, 2)}\n`);
  renameSync(draft, fileIn(folder));
}
