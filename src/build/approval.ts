import { isDeepStrictEqual } from "node:util";
import type { Decision } from "../domain/event.ts";
import type { Plan } from "../domain/plan.ts";
import { fenced, paragraphs, section } from "../domain/wording.ts";
import { Runs } from "../journal/runs.ts";
import { pastRuns } from "../journal/timeline.ts";
import { keptTasks } from "../plan/amendment.ts";
import { estimateOf } from "../plan/estimate.ts";
import { approvalPage } from "../plan/page.ts";
import { scheduleOf } from "../plan/schedule.ts";
import { type Draft, draftOf } from "./draft.ts";
import { type Commission, draftPlan, planText } from "./planner.ts";
import type { Run } from "./run.ts";

/** What a plan was commissioned under, which holds for its revisions too. */
type Terms = Omit<Commission, "name">;

function publish({ journal, state }: Run, plan: Plan): void {
  const isKnown = isDeepStrictEqual(
    state.plan && JSON.parse(JSON.stringify(state.plan)),
    JSON.parse(JSON.stringify(plan)),
  );
  if (!isKnown) journal.record({ type: "planned", plan, critical: scheduleOf(plan.tasks).critical });
}

async function pageFor(run: Run, whole: Plan): Promise<string> {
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

async function revise(run: Run, round: number, plan: Plan, comment: string, terms?: Terms): Promise<Plan> {
  const context = section(
    "The user sent this plan back",
    paragraphs(planText(plan), "Their comment:", fenced(comment)),
  );
  return (await draftPlan(run, { ...terms, name: `revision-${round}`, context: paragraphs(terms?.context, context) }))
    .whole;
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
    const decision = await journal.step(key, async (): Promise<Decision> => {
      publish(run, shown);
      if (state.settings.yes) return { kind: "approve" };
      return run.consult({ key, page: await pageFor(run, shown) });
    });
    plan =
      decision.kind === "comment" ? await revise(run, round, plan, decision.comment, terms) : (decision.plan ?? plan);
    if (decision.kind === "approve") break;
  }
  publish(run, plan);
  const { asked, ...settings } = state.settings;
  if (asked && !settings.yes) journal.record({ type: "settings", settings: { ...settings, grants: asked } });
  return draftOf(plan);
}
