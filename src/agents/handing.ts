import { abortable } from "../domain/deferred.ts";
import { clip, duration } from "../domain/wording.ts";
import { type DriverParts, FOREVER_MS, type Handed, type Job } from "./agent.ts";

/** Waits for a conversation's next result. If `job_timeout` passes first, `lose` is told why the agent must end. */
export function awaitResult(
  handed: Promise<Handed>,
  { settings }: DriverParts,
  job: Job,
  lose: (problem: string) => void,
): Promise<Handed> {
  const seconds = settings().job_timeout;
  const timer = setTimeout(
    () => lose(`The agent was ended after ${duration(seconds)} (\`job_timeout\`) with no result.`),
    Math.min(seconds * 1000, FOREVER_MS),
  );
  return abortable(handed, job.signal).finally(() => clearTimeout(timer));
}

/** A turn that ended in prose. */
export const noSubmit = (said: string): Handed => ({
  problem: `The turn ended without a call of \`submit\`, saying: "${clip(said, 1000)}". Nobody can answer a question: decide, finish the job and call \`submit\`.`,
});
