import type { Decision, Stop } from "../domain/event.ts";
import type { Run } from "./run.ts";

/** The user's reply at a stop, once in the life of the run. Under `--yes` it is an approval. */
export const decide = (run: Run, key: string, show: () => Promise<Omit<Stop, "key">>): Promise<Decision> =>
  run.journal.step(key, async () =>
    run.state.settings.yes ? { kind: "approve" } : run.consult({ ...(await show()), key }),
  );

/** Shows something until the user approves it. After a comment `revise` makes it again; rounds count from 1. */
export async function untilApproved<T>(
  run: Run,
  name: string,
  first: T,
  show: (shown: T, round: number) => Promise<Omit<Stop, "key">>,
  revise: (shown: T, comment: string, round: number) => Promise<T>,
): Promise<T> {
  for (let round = 1, shown = first; ; round++) {
    const decision = await decide(run, `${name}/${round}`, () => show(shown, round));
    if (decision.kind !== "comment") return shown;
    shown = await revise(shown, decision.comment, round);
  }
}
