import { bullets, count, dollars, duration, paragraphs } from "../../domain/wording.ts";
import { type Comparison, countedOf, isFalseDone, type Measure } from "../../eval/comparison.ts";
import { isCounted, type Trial } from "../../eval/results.ts";
import type { Estimate } from "../../eval/statistics.ts";
import { table, titled } from "../output.ts";

type Unit = (value: number) => string;

const percent: Unit = (rate) => `${Math.round(rate * 100)}%`;
const points: Unit = (rate) => `${Math.round(rate * 100)} pt`;
const signed =
  (unit: Unit): Unit =>
  (value) =>
    `${value < 0 ? "-" : "+"}${unit(Math.abs(value))}`;

const ROWS: Record<keyof Comparison["measures"], [title: string, each: Unit, difference: Unit]> = {
  pass: ["Pass rate", percent, points],
  false_done: ['False "done"', percent, points],
  seconds: ["Time a trial", duration, duration],
  usd: ["Cost a trial", dollars, dollars],
};

const show = (estimate: Estimate | null, unit: Unit): string =>
  estimate
    ? unit(estimate.value) + (estimate.interval ? ` (${estimate.interval.map(unit).join(" to ")})` : "")
    : "unknown";

const reading = ({ difference }: Measure): string =>
  !difference ? "" : difference.noise ? "may be noise" : difference.value > 0 ? "higher" : "lower";

export function describeTrial(trial: Trial): string {
  const { outcome, done, seconds, usd, detail } = trial;
  const verdict = !isCounted(trial)
    ? `not counted (${outcome})`
    : isFalseDone(trial)
      ? 'fail, a false "done"'
      : `${outcome}${done ? "" : ', with no "done"'}`;
  const cost = usd === null ? "cost unknown" : dollars(usd);
  return `${verdict}, ${duration(seconds)}, ${cost}. ${outcome === "pass" ? "" : detail}`.trim();
}

function byTask(trials: readonly Trial[], setups: readonly string[]): string {
  const cell = (task: string, setup: string): string => {
    const counted = countedOf(trials, task, setup);
    const falselyDone = counted.filter(isFalseDone).length;
    const passed = counted.filter(({ outcome }) => outcome === "pass").length;
    return `${passed} of ${counted.length}${falselyDone ? `, ${falselyDone} false "done"` : ""}`;
  };
  const tasks = [...new Set(trials.map(({ task }) => task))];
  return table([["Passed", ...setups], ...tasks.map((task) => [task, ...setups.map((setup) => cell(task, setup))])]);
}

function measuresTable({ measures, tasks }: Comparison, setups: readonly string[]): string {
  if (!tasks.length) return "No task has a counted trial under both set-ups, so there is nothing to compare.";
  const rows = Object.entries(ROWS).map(([name, [title, each, difference]]) => {
    const measure = measures[name as keyof typeof ROWS];
    return [
      title,
      ...measure.setups.map((one) => show(one, each)),
      show(measure.difference, signed(difference)),
      reading(measure),
    ];
  });
  const hasNoise = Object.values(measures).some(({ difference }) => difference?.noise);
  return paragraphs(
    table([["", ...setups, "Difference", ""], ...rows]),
    `In brackets: 95% intervals over ${count(tasks.length, "task")}, with the repeats of a task taken as one observation.${
      hasNoise
        ? '\n"May be noise": chance alone could give that difference. More tasks tell more than more repeats.'
        : ""
    }`,
  );
}

export function describeComparison(
  comparison: Comparison,
  trials: readonly Trial[],
  setups: readonly string[],
): string {
  const { reported, unknown } = comparison.spent;
  const uncounted = trials
    .filter((trial) => !isCounted(trial))
    .map(({ task, setup, outcome, detail }) => `${task}, ${setup}, ${outcome}: ${detail.split("\n")[0]}`);
  return paragraphs(
    measuresTable(comparison, setups),
    trials.some(isCounted) && byTask(trials, setups),
    titled("Not counted", bullets(uncounted)),
    unknown
      ? `Spent: unknown. The cost of ${count(unknown, "trial")} was not reported in full.${reported ? ` The reports come to ${dollars(reported)}.` : ""}`
      : `Spent: ${dollars(reported)}.`,
  );
}
