import { stringify } from "yaml";
import { type Deferred, deferred, later } from "../domain/deferred.ts";
import { Failure } from "../domain/errors.ts";
import { describeFault } from "../domain/faults.ts";
import type { Plan, Task } from "../domain/plan.ts";
import type { Question, ResultOf } from "../domain/result.ts";
import { bullets, clip, fenced, paragraphs, section, some } from "../domain/wording.ts";
import { lint } from "../plan/lint.ts";
import { scheduleOf } from "../plan/schedule.ts";
import { requestSection } from "./briefs.ts";
import { Conversation } from "./conversation.ts";
import type { Run } from "./run.ts";

/** Results in a row that bring the plan no nearer, before the planner is given up on. */
const MOST_SETBACKS = 4;

/** A plan whose outline is fixed. Its briefs may still be on their way. */
export interface Draft {
  plan: Plan;
  briefOf(task: Task): Promise<string>;
  whole: Promise<Plan>;
}

export const draftOf = (plan: Plan): Draft => ({
  plan,
  briefOf: async ({ brief }) => brief ?? "",
  whole: Promise.resolve(plan),
});

/** A plan that the user sent back. */
export interface Revision {
  round: number;
  plan: Plan;
  comment: string;
}

async function describeRepository({ layout, checker, state }: Run): Promise<string> {
  if (!layout.files.size) return "It is empty, so the plan gives `test`, and `setup` if packages are needed.";
  const commands = Object.entries(await checker.commands(state.snapshot)).flatMap(([purpose, command]) =>
    command ? `${purpose}: \`${command}\`` : [],
  );
  const shallowFirst = [...layout.files]
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .slice(0, 300)
    .sort();
  return paragraphs(
    commands.length
      ? `slipway runs these on the result:\n${bullets(commands)}`
      : "slipway found no test command in it, so the plan gives `test`, and `setup` if packages are needed.",
    `Its files${layout.files.size > shallowFirst.length ? `, the ${shallowFirst.length} nearest the root of ${layout.files.size}` : ""}:\n${fenced(shallowFirst.join("\n"))}`,
  );
}

/** The user's answers, or under `--yes` the planner's own recommendations, recorded as rulings. */
async function answer(run: Run, questions: Question[]): Promise<{ rulings: Plan["rulings"]; asked: boolean }> {
  const decision = await run.journal.step("questions", async () =>
    run.state.settings.yes ? undefined : run.consult({ key: "questions", questions }),
  );
  const answers = decision?.kind === "approve" ? decision.answers : undefined;
  const rulings = questions.map(({ question, options, cost }, i) => ({
    question,
    choice: answers?.[i] || (options[0] as string),
    cost,
  }));
  return { rulings, asked: decision !== undefined };
}

/** Has a planner write a plan. Resolves as soon as the outline passes lint. */
export async function draftPlan(run: Run, revision?: Revision): Promise<Draft> {
  const { state } = run;
  // Only Claude Code can hand in several results from one response.
  const addition = (): string | undefined => (state.settings.agent === "claude" ? "planner-streaming" : undefined);
  const planner = new Conversation(run, {
    name: `plan/${revision?.round ?? 0}`,
    role: "planner",
    keep: "nothing",
    addition,
  });
  let rulings: Plan["rulings"] = [];
  let last: Plan | undefined;
  let setbacks = 0;
  const mayAsk = (): boolean => !revision && !rulings.length;
  const brief = async (): Promise<string> =>
    paragraphs(
      requestSection(state),
      section("The repository", await describeRepository(run)),
      section(
        "Questions",
        mayAsk() && !state.settings.yes
          ? "You may ask one batch."
          : "Ask none: make each choice yourself, as a ruling.",
      ),
      section("Answers already given", bullets(rulings.map(({ question, choice }) => `${question} → ${choice}`))),
      revision &&
        section(
          "The user sent this plan back",
          `${fenced(stringify(revision.plan), "yaml")}\n\nTheir comment:\n${fenced(revision.comment)}`,
        ),
      last && section("The plan that you handed in last", fenced(stringify(last), "yaml")),
    );
  const ask = async (feedback?: string): Promise<ResultOf<"planner">> =>
    (await planner.ask({ tier: "top", start: state.snapshot, brief, feedback })).result;
  const setback = (problem: string): string => {
    if (++setbacks >= MOST_SETBACKS)
      throw new Failure(`The planner gave no usable plan in ${MOST_SETBACKS} tries. ${problem}`);
    return problem;
  };

  async function outline(): Promise<{ plan: Plan; first: ResultOf<"planner"> }> {
    for (let feedback: string | undefined; ; ) {
      const result = await ask(feedback);
      last = result.plan ?? last;
      if (result.questions.length && mayAsk()) {
        const answered = await answer(run, result.questions);
        rulings = answered.rulings;
        feedback = `Answers:\n${bullets(rulings.map(({ question, choice }) => `${question} → ${choice}`))}\n\nNow hand in the plan.`;
        if (!result.plan || answered.asked) continue;
      }
      const faults = result.plan && lint(result.plan, run.layout);
      if (result.plan && !faults?.length) {
        const own = result.plan.rulings.filter(
          ({ question }) => !rulings.some((ruling) => ruling.question === question),
        );
        return { plan: { ...result.plan, rulings: [...rulings, ...own] }, first: result };
      }
      feedback = setback(
        faults
          ? `The plan has faults. Mend them and hand in the whole \`plan\` again:\n${bullets(faults.slice(0, 30).map(describeFault))}`
          : `The result holds no \`plan\`${result.executive_summary ? `; it says: "${clip(result.executive_summary, 500)}"` : ""}. No more questions can be asked: make each choice a ruling, and hand in the plan.`,
      );
    }
  }

  const { plan, first } = await outline().catch(async (error) => {
    await planner.close();
    throw error;
  });
  const briefs = new Map<string, Deferred<string>>(plan.tasks.map(({ id }) => [id, deferred()]));
  const { remaining } = scheduleOf(plan.tasks);
  const missing = new Set(
    plan.tasks.map(({ id }) => id).sort((a, b) => (remaining.get(b) ?? 0) - (remaining.get(a) ?? 0)),
  );
  const receive = (result: ResultOf<"planner">): boolean => {
    const arrived = [...(result.plan?.tasks ?? []), ...result.briefs].filter(
      ({ id, brief: text }) => text && missing.delete(id),
    );
    for (const { id, brief: text } of arrived) briefs.get(id)?.resolve(text as string);
    return arrived.length > 0;
  };
  const briefOf = ({ id }: Task): Promise<string> => (briefs.get(id) as Deferred<string>).promise;

  async function complete(): Promise<Plan> {
    try {
      setbacks = 0;
      for (receive(first); missing.size; ) {
        const wanted = `The outline is accepted and fixed. Hand in \`briefs\` for: ${some([...missing], 100)}.`;
        if (!receive(await ask(wanted))) setback(wanted);
      }
      void planner.close("The plan is accepted. You are done.").catch(run.halt);
      return {
        ...plan,
        tasks: await Promise.all(plan.tasks.map(async (task) => ({ ...task, brief: await briefOf(task) }))),
      };
    } catch (error) {
      for (const pending of briefs.values()) pending.reject(error);
      await planner.close();
      throw error;
    }
  }
  return { plan, briefOf, whole: later(complete()) };
}
