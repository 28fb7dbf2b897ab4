import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { NO_TOKENS, type Tokens } from "../../domain/job.ts";
import { priceOf } from "../../domain/prices.ts";
import type { Job } from "../agent.ts";

/**
 * Reports spend as each response streams, so that a budget holds in the middle of a job. Claude Code gives its own
 * figure only when a turn ends; that one is cumulative, and corrects ours.
 */
export function meterFor(job: Job): (message: SDKMessage) => void {
  let reported = 0;
  let model = job.model;
  const spend = (usd: number, tokens: Tokens): void => {
    reported += usd;
    job.report({ type: "spend", usd, tokens });
  };
  return (message) => {
    if (message.type === "result" && message.total_cost_usd && Math.abs(message.total_cost_usd - reported) > 1e-6)
      spend(message.total_cost_usd - reported, NO_TOKENS);
    if (message.type !== "stream_event") return;
    const { event } = message;
    if (event.type === "message_start") {
      const { usage } = event.message;
      model = event.message.model;
      const tokens = {
        input: usage.input_tokens,
        output: 0,
        cacheRead: usage.cache_read_input_tokens ?? 0,
        cacheWrite: usage.cache_creation_input_tokens ?? 0,
      };
      spend(priceOf(model, tokens, usage.cache_creation?.ephemeral_1h_input_tokens), tokens);
    } else if (event.type === "message_delta") {
      const tokens = { ...NO_TOKENS, output: event.usage.output_tokens };
      spend(priceOf(model, tokens), tokens);
    }
  };
}
