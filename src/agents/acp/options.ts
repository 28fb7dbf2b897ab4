import {
  type ClientContext,
  type NewSessionResponse,
  RequestError,
  type SessionConfigOption,
} from "@agentclientprotocol/sdk/unstable";
import { EFFORTS } from "../../domain/job.ts";
import { some } from "../../domain/wording.ts";
import { type Job, LIMITS, ProviderLimit } from "../agent.ts";
import { OWN_MODEL } from "../models.ts";

interface Choice {
  id: string;
  current: string;
  values: string[];
}

export function choiceOf(options: SessionConfigOption[] | null | undefined, category: string): Choice | undefined {
  const option = options?.find((one) => one.category === category);
  if (option?.type !== "select") return undefined;
  const values = option.options.flatMap((one) => ("group" in one ? one.options : one)).map(({ value }) => value);
  return { id: option.id, current: option.currentValue, values };
}

/** Sets the job's model and effort, as far as the agent lets a client choose them. */
export async function tune(agent: ClientContext, session: NewSessionResponse, { model, effort }: Job): Promise<void> {
  const { sessionId } = session;
  let options = session.configOptions;
  const set = async ({ id }: Choice, value: string): Promise<void> => {
    options = (await agent.request("session/set_config_option", { sessionId, configId: id, value })).configOptions;
  };
  const models = choiceOf(options, "model");
  if (model !== OWN_MODEL && models) {
    // The newest of a line comes first.
    const value = models.values.includes(model)
      ? model
      : models.values.find((one) => one.endsWith(`-${model}`) || one.endsWith(`/${model}`));
    if (!value) throw new ProviderLimit("account", `${LIMITS.model} "${model}" is none of ${some(models.values, 12)}.`);
    await set(models, value);
  } else if (model !== OWN_MODEL) {
    // The older way, which Gemini CLI still has.
    await agent.request("session/set_model", { sessionId, modelId: model }).catch((error) => {
      if (error.code !== RequestError.methodNotFound("").code) throw error;
      throw new ProviderLimit("account", `The agent offers no choice of model. Remove "${model}" from the settings.`);
    });
  }
  const efforts = choiceOf(options, "thought_level");
  const level = EFFORTS.slice(0, EFFORTS.indexOf(effort) + 1).findLast((one) => efforts?.values.includes(one));
  if (efforts && level) await set(efforts, level);
}
