import { BadInput } from "../domain/errors.ts";
import type { Parent } from "../domain/event.ts";
import type { ApplyOrder } from "../domain/sdd.ts";
import { storeOf } from "../flows/sdd/project.ts";
import type { RunState } from "../journal/state.ts";
import { checkedScenarios, metIn, refreshed } from "../specs/application.ts";
import { mustBeOpen } from "../specs/change.ts";
import { readChange } from "../specs/progress.ts";
import { differenceOf } from "../specs/scenarios.ts";
import { untickTasks } from "../specs/tasks.ts";

export interface SpecEdits {
  /** The run's request, with the specs as they now read. */
  request: string;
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
    const old = before.get(id);
    if (!old) return `${id}: a new scenario: ${text}`;
    return `${id}: this scenario now reads ${differenceOf(old, text) || `thus: ${text}`}`;
  });
  const request = refreshed(state.request ?? "", change);
  return edits.length ? { request, words: lines.join("\n"), edits, order: { ...order, scenarios } } : undefined;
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
