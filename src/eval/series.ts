import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../domain/settings.ts";
import { digest } from "../workspace/location.ts";
import { isCounted, readTrials, type Trial } from "./results.ts";
import type { Setup } from "./setups.ts";
import { filesIn, type Task } from "./tasks.ts";

export interface Planned {
  task: Task;
  setup: Setup;
  repeat: number;
  settings: Settings;
}

/** All the trials of one comparison. */
export interface Series {
  tasks: Task[];
  setups: [Setup, Setup];
  /** Where the results are kept. */
  folder: string;
  design: string;
  /** Those that have been run, in this command or an earlier one. */
  trials: Trial[];
  /** Those that have yet to be counted, in the order in which they will run. */
  planned: Planned[];
}

/** A budget may be raised on the way: it changes which trials are counted, not how one goes. */
function designOf(tasks: readonly Task[], setups: readonly Setup[]): string {
  const parts = tasks.map((task) => [
    [task.name, task.request, task.check, task.hidden],
    filesIn(task.project).map((path) => [path, digest(readFileSync(join(task.project, path), "base64"))]),
    setups.map((setup) => [setup.name, { ...setup.settingsFor(task), budget: undefined }]),
  ]);
  return digest(parts);
}

/**
 * Each round has every task under both set-ups, which take turns to go first. So a provider's slow hour or warm cache
 * falls on both alike, and a series that is cut short still holds pairs.
 */
export function planSeries(tasks: Task[], setups: [Setup, Setup], repeats: number, folder: string): Series {
  const design = designOf(tasks, setups);
  const trials = readTrials(folder, design);
  const counted = new Set(trials.filter(isCounted).map(({ task, setup, repeat }) => digest(task, setup, repeat)));
  const cells = tasks.map((task) => setups.map((setup) => ({ task, setup, settings: setup.settingsFor(task) })));
  const planned = Array.from({ length: repeats }, (_, round) =>
    cells.flatMap((pair, i) =>
      ((round + i) % 2 ? pair.toReversed() : pair).map((cell) => ({ ...cell, repeat: round + 1 })),
    ),
  )
    .flat()
    .filter(({ task, setup, repeat }) => !counted.has(digest(task.name, setup.name, repeat)));
  return { tasks, setups, folder, design, trials, planned };
}
