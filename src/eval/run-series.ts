import { realpathSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import type { Settings } from "../domain/settings.ts";
import { takeLock } from "../journal/lock.ts";
import { vet } from "./grading.ts";
import { isCounted, readTrials, resultsHome, type Trial, writeTrials } from "./results.ts";
import type { Planned, Series } from "./series.ts";
import type { Setup } from "./setups.ts";
import { placesOf } from "./tasks.ts";
import { runTrial } from "./trial.ts";

/** So many trials of one set-up in a row that can't be counted end the series: more would only cost more. */
const MOST_UNCOUNTED = 3;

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
    const trial = await runTrial({ ...next, settings: { ...next.settings, unseen } }, kept, signal);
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
