import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import type { Settings } from "../domain/settings.ts";
import { takeLock } from "../journal/lock.ts";
import { digest } from "../workspace/location.ts";
import { vet } from "./grading.ts";
import { readTrials, resultsHome, writeTrials } from "./results.ts";
import type { Setup } from "./setups.ts";
import { filesIn, placesOf, type Task } from "./tasks.ts";
import { isCounted, runTrial, type Trial } from "./trial.ts";

/** So many trials of one set-up in a row that can't be counted end the series: more would only cost more. */
const MOST_UNCOUNTED = 3;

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

export interface Watcher {
  starting(trial: Planned, index: number): void;
  ended(trial: Trial): void;
}

/** Throws unless every task with a trial to come is fit for one. */
async function vetTasks({ setups, planned }: Series, unseen: string[], signal: AbortSignal): Promise<void> {
  for (const task of new Set(planned.map((one) => one.task))) {
    const under = (setup: Setup): Settings => ({ ...setup.settingsFor(task), unseen });
    await vet(task, [under(setups[0]), under(setups[1])], signal);
  }
}

async function runPlanned(
  series: Series,
  unseen: string[],
  signal: AbortSignal,
  watcher: Watcher,
): Promise<Trial | undefined> {
  const { folder, design, trials, planned } = series;
  const uncounted = new Map<Setup, number>();
  for (const [index, next] of planned.entries()) {
    if (signal.aborted) return undefined;
    watcher.starting(next, index);
    const kept = join(folder, `${trials.length + 1}-${next.task.name}`);
    const trial = await runTrial(next, { ...next.settings, unseen }, kept, signal);
    trials.push(trial);
    writeTrials(folder, design, trials);
    watcher.ended(trial);
    uncounted.set(next.setup, isCounted(trial) ? 0 : (uncounted.get(next.setup) ?? 0) + 1);
    if (uncounted.get(next.setup) === MOST_UNCOUNTED) return trial;
  }
}

/** Runs the planned trials one at a time, and saves each as it ends. Gives the trial that cut the series short, if one did. */
export async function runSeries(series: Series, signal: AbortSignal, watcher: Watcher): Promise<Trial | undefined> {
  const { tasks, folder, design, trials } = series;
  const places = await placesOf(tasks);
  await vetTasks(series, places, signal);
  if (!readTrials(folder, design).length) writeTrials(folder, design, []);
  const lock = takeLock(folder, 0);
  try {
    if (!lock || readTrials(folder, design).length !== trials.length)
      throw new BadInput(`Another \`slipway eval\` is using ${folder}.`);
    // Results hold solutions, and the hidden tests' logs.
    return await runPlanned(series, [...places, realpathSync(folder), resultsHome()], signal, watcher);
  } finally {
    lock?.release();
  }
}
