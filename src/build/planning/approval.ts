import { isDeepStrictEqual } from "node:util";
import type { Plan } from "../../domain/plan.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { Runs } from "../../journal/runs.ts";
import { pastRuns } from "../../journal/timeline.ts";
import { keptTasks } from "../../plan/amendment.ts";
import { estimateOf } from "../../plan/estimate.ts";
import { approvalPage, describeGrants } from "../../plan/page.ts";
import { scheduleOf } from "../../plan/schedule.ts";
import type { Run } from "../run.ts";
import { type Draft, draftOf } from "./draft.ts";
import { type Commission, type Method, Planner, planText } from "./planner.ts";
import { decide } from "./stops.ts";

/** What a plan was commissioned under, which holds for its revisions too. */
interface Terms extends Partial<Omit<Commission, "name">> {
  method?: Method;
  /** Answers a comment, where that is not a planner's job. */
  revise?(comment: string, round: number): Promise<Plan>;
}

export function publish({ journal, state }: Run, plan: Plan): void {
  const isKnown = isDeepStrictEqual(
    state.plan && JSON.parse(JSON.stringify(state.plan)),
    JSON.parse(JSON.stringify(plan)),
  );
  if (!isKnown) journal.record({ type: "planned", plan, critical: scheduleOf(plan.tasks).critical });
}

export async function pageFor(run: Run, whole: Plan): Promise<string> {
  const { settings, snapshot, parent } = run.state;
  const kept = keptTasks(parent, whole);
  const plan = { ...whole, tasks: whole.tasks.filter(({ id }) => !kept.has(id)) };
  const schedule = scheduleOf(plan.tasks);
  // The scaffold may bring scripts of its own, and those will run too.
  const scaffolded = await run.repository.edit(snapshot, Object.entries(plan.scaffold), "Scaffold");
  const setup = settings.setup ?? plan.setup ?? (await run.projects.of(scaffolded)).toolchain.setup;
  const commands = {
    setup,
    ...(await run.checker.commands(scaffolded)),
    ...Object.fromEntries(Object.entries(settings.gates ?? {}).map(([name, command]) => [`gates.${name}`, command])),
    "make a database": settings.database?.create,
    "drop it": settings.database?.drop,
  };
  const { budget, sandbox } = settings;
  const past = pastRuns(new Runs(run.repository.location.store));
  return approvalPage(plan, schedule, estimateOf(plan, schedule, run.slots.most, past), {
    kept: [...kept],
    commands,
    budget,
    sandbox,
    grants: settings.asked ?? settings.grants,
  });
}

export async function revise(run: Run, name: string, plan: Plan, comment: string, terms?: Terms): Promise<Plan> {
  const context = section(
    "The user sent this plan back",
    paragraphs(planText(plan), "Their comment:", fenced(comment)),
  );
  const planner = new Planner(run, { complete: terms?.complete, name, context: paragraphs(terms?.context, context) });
  return (await planner.draft(terms?.method)).whole;
}

/** Goes on with no stop. What the repository's settings ask for beyond the defaults is then not granted. */
export function waive({ journal, state }: Run): void {
  const { asked, grants } = state.settings;
  const refused = asked ? describeGrants(asked).filter((line) => !describeGrants(grants).includes(line)) : [];
  if (refused.length)
    journal.note(
      `The repository's settings ask for more than a run gets with no approval. Add --trust to let the run:\n${bullets(refused)}`,
    );
}

/** The one stop of a run: shows the plan until the user approves it. Under `--yes` it goes straight on. */
export async function approve(run: Run, first: Draft, terms?: Terms): Promise<Draft> {
  const { journal, state } = run;
  if (state.settings.yes && !state.stop && !state.steps.has("approval/1")) {
    publish(run, first.plan);
    first.whole.then((plan) => publish(run, plan), run.halt);
    return first;
  }
  let plan = await first.whole;
  for (let round = 1; ; round++) {
    const shown = plan;
    const key = `approval/${round}`;
    const decision = await decide(run, key, async () => {
      publish(run, shown);
      const concluded = [...state.conclusions.values()].map(({ title, text }) => `${title}\n\n${text}`);
      return { page: paragraphs(...concluded, await pageFor(run, shown)) };
    });
    if (decision.kind !== "comment") plan = decision.plan ?? plan;
    else if (terms?.revise) plan = await terms.revise(decision.comment, round);
    else plan = await revise(run, `revision-${round}`, plan, decision.comment, terms);
    if (decision.kind === "approve") break;
  }
  publish(run, plan);
  const { asked, ...settings } = state.settings;
  if (asked && !settings.yes) journal.record({ type: "settings", settings: { ...settings, grants: asked } });
  return draftOf(plan);
}
