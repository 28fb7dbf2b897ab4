import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { NO_TOKENS, type Tokens } from "../../domain/job.ts";
import { priceOf } from "../../domain/prices.ts";
import type { Job } from "../agent.ts";

const COUNTERS = {
  input: "input_tokens",
  output: "output_tokens",
  cacheRead: "cache_read_input_tokens",
  cacheWrite: "cache_creation_input_tokens",
} as const;

type Usage = Partial<Record<(typeof COUNTERS)[keyof Tokens], number | null>>;

/**
 * Reports spend as each response streams, so that a budget holds in the middle of a job. Claude Code gives its own
 * figure only when a turn ends; that one is cumulative, and corrects ours.
 */
export function meterFor(job: Job): (message: SDKMessage) => void {
  let reported = 0;
  let response = { model: job.model, counted: { ...NO_TOKENS } };
  const spend = (usd: number, tokens: Tokens): void => {
    reported += usd;
    job.report({ type: "spend", usd, tokens });
  };
  /** A response's counts are running totals, and a gateway may give even its input only at the end. */
  const count = (usage: Usage, hourWrites?: number): void => {
    const tokens = { ...NO_TOKENS };
    for (const kind of Object.keys(COUNTERS) as (keyof Tokens)[]) {
      tokens[kind] = Math.max(0, (usage[COUNTERS[kind]] ?? 0) - response.counted[kind]);
      response.counted[kind] += tokens[kind];
    }
    spend(priceOf(response.model, tokens, hourWrites), tokens);
  };
  return (message) => {
    if (message.type === "result" && message.total_cost_usd && Math.abs(message.total_cost_usd - reported) > 1e-6)
      spend(message.total_cost_usd - reported, NO_TOKENS);
    if (message.type !== "stream_event") return;
    const { event } = message;
    if (event.type === "message_start") {
      const { model, usage } = event.message;
      response = { model, counted: { ...NO_TOKENS } };
      count(usage, usage.cache_creation?.ephemeral_1h_input_tokens);
    } else if (event.type === "message_delta") count(event.usage);
  };
}
