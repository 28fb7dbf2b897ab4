import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { type Job, LIMITS, ProviderLimit } from "../agent.ts";

const BUSY = ["rate_limit", "overloaded", "server_error"];
const ACCOUNT: Record<string, string> = {
  authentication_failed: LIMITS.login,
  oauth_org_not_allowed: LIMITS.login,
  cloud_credential_error: LIMITS.login,
  verification_required: "The provider asks you to verify the account.",
  account_on_hold: "The provider has put the account on hold.",
  billing_error: LIMITS.credit,
  model_not_found: LIMITS.model,
};

/** Finds the provider's limits in typed events. Prose is never read: a good result may quote a limit's message. */
export function limitIn(message: SDKMessage, job: Job): ProviderLimit | undefined {
  if (message.type === "rate_limit_event") {
    const { status, resetsAt, isUsingOverage } = message.rate_limit_info;
    if (status === "rejected" && resetsAt && !isUsingOverage)
      return new ProviderLimit("usage", LIMITS.usage, resetsAt * 1000);
  }
  const retrying = message.type === "system" && message.subtype === "api_retry";
  const error = retrying || message.type === "assistant" ? message.error : undefined;
  if (!error) return undefined;
  // Claude Code's first retry refreshes an expired token.
  if (ACCOUNT[error]) return retrying && message.attempt < 2 ? undefined : new ProviderLimit("account", ACCOUNT[error]);
  if (!retrying) return BUSY.includes(error) ? new ProviderLimit("busy", LIMITS.busy) : undefined;
  if (BUSY.includes(error)) job.report({ type: "throttled" });
  return undefined;
}
