import { dirname } from "node:path";
import { Failure } from "../../domain/errors.ts";
import { describeFault } from "../../domain/faults.ts";
import type { Plan, Ruling } from "../../domain/plan.ts";
import type { Question, ResultOf } from "../../domain/result.ts";
import { agentOf } from "../../domain/settings.ts";
import { bullets, clip, fenced, paragraphs, section, some } from "../../domain/wording.ts";
import { lint } from "../../plan/lint.ts";
import { earlierNotes, notesSection } from "../inquiries/notes.ts";
import { requestSection } from "../jobs/briefs.ts";
import { Conversation } from "../jobs/conversation.ts";
import { originOf, type Run } from "../run.ts";
import { type Draft, growingDraft } from "./draft.ts";
import { Validation } from "./validation.ts";

/** Results that bring the plan no nearer, before the planner is given up on. */
const MOST_SETBACKS = 4;
const MOST_FILES = 300;
const MOST_FOLDERS = 80;

/** A planner's job other than the first plan for a request. It asks no questions. */
export interface Commission {
  name: string;
  /** What the planner must know besides the request. */
  context: string;
  /** Makes the run's plan from what the planner hands in, before lint sees it. */
  complete?(plan: Plan): Plan;
}

/** In the form that a planner hands in, so that it can copy what stays. */
export const planText = (plan: Plan): string => fenced(JSON.stringify(plan, null, 1), "json");

const describeAnswers = (answers: readonly Ruling[]): string =>
  bullets(answers.map(({ question, choice }) => `${question} → ${choice}`));

async function describeRepository({ layout, checker, state }: Run): Promise<string> {
  const commands = Object.entries(await checker.commands(originOf(state))).flatMap(([purpose, command]) =>
    command ? `${purpose}: \`${command}\`` : [],
  );
  const nearest = [...layout.files]
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .slice(0, MOST_FILES)
    .sort();
  const which = layout.files.size > MOST_FILES ? `, the ${MOST_FILES} nearest the root of ${layout.files.size}` : "";
  const shown = new Set(nearest);
  const others = new Set([...layout.files].flatMap((path) => (shown.has(path) ? [] : `${dirname(path)}/`)));
  return paragraphs(
    commands.length
      ? `slipway runs these on the result:\n${bullets(commands)}`
      : "slipway found no test command in it, so the plan gives `test`.",
    nearest.length ? `Its files${which}:\n${fenced(nearest.join("\n"))}` : "It has no files.",
    others.size > 0 && `The others are in: ${some([...others], MOST_FOLDERS)}`,
  );
}

/** A way of planning that asks more of the planner, and checks it. */
export interface Method {
  instructions: string;
  /** What is wrong with a result whose plan is otherwise sound. */
  check(result: ResultOf<"planner">): Promise<string[]>;
}

/** One planner's conversation, from sizing the request to the last brief. */
export class Planner {
  readonly #conversation: Conversation<"planner">;
  readonly #run: Run;
  readonly #commission: Commission | undefined;
  #answers: Ruling[] = [];
  #last: Plan | undefined;
  #setbacks = 0;
  /** The result that sized the request. It may hold the plan too. */
  #sizing: ResultOf<"planner"> | undefined;
  /** How to size the request, until that is done. */
  #preface: string | undefined;
  /** What the planner is told beyond the request, as of now. */
  #instructions: string | undefined;

