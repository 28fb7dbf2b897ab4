import type { Agent } from "../agents/agent.ts";
import { prompt } from "../agents/roles.ts";
import { Conversation } from "../build/jobs/conversation.ts";
import { keep, type Run } from "../build/run.ts";
import { Failure } from "../domain/errors.ts";
import { paragraphs } from "../domain/wording.ts";

/**
 * The flow that slipway is compared with: the builder's agent and model get the request once, and their word is final.
 * A run's prime and result speak of checks to come, so they are replaced.
 */
export async function plain(run: Run): Promise<void> {
  const { state } = run;
  const prime = paragraphs(prompt("plain"), await run.knowledge.general());
  const agent: Agent = {
    open(job) {
      const { status, executive_summary } = job.schema.properties as Record<string, unknown>;
      return run.agent.open({ ...job, prime, schema: { ...job.schema, properties: { status, executive_summary } } });
    },
  };
  const { commit, result } = await Conversation.once(
    { ...run, agent },
    { name: "plain", role: "builder", keep: "commit" },
    { tier: "middle", start: state.snapshot, brief: () => state.request ?? "" },
  ).catch(async (error) => {
    // Files that an agent left without a result are judged too.
    for (const { work } of state.saved.values()) await keep(run, "result", work.commit);
    throw error;
  });
  await keep(run, "result", commit);
  if (result.status !== "ok") throw new Failure(`The agent said "${result.status}": ${result.executive_summary}`);
}
