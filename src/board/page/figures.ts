import type { Tokens } from "../../domain/job.ts";
import { dollars } from "../../domain/wording.ts";
import type { Spend } from "../../journal/spend.ts";

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const whole = (n: number): string => n.toLocaleString("en");

export const date = (at: number): string =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** Work that cost less than half a cent was not free. */
export const price = (usd: number): string => (usd > 0 && usd < 0.005 ? `<${dollars(0.01)}` : dollars(usd));

export const tokenCount = ({ input, output, cacheRead, cacheWrite }: Tokens): number =>
  input + output + cacheRead + cacheWrite;

export const compact = (n: number): string => n.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

/** Dollars, or else tokens. Undefined where the agent reported neither. */
export function cost({ usd, tokens }: Spend): string | undefined {
  if (usd !== null) return price(usd);
  return tokenCount(tokens) ? `${compact(tokenCount(tokens))} tokens` : undefined;
}
