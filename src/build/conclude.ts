import type { Conclusion } from "../domain/conclusion.ts";
import type { Commit } from "../domain/job.ts";
import type { Outcome, Promised, Verdict } from "../domain/verdict.ts";
import type { Run } from "./run.ts";

/** Records what the flow has to say. A flow that runs again after a restart doesn't say it twice. */
export function conclude({ journal, state }: Run, conclusion: Conclusion): void {
  if (JSON.stringify(state.conclusions.get(conclusion.title)) !== JSON.stringify(conclusion))
    journal.record({ type: "conclusion", conclusion });
}

/** Holds the run's change, and every amendment of it, to these tests. */
export function promise({ journal, state }: Run, promised: Promised): void {
  if (JSON.stringify(state.promised) !== JSON.stringify(promised)) journal.record({ type: "promised", promised });
}

/** An outcome as a named gate's verdict on a tree. */
export const verdictOn = async (
  { repository }: Run,
  gate: string,
  commit: Commit,
  outcome: Outcome,
): Promise<Verdict> => ({
  gate,
  tree: await repository.treeOf(commit),
  ...outcome,
});
