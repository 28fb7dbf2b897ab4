import { prompt } from "../../agents/roles.ts";
import { deliver } from "../../build/deliver.ts";
import { surveyGround } from "../../build/ground.ts";
import { approve } from "../../build/planning/approval.ts";
import { draftPlan } from "../../build/planning/planner.ts";
import type { Plan } from "../../domain/plan.ts";
import type { ApplyOrder } from "../../domain/sdd.ts";
import { bullets, count, headline, paragraphs, section } from "../../domain/wording.ts";
import { madeFrom, readChange } from "../../specs/progress.ts";
import { scenariosOf } from "../../specs/scenarios.ts";
import { itemId, tickTasks } from "../../specs/tasks.ts";
import { amend } from "../amend.ts";
import { conclude, guidance, type SddRun } from "./project.ts";

type Applying = SddRun<ApplyOrder>;

const coveredBy = (plan?: Plan): Set<string> => new Set(plan?.tasks.flatMap(({ covers }) => covers));

/** The requirements are the change's own, whatever the planner wrote, so lint finds any that no task covers. */
function withRequirements({ scenarios, optional, items }: ApplyOrder, plan: Plan): Plan {
  const covered = coveredBy(plan);
  const due = scenarios.filter(({ id }) => covered.has(id) || !optional.includes(id));
  return { ...plan, requirements: [...due.map(({ id, text }) => ({ id, text })), ...items] };
}

async function build(run: Applying): Promise<void> {
  const { order, store } = run;
  // The request has each in full.
  const list = (entries: ApplyOrder["scenarios"]): string => bullets(entries.map(({ id, title }) => `${id}: ${title}`));
  const isOptional = ({ id }: { id: string }): boolean => order.optional.includes(id);
  const context = paragraphs(
    section("This is a spec-driven change", prompt("sdd/apply")),
    await guidance(store, "apply"),
    section("Scenarios to cover", list(order.scenarios.filter((one) => !isOptional(one)))),
    section("Scenarios to cover only if these items complete them", list(order.scenarios.filter(isOptional))),
    section("Items to cover", bullets(order.items.map(({ id, text }) => `${id}: ${headline(text)}`))),
  );
  const terms = { context, complete: (plan: Plan): Plan => withRequirements(order, plan) };
  const groundIsFirm = surveyGround(run);
  const draft = await approve(run, await draftPlan(run, { ...terms, name: "apply" }), terms);
  await groundIsFirm();
  await deliver(run, draft);
}

/** Ticks in the store and not in the run's tree, where `accept` would find the uncommitted task list in its way. */
async function tick({ store, order, state }: Applying): Promise<string[]> {
  const covered = coveredBy(state.plan);
  const change = await readChange(store, order.change);
  // The user may have renumbered the list since the run began.
  const isBuilt = (id: string, title: string): boolean =>
    covered.has(id) && order.items.some((item) => item.id === id && item.text.startsWith(title));
  const items = change.items.flatMap(({ id, title }) => (isBuilt(itemId(id), title) ? id : []));
  if (items.length) await store.write(change.name, "tasks", tickTasks(change.texts.tasks ?? "", items));
  const scenarios = order.scenarios.flatMap(({ id }) => (covered.has(id) ? id : []));
  const texts = (all: Plan["requirements"]): string => all.map(({ text }) => text).join("\n");
  const isCurrent = texts(scenariosOf(change.name, change.deltas)) === texts(order.scenarios);
  await store.updateState(change.name, {
    applied: { ...change.state.applied, [state.run]: { items, scenarios } },
    ...madeFrom(isCurrent ? change : { ...change, texts: {} }, "apply"),
  });
  return items;
}

/** The ordinary build, held to the change's scenarios and items. Those are ticked once it is verified. */
export async function apply(run: Applying): Promise<void> {
  const { store, order, state } = run;
  await (state.parent?.plan ? amend(run, state.parent, state.parent.plan) : build(run));
  if (!(await store.isOpen(order.change))) return;
  const ticked = await run.journal.step("tick", () => tick(run));
  await conclude(run, {
    text: `Ticked ${count(ticked.length, "item")} in ${store.ref(order.change, "tasks")}.`,
    ticked,
  });
}
