import type { Tokens } from "./job.ts";

/** US dollars for a million tokens. */
const PRICES = {
  haiku: { input: 0.1, output: 0.5, cacheRead: 0.01 },
  sonnet: { input: 2, output: 10, cacheRead: 0.1 },
  opus: { input: 4, output: 20, cacheRead: 0.2 },
};

/** A model that isn't listed is priced as the dearest. `hourWrites` is the part of the cache writes kept for an hour. */
export function priceOf(model: string, tokens: Tokens, hourWrites = 0): number {
  const price = Object.entries(PRICES).find(([family]) => model.includes(family))?.[1] ?? PRICES.opus;
  const input = tokens.input + 1.25 * (tokens.cacheWrite - hourWrites) + 2 * hourWrites;
  return (input * price.input + tokens.output * price.output + tokens.cacheRead * price.cacheRead) / 1e6;
}
