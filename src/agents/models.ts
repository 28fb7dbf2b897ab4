import { isDeepStrictEqual } from "node:util";
import type { Effort, Role, Tier } from "../domain/job.ts";
import { type AgentSetting, agentOf, driverOf, type Settings } from "../domain/settings.ts";

/** Leaves the choice of model to the agent's own settings. */
export const OWN_MODEL = "default";

type Models = Record<Tier, string>;

/** Each names a line of models, of which the agent takes the newest. */
const VENDORS: Record<string, Models> & { claude: Models } = {
  claude: { small: "haiku", middle: "sonnet", top: "opus" },
  codex: { small: "luna", middle: "sol", top: "astra" },
  gemini: { small: "flash-lite", middle: "flash", top: "pro" },
};
const EFFORT: Record<Tier, Effort> = { small: "high", middle: "medium", top: "high" };

function modelsOf(agent: AgentSetting): Models | undefined {
  const own = typeof agent === "string" ? VENDORS[agent] : undefined;
  return own ?? (driverOf(agent) === "acp" ? undefined : VENDORS.claude);
}

/** A model that the settings name for one vendor is not for another, whom `--agent` may bring in. */
function suits(agent: AgentSetting, model: string): boolean {
  const vendor = Object.entries(VENDORS).find(([, models]) => Object.values(models).includes(model))?.[0];
  return !vendor || vendor === agent || agent === "host" || typeof agent === "object";
}

/** A role's own model and effort come before its tier's. `models` is for the run's agent only. */
export function modelFor(
  settings: Settings,
  role: Role,
  tier: Tier,
  effort?: Effort,
): { model: string; effort: Effort } {
  const own = settings.roles?.[role];
  const agent = agentOf(settings, role);
  const named = [own?.model, isDeepStrictEqual(agent, settings.agent) ? settings.models?.[tier] : undefined];
  return {
    model: named.find((model) => model && suits(agent, model)) ?? modelsOf(agent)?.[tier] ?? OWN_MODEL,
    effort: own?.effort ?? effort ?? EFFORT[tier],
  };
}
