import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import type { Parent } from "../domain/event.ts";
import type { ApplyOrder } from "../domain/sdd.ts";
import { bullets, fenced, paragraphs, section } from "../domain/wording.ts";
import { storeOf } from "../flows/sdd/project.ts";
import type { RunState } from "../journal/state.ts";
import { mustBeOpen, readConfig } from "../specs/change.ts";
import { parseDelta } from "../specs/delta.ts";
import { describeSpecFault } from "../specs/faults.ts";
import { type Change, readChange } from "../specs/progress.ts";
import { scenariosOf } from "../specs/scenarios.ts";
import type { Store } from "../specs/stores/store.ts";
import { itemId, type ListedTask, parseTasks, untickTasks } from "../specs/tasks.ts";

const TEST_FIRST = /\b(TDD|test[- ]driven|test[- ]first|(failing )?tests? first)\b/i;
const NOT_SO = /\b(not|no|never|optional|without)\b|n['’]t\b/i;

/** Whether the project's own instructions say that tests come first. */
const worksTestFirst = (root: string): boolean =>
  ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md"]
    .map((name) => join(root, name))
    .flatMap((file) => (existsSync(file) ? readFileSync(file, "utf8").split(/[.\n]/) : []))
    .some((sentence) => TEST_FIRST.test(sentence) && !NOT_SO.test(sentence));

/** A delta that can't be read would lose scenarios without a word. */
function checkedScenarios(store: Store, { name, deltas }: Change): ApplyOrder["scenarios"] {
  const faults = [...deltas].flatMap(([id, text]) => parseDelta({ file: store.deltaRef(name, id), text }).faults);
  if (faults.length) throw new BadInput(faults.map(describeSpecFault).join("\n"));
  return scenariosOf(name, deltas).map(({ id, text }) => ({ id, text }));
}

/** The scenarios that verified runs have covered. */
const metIn = ({ state }: Change): string[] => Object.values(state.applied ?? {}).flatMap((run) => run.scenarios);

function itemsOf({ name, texts, items }: Change, phase: string | undefined): ListedTask[] {
  if (!items.length) throw new BadInput(`${name} has no task list yet. \`slipway sdd ff ${name}\` writes one.`);
  const phases = parseTasks(texts.tasks ?? "");
  const numbers = phases.map(({ title }, i) => /^(?:Phase\s+)?(\d+)\b/i.exec(title)?.[1] ?? `${i + 1}`);
  if (phase !== undefined && !numbers.includes(phase))
    throw new BadInput(`${name} has no phase ${phase}. Its phases are ${[...new Set(numbers)].join(", ")}.`);
  const open = phases
    .flatMap(({ tasks }, i) => (phase === undefined || numbers[i] === phase ? tasks : []))
    .filter(({ done }) => !done);
  if (!open.length)
    throw new BadInput(
      `Every item of ${phase === undefined ? "" : `phase ${phase} of `}${name} is ticked. To build more, add or untick one.`,
    );
  return open;
}

/** What to build of a change, and the request that the planner, the builders and the reviewers all read. */
export async function whatToApply(
  store: Store,
  change: Change,
  phase: string | undefined,
): Promise<Pick<ApplyOrder, "scenarios" | "optional" | "items" | "tdd"> & { request: string }> {
  const chosen = itemsOf(change, phase);
  const scenarios = checkedScenarios(store, change);
  const isLast = chosen.length === change.items.filter(({ done }) => !done).length;
  const met = metIn(change);
  const items = chosen.map(({ id, title, details }) => ({ id: itemId(id), text: `${title}\n${details}`.trim() }));
  const request = paragraphs(
    `Apply ${change.name}${phase === undefined ? "" : `, phase ${phase}`}`,
    section("Build these items of its task list", bullets(items.map(({ text }) => text))),
    !isLast && "Its other items come later. What only they bring about is not asked for now, whatever the specs say.",
    ...(["proposal", "specs", "design"] as const).map((name) =>
      section(`Its ${name}`, change.texts[name] && fenced(change.texts[name])),
    ),
  );
  return {
    request,
    scenarios,
    optional: scenarios.flatMap(({ id }) => (!isLast || met.includes(id) ? id : [])),
    items,
    tdd: (await readConfig(store)).tdd ?? worksTestFirst(store.root),
  };
}

export interface SpecEdits {
  /** The edits, as the words of an amendment. */
  words: string;
  edits: NonNullable<Parent["edits"]>;
  order: ApplyOrder;
}

/** How the specs of an apply run's change were edited since it began, if they were. */
export async function specEdits(state: RunState): Promise<SpecEdits | undefined> {
  const { sdd: order } = state;
  if (!order) return undefined;
  if (order.kind !== "apply")
    throw new BadInput(
      `Run ${state.run} builds nothing, so it can't be amended. Name an apply run with --run, or revise an artifact with \`slipway sdd continue --revise\`.`,
    );
  const store = await storeOf(state, order);
  await mustBeOpen(store, order.change);
  const change = await readChange(store, order.change);
  const scenarios = checkedScenarios(store, change);
  const built = [...metIn(change), ...(state.plan?.requirements ?? []).map(({ id }) => id)];
  const isLater = (id: string): boolean => order.optional.includes(id) && !built.includes(id);
  const before = new Map(order.scenarios.map(({ id, text }) => [id, text]));
  const edits = [
    ...scenarios.filter(({ id, text }) => before.get(id) !== text),
    ...order.scenarios.flatMap(({ id }) => (scenarios.some((one) => one.id === id) ? [] : { id, text: undefined })),
  ].filter(({ id }) => !isLater(id));
  const lines = edits.map(({ id, text }) => {
    if (!text) return `${id}: this scenario is removed, and its behaviour and tests go too. It read: ${before.get(id)}`;
    return `${id}: ${before.has(id) ? "this scenario now reads" : "a new scenario"}: ${text}`;
  });
  return edits.length ? { words: lines.join("\n"), edits, order: { ...order, scenarios } } : undefined;
}

/** Unticks the items that only this discarded run had built. */
export async function withdrawTicks(state: RunState): Promise<void> {
  if (state.sdd?.kind !== "apply" || !state.steps.has("tick")) return;
  const store = await storeOf(state, state.sdd);
  if (!(await store.isOpen(state.sdd.change))) return;
  const { name, texts, state: known } = await readChange(store, state.sdd.change);
  const { [state.run]: own, ...applied } = known.applied ?? {};
  const others = Object.values(applied).flatMap(({ items }) => items);
  const lost = own?.items.filter((id) => !others.includes(id)) ?? [];
  if (texts.tasks && lost.length) await store.write(name, "tasks", untickTasks(texts.tasks, lost));
  await store.updateState(name, { applied });
}
