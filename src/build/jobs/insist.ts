import type { Role } from "../../domain/job.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import type { Run } from "../run.ts";
import { Conversation, type Submission } from "./conversation.ts";
import type { Assignment, Turn } from "./start.ts";

const MOST_TRIES = 3;

/** What code made of a result. It must be JSON, since the journal keeps it. */
export interface Checked {
  /** What the agent must mend. */
  faults: string[];
  /** What it must do next, where the result was sound but only a first step. */
  more?: string;
}

/**
 * Has a result checked by code, and sends it back while it has faults, a bounded number of times. Gives the last
 * result with its check, which may still have faults. The agent goes on from its own files.
 */
export async function askUntil<R extends Role, C extends Checked>(
  run: Run,
  assignment: Assignment<R>,
  first: Turn,
  check: (submission: Submission<R>, attempt: number, before?: C) => Promise<C>,
): Promise<Submission<R> & C> {
  const conversation = new Conversation(run, assignment);
  for (let attempt = 1, turn = first, before: C | undefined; ; attempt++) {
    const handed = await conversation.ask(turn);
    const submission = { ...handed, apart: handed.apart && { ...turn.lay, ...handed.apart } };
    const checked: C = await run.journal.step(`${assignment.name}/checked/${attempt}`, () =>
      check(submission, attempt, before),
    );
    const faults = bullets(checked.faults.slice(0, 30));
    if (!(faults || checked.more) || attempt === MOST_TRIES) {
      await conversation.close(
        faults ? `Refused, and no attempt is left. You are done.\n\n${faults}` : "Received. You are done.",
      );
      return { ...submission, ...checked };
    }
    if (faults) run.journal.note(`The ${assignment.role}'s result was sent back. ${checked.faults[0]?.split("\n")[0]}`);
    before = checked;
    turn = {
      ...first,
      files: assignment.keep === "commit" ? handed.commit : first.files,
      lay: submission.apart ?? first.lay,
      feedback: checked.more ?? `Mend these, and hand in the whole result again:\n${faults}`,
      // An agent that starts afresh must see what it is to mend.
      brief: async () =>
        paragraphs(await first.brief(), section("The last result", fenced(JSON.stringify(handed.result), "json"))),
    };
  }
}
