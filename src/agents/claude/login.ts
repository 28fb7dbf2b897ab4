import { tmpdir } from "node:os";
import {
  type Options,
  query,
  resolveSettings,
  type SDKUserMessage,
  type Settings,
} from "@anthropic-ai/claude-agent-sdk/core";
import { deferred } from "../../domain/deferred.ts";
import { BadInput, messageOf } from "../../domain/errors.ts";
import { userEnvironment } from "../../workspace/processes/shell.ts";
import type { Login } from "../agent.ts";

const PROVIDER_SETTINGS = [
  "env",
  "apiKeyHelper",
  "awsAuthRefresh",
  "awsCredentialExport",
  "gcpAuthRefresh",
  "forceLoginMethod",
  "forceLoginOrgUUID",
  "modelOverrides",
] as const;

/**
 * How the user's own Claude Code reaches its provider, and nothing else of theirs. A project's settings are never
 * read: they could run hooks outside the sandbox, or change who is billed.
 */
export async function providerOptions(): Promise<Options & { env: NodeJS.ProcessEnv }> {
  const { effective } = await resolveSettings({ cwd: tmpdir(), settingSources: ["user"] });
  const { env, ...settings }: Settings = Object.fromEntries(PROVIDER_SETTINGS.map((name) => [name, effective[name]]));
  return {
    settingSources: [],
    strictMcpConfig: true,
    persistSession: false,
    settings: { ...settings, crossSessionInbound: "refuse" },
    // As arguments, every process could read them.
    settingsDelivery: "initialize",
    env: { ...userEnvironment(), ...env },
  };
}

export async function claudeLogin(): Promise<Login> {
  const over = deferred();
  // biome-ignore lint/correctness/useYield: asking for the account must send no prompt
  async function* silence(): AsyncGenerator<SDKUserMessage> {
    await over.promise;
  }
  const session = query({ prompt: silence(), options: { ...(await providerOptions()), cwd: tmpdir(), tools: [] } });
  try {
    const {
      apiProvider = "firstParty",
      apiKeySource,
      tokenSource = "none",
      subscriptionType,
    } = await session.accountInfo().catch((error) => {
      throw new BadInput(
        `Claude Code can't start: ${messageOf(error)}. Install slipway again, with its optional dependencies.`,
      );
    });
    if (apiProvider !== "firstParty") return { description: `Claude Code, through ${apiProvider}` };
    if (apiKeySource && apiKeySource !== "none")
      return { description: `Claude Code, with the API key from ${apiKeySource}` };
    if (subscriptionType || /OAUTH|claude\.ai/.test(tokenSource))
      return { description: "Claude Code, on your subscription", subscription: true };
    if (tokenSource !== "none") return { description: `Claude Code, with the token from ${tokenSource}` };
    throw new BadInput(
      "Claude Code has no login. Set ANTHROPIC_API_KEY, or run `claude` and log in. `slipway demo` needs neither.",
    );
  } finally {
    over.resolve();
    session.close();
  }
}
