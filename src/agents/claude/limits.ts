import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { type Job, ProviderLimit } from "../agent.ts";

const BUSY = ["rate_limit", "overloaded", "server_error"];
const LOGIN = "The provider refused the login. Log in again, or check the API key.";
const ACCOUNT: Record<string, string> = {
  authentication_failed: LOGIN,
  oauth_org_not_allowed: LOGIN,
  cloud_credential_error: LOGIN,
  verification_required: "The provider asks you to verify the account.",
  account_on_hold: "The provider has put the account on hold.",
  billing_error: "The account has no credit left.",
  model_not_found: "The provider doesn't offer the model. Choose another under `models` in the settings.",
};

/** Finds the provider's limits in typed events. Prose is never read: a good result may quote a limit's message. */
export function limitIn(message: SDKMessage, job: Job): ProviderLimit | undefined {
  if (message.type === "rate_limit_event") {
    const { status, resetsAt, isUsingOverage } = message.rate_limit_info;
    if (status === "rejected" && resetsAt && !isUsingOverage)
      return new ProviderLimit("usage", "The provider's usage limit is reached.", resetsAt * 1000);
  }
  const retrying = message.type === "system" && message.subtype === "api_retry";
  const error = retrying || message.type === "assistant" ? message.error : undefined;
  if (!error) return undefined;
  // Claude Code's first retry refreshes an expired token.
  if (ACCOUNT[error]) return retrying && message.attempt < 2 ? undefined : new ProviderLimit("account", ACCOUNT[error]);
  if (!retrying)
    return BUSY.includes(error)
      ? new ProviderLimit("busy", "The provider is overloaded, unreachable or limiting the rate.")
      : undefined;
  if (BUSY.includes(error)) job.report({ type: "throttled" });
  return undefined;
}