  constructor(run: Run, commission?: Commission) {
    this.#run = run;
    this.#commission = commission;
    // Only Claude Code can hand in several results from one response.
    const addition = (): string | undefined =>
      agentOf(run.state.settings, "planner") === "claude" ? "planner-streaming" : undefined;
    this.#conversation = new Conversation(run, {
      name: `plan/${commission?.name ?? "first"}`,
      role: "planner",
      keep: "nothing",
      addition,
      preface: () => this.#preface,
    });
  }

  get #mayAsk(): boolean {
    return !this.#commission && !this.#answers.length;
  }

  async #ask(feedback?: string): Promise<ResultOf<"planner">> {
    const { state } = this.#run;
    const brief = async (): Promise<string> =>
      paragraphs(
        requestSection(state),
        section("The repository", await describeRepository(this.#run)),
        section(
          "Questions",
          this.#mayAsk && !state.settings.yes
            ? "Before you hand in a plan, you may ask one batch."
            : "Ask none: make each choice yourself, as a ruling.",
        ),
        section("Answers already given", describeAnswers(this.#answers)),
        notesSection(await earlierNotes(this.#run)),
        this.#commission?.context,
        this.#instructions,
        this.#last && section("The plan that you handed in last", planText(this.#last)),
      );
    return (await this.#conversation.ask({ tier: "top", start: originOf(state), brief, feedback })).result;
  }

  #setback(problem: string): string {
    if (++this.#setbacks >= MOST_SETBACKS)
      throw new Failure(`The planner gave no usable plan in ${MOST_SETBACKS} tries. ${problem}`);
    return problem;
  }

  /** Records the user's answers, or under `--yes` the planner's own recommendations. Says whether the user was asked. */
  async #answer(questions: Question[]): Promise<boolean> {
    const run = this.#run;
    const decision = await run.journal.step("questions", async () =>
      run.state.settings.yes ? undefined : run.consult({ key: "questions", questions }),
    );
    const given = decision?.kind === "approve" ? decision.answers : undefined;
    this.#answers = questions.map(({ question, options, cost }, i) => ({
      question,
      choice: given?.[i] || (options[0] as string),
      cost,
    }));
    return decision !== undefined;
  }

  /** The first plan that passes its checks, with any briefs that came beside it. */
  async #outline(method?: Method): Promise<{ plan: Plan; briefs: ResultOf<"planner">["briefs"] }> {
    this.#instructions = method?.instructions;
    const validation = new Validation(this.#run);
    let pending = method ? undefined : this.#sizing;
    for (let feedback = this.#sizing && method?.instructions; ; pending = undefined) {
      const result = pending ?? (await this.#ask(feedback));
      const { plan: handed, questions, briefs, executive_summary: said } = result;
      this.#last = handed ?? this.#last;
      const objection = this.#commission ? undefined : await validation.weigh(result.validation);
      if (objection) {
        feedback = objection;
      } else if (questions.length && this.#mayAsk && ((await this.#answer(questions)) || !handed)) {
        feedback = `Answers:\n${describeAnswers(this.#answers)}\n\nNow hand in the plan.`;
      } else if (!handed && (pending?.flow || validation.wasJustSettled)) {
        feedback = "The work is to be built. Now hand in the plan.";
      } else if (!handed) {
        feedback = this.#setback(
          `The result holds no \`plan\`${said ? `; it says: "${clip(said, 500)}"` : ""}. No more questions can be asked: make each choice a ruling, and hand in the plan.`,
        );
      } else {
        const own = handed.rulings.filter(
          ({ question }) => !this.#answers.some((answer) => answer.question === question),
        );
        const plan = this.#commission?.complete?.(handed) ?? { ...handed, rulings: [...this.#answers, ...own] };
        const faults = [...lint(plan, this.#run.layout).map(describeFault), ...((await method?.check(result)) ?? [])];
        if (!faults.length) return { plan, briefs };
        feedback = this.#setback(
          `The plan has faults. Mend them and hand in the whole \`plan\` again:\n${bullets(faults.slice(0, 30))}`,
        );
      }
    }
  }

  async #briefs(wanted: string[]): Promise<{ id: string; brief?: string }[]> {
    const feedback = `The outline is accepted and fixed. Hand in \`briefs\` for: ${some(wanted, 100)}.`;
    const { plan, briefs } = await this.#ask(feedback);
    const arrived = [...(plan?.tasks ?? []), ...briefs].filter(({ id, brief }) => brief && wanted.includes(id));
    if (!arrived.length) this.#setback(feedback);
    return arrived;
  }

  /** The planner's first result, after these instructions on how to size the request. */
  async size(instructions: string): Promise<ResultOf<"planner">> {
    this.#preface = instructions;
    this.#sizing = await this.#ask();
    this.#preface = undefined;
    return this.#sizing;
  }

  /** Ends the conversation, where the work needs no plan. */
  dismiss(): Promise<void> {
    return this.#conversation.close("Received. The flow's next job takes it from here, and you are done.");
  }

  /** Resolves as soon as the outline passes lint. */
  async draft(method?: Method): Promise<Draft> {
    const { plan, briefs } = await this.#outline(method);
    const draft = growingDraft(plan, briefs, (wanted) => this.#briefs(wanted));
    draft.whole.then(() => this.#conversation.close("The plan is accepted. You are done.")).catch(this.#run.halt);
    return draft;
  }
}

/** Has a fresh planner write a plan. */
export const draftPlan = (run: Run, commission?: Commission): Promise<Draft> => new Planner(run, commission).draft();
