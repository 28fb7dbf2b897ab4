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

/** What counts against a budget. Tokens that came with no dollars are priced as the dearest model's. */
export const charged = ({ usd = 0, unpriced }: { usd?: number; unpriced?: Tokens }): number =>
  usd + (unpriced ? priceOf("", unpriced) : 0);

export const tokenCount = ({ input, output, cacheRead, cacheWrite }: Tokens): number =>
  input + output + cacheRead + cacheWrite;

export const addTokens = (to: Tokens, more: Tokens, times = 1): Tokens => ({
  input: to.input + times * more.input,
  output: to.output + times * more.output,
  cacheRead: to.cacheRead + times * more.cacheRead,
  cacheWrite: to.cacheWrite + times * more.cacheWrite,
});
