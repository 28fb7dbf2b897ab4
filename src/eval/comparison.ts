import { isCounted, type Trial } from "./results.ts";
import { type Estimate, isNoise, mean, meanOf, rateDifferenceOf, rateOf, sum } from "./statistics.ts";

export interface Measure {
  /** For each set-up; null where it is unknown. */
  setups: (Estimate | null)[];
  /** The first set-up less the second, task by task. */
  difference: (Estimate & { noise: boolean }) | null;
}

export interface Comparison {
  /** The tasks with a counted trial under both set-ups. The measures rest on these alone. */
  tasks: string[];
  measures: Record<"pass" | "false_done" | "seconds" | "usd", Measure>;
  /** Over all trials, counted or not: the dollars that were reported, and how many trials' cost is unknown. */
  spent: { reported: number; unknown: number };
}

export const isFalseDone = ({ done, outcome }: Trial): boolean => done && outcome === "fail";

export const countedOf = (trials: readonly Trial[], task: string, setup: string): Trial[] =>
  trials.filter((trial) => isCounted(trial) && trial.task === task && trial.setup === setup);

const RATE = { each: rateOf, difference: rateDifferenceOf };
const AMOUNT = {
  each: (means: number[]) => meanOf(means, 0),
  difference: (differences: number[]) => meanOf(differences),
};

/** Repeats of a task are not independent, so each task gives one figure, the mean of its trials, and weighs the same. */
export function compare(trials: readonly Trial[], setups: readonly string[]): Comparison {
  const tasks = [...new Set(trials.map(({ task }) => task))].filter((task) =>
    setups.every((setup) => countedOf(trials, task, setup).length),
  );
  const measure = (kind: typeof AMOUNT, read: (trial: Trial) => number): Measure => {
    const [first, second] = setups
      .map((setup) => tasks.map((task) => mean(countedOf(trials, task, setup).map(read))))
      .map((means) => (means.length && !means.some(Number.isNaN) ? means : null));
    const difference = first && second && kind.difference(first.map((value, i) => value - (second[i] as number)));
    return {
      setups: [first, second].map((means) => (means ? kind.each(means) : null)),
      difference: difference ? { ...difference, noise: isNoise(difference) } : null,
    };
  };
  return {
    tasks,
    measures: {
      pass: measure(RATE, ({ outcome }) => Number(outcome === "pass")),
      false_done: measure(RATE, (trial) => Number(isFalseDone(trial))),
      seconds: measure(AMOUNT, ({ seconds }) => seconds),
      usd: measure(AMOUNT, ({ usd }) => usd ?? Number.NaN),
    },
    spent: {
      reported: sum(trials.map(({ reported }) => reported)),
      unknown: trials.filter(({ usd }) => usd === null).length,
    },
  };
}
