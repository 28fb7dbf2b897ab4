/** A figure and its 95% interval, which is absent where one task is all there is to go by. */
export interface Estimate {
  value: number;
  interval?: [low: number, high: number];
}

const Z = 1.96;
const T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

/** Student's t at 97.5%. Beyond the table, a series in 1/df that is right to 0.001. */
const studentT = (df: number): number => T[df - 1] ?? Z + 2.372 / df + 2.823 / df ** 2 + 2.556 / df ** 3;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number => sum(values) / values.length;

/** The mean of independent values, with its t interval cut to what is possible. */
export function meanOf(values: readonly number[], least = -Infinity, most = Infinity): Estimate {
  const [n, value] = [values.length, mean(values)];
  if (n < 2) return { value };
  const margin = studentT(n - 1) * Math.sqrt(sum(values.map((one) => (one - value) ** 2)) / (n - 1) / n);
  return { value, interval: [Math.max(least, value - margin), Math.min(most, value + margin)] };
}

/**
 * The mean of tasks' rates, with Wilson's interval for as many observations as there are tasks. That is the case in
 * which repeats of a task always agree, so it holds however alike they are.
 */
export function rateOf(rates: readonly number[]): Estimate {
  const [n, value] = [rates.length, mean(rates)];
  const centre = (value * n + Z ** 2 / 2) / (n + Z ** 2);
  const margin = (Z * Math.sqrt(n * value * (1 - value) + Z ** 2 / 4)) / (n + Z ** 2);
  return { value, interval: [Math.max(0, centre - margin), Math.min(1, centre + margin)] };
}

/**
 * The mean of tasks' differences in a rate. A few tasks often all differ alike by chance, which would give an interval
 * of no width, so it is worked out with one more task that each side wins.
 */
export function rateDifferenceOf(differences: readonly number[]): Estimate {
  return { value: mean(differences), interval: meanOf([...differences, -1, 1], -1, 1).interval };
}

/** Whether chance alone could well have given a difference this large. */
export const isNoise = ({ interval }: Estimate): boolean => !interval || (interval[0] <= 1e-9 && interval[1] >= -1e-9);
