import type { Ruling } from "./plan.ts";

export const describeRuling = ({ question, choice, cost }: Ruling): string =>
  `${question} → ${choice} (if wrong: ${cost})`;
