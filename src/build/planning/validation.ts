import type { ResultOf } from "../../domain/result.ts";
import { bullets, fenced, paragraphs } from "../../domain/wording.ts";
import { conclude } from "../conclude.ts";
import type { Run } from "../run.ts";

type Judgement = ResultOf<"planner">["validation"];

/** Whether a new product idea is worth building. After NO-GO, only a new GO or the user's word lets the run go on. */
export class Validation {
  /** Whether the last result was the one that cleared the way. */
  wasJustSettled = false;
  readonly #run: Run;
  #standing: Judgement;
  #settled = false;
  #stops = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  /** Takes what a planner's result says of the idea. Gives what the planner must be told instead of being heard. */
  async weigh(given: Judgement): Promise<string | undefined> {
    const run = this.#run;
    this.wasJustSettled = false;
    this.#standing = given ?? this.#standing;
    if (this.#settled || !this.#standing) return undefined;
    const { decision, evidence } = this.#standing;
    const text = paragraphs(`${decision}, on this evidence:`, bullets(evidence));
    conclude(run, { title: "Validation", text, verdicts: [] });
    if (decision === "NO-GO") {
      const key = `no-go/${++this.#stops}`;
      const waits = "The idea got a NO-GO, so nothing is built unless you overrule that by approving.";
      // Not even --yes overrules it.
      const reply = await run.journal.step(key, () => run.consult({ key, waits, page: text }));
      if (reply.kind === "comment")
        return `The user answers your NO-GO:\n${fenced(reply.comment)}\n\nHand in \`validation\` again.`;
      run.journal.note("You overruled the NO-GO.");
    }
    this.#settled = this.wasJustSettled = true;
    return undefined;
  }
}
