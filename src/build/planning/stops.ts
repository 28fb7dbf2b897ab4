import type { Decision, Stop } from "../../domain/event.ts";
import { fenced, paragraphs } from "../../domain/wording.ts";
import type { Run } from "../run.ts";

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

/** Asks whether a builder may do something destructive, outward-facing or security-sensitive. Gives its answer. */
export async function seekConsent(run: Run, task: string, round: number, action: string): Promise<string> {
  const key = `consent/${task}/${round}`;
  const waits = `The builder of ${task} asks for your consent. Approve, or refuse with a comment.`;
  // --yes leaves choices to slipway, and the safe choice is no.
  const reply = await run.journal.step(key, async () =>
    run.state.settings.yes ? undefined : run.consult({ key, waits, page: action }),
  );
  if (reply?.kind === "approve")
    return `The user agrees to this: ${action}\n\nFinish the task, and leave \`consent\` out.`;
  if (!reply && !run.state.rulings.has(`${task} ${action}`)) {
    const ruling = { question: action, choice: "Not done: it needs your consent", cost: "you do it, or amend the run" };
    run.journal.record({ type: "ruling", by: task, ruling });
  }
  return paragraphs(
    `There is no consent for this, so don't do it: ${action}`,
    reply?.kind === "comment" && `The user says:\n${fenced(reply.comment)}`,
    "Finish the task without it, and leave `consent` out.",
  );
}
