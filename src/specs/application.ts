import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import type { ApplyOrder } from "../domain/sdd.ts";
import { bullets, fenced, paragraphs, section } from "../domain/wording.ts";
import { readConfig } from "./change.ts";
import { parseDelta } from "./delta.ts";
import { describeSpecFault } from "./faults.ts";
import type { Change } from "./progress.ts";
import { scenariosOf } from "./scenarios.ts";
import type { Store } from "./stores/store.ts";
import { itemId, type ListedTask, parseTasks } from "./tasks.ts";

const TEST_FIRST = /\b(TDD|test[- ]driven|test[- ]first|(failing )?tests? first)\b/i;
const NOT_SO = /\b(not|no|never|optional|without)\b|n['’]t\b/i;

/** Whether the project's own instructions say that tests come first. */
const worksTestFirst = (root: string): boolean =>
  ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md"]
    .map((name) => join(root, name))
    .flatMap((file) => (existsSync(file) ? readFileSync(file, "utf8").split(/[.\n]/) : []))
    .some((sentence) => TEST_FIRST.test(sentence) && !NOT_SO.test(sentence));

/** A delta that can't be read would lose scenarios without a word. */
export function checkedScenarios(store: Store, { name, deltas }: Change): ApplyOrder["scenarios"] {
  const faults = [...deltas].flatMap(([id, text]) => parseDelta({ file: store.deltaRef(name, id), text }).faults);
  if (faults.length) throw new BadInput(faults.map(describeSpecFault).join("\n"));
  return scenariosOf(name, deltas);
}

/** The scenarios that verified runs have covered. */
export const metIn = ({ state }: Change): string[] =>
  Object.values(state.applied ?? {}).flatMap((run) => run.scenarios);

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

const QUOTED = ["proposal", "specs", "design"] as const;
const OLDER_COPIES = "Any copy of these under openspec/ in your workspace is older. The user's own is as above.";

const quoted = ({ texts }: Change, name: (typeof QUOTED)[number]): string =>
  section(`Its ${name}`, texts[name] && fenced(texts[name]));

/** An earlier request for this change, with its artifacts as the user has edited them since. */
export function refreshed(request: string, change: Change): string {
  const current = request.replace(/^## Its (proposal|specs|design)\n\n(`{3,})\n.*?\n\2$/gms, (_, name) =>
    quoted(change, name),
  );
  return paragraphs(current, !current.includes(OLDER_COPIES) && OLDER_COPIES);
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
    ...QUOTED.map((name) => quoted(change, name)),
  );
  return {
    request,
    scenarios,
    optional: scenarios.flatMap(({ id }) => (!isLast || met.includes(id) ? id : [])),
    items,
    tdd: (await readConfig(store)).tdd ?? worksTestFirst(store.root),
  };
}
