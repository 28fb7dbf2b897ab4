import { PHASES, type Phase } from "../domain/sdd.ts";
import { digest } from "../workspace/location.ts";
import type { ChangeState, Store } from "./stores/store.ts";
import { type ListedTask, parseTasks } from "./tasks.ts";

export type Stage = Phase | "apply" | "verify" | "archive";

/** What each stage is made from. */
export const SOURCES: Record<Stage, Stage[]> = {
  explore: [],
  proposal: ["explore"],
  specs: ["proposal"],
  design: ["proposal"],
  tasks: ["specs", "design"],
  apply: ["specs", "tasks"],
  verify: ["specs", "apply"],
  archive: ["verify"],
};

/** A change as its store has it now. */
export interface Change {
  name: string;
  /** Each artifact that exists. The specs are all deltas, joined. */
  texts: Partial<Record<Phase, string>>;
  deltas: Map<string, string>;
  items: ListedTask[];
  state: ChangeState;
  skipSpecs: boolean;
}

export interface Standing {
  stage: Stage;
  status: "done" | "stale" | "failed" | "skipped" | "ready" | "blocked";
  /** The stages that block it, or that have changed since it was done. */
  because: Stage[];
}

export async function readChange(store: Store, name: string): Promise<Change> {
  const documents = ["explore", "proposal", "design", "tasks"] as const;
  const [deltas, state, { skipSpecs = false }, [explore, proposal, design, tasks]] = await Promise.all([
    store.deltas(name),
    store.state(name),
    store.options(name),
    Promise.all(documents.map(async (artifact) => (await store.read(name, artifact)) || undefined)),
  ]);
  const specs = [...deltas].map(([capability, text]) => `<!-- ${capability} -->\n${text}`).join("\n") || undefined;
  const items = parseTasks(tasks ?? "").flatMap((phase) => phase.tasks);
  return { name, texts: { explore, proposal, specs, design, tasks }, deltas, items, state, skipSpecs };
}

function fingerprint({ texts, items, state }: Change, stage: Stage): string {
  // Ticking an item is progress, and no edit of the list.
  if (stage === "tasks") return digest(items.map(({ id, title, details }) => [id, title, details]));
  if (stage === "apply") return digest(state.applied, items.filter(({ done }) => done).length);
  return digest(texts[stage as Phase]);
}

/** The state which records that a stage was done from the change as it is here. */
export const madeFrom = (change: Change, stage: Stage): ChangeState => ({
  [`${stage}-from`]: Object.fromEntries(SOURCES[stage].map((source) => [source, fingerprint(change, source)])),
});

function isDone({ texts, items, state }: Change, stage: Stage): boolean {
  if (stage === "apply") return items.length > 0 && items.every(({ done }) => done);
  return stage === "verify" ? state.verify !== undefined : texts[stage as Phase] !== undefined;
}

/** Exploring is optional, and so is whatever another tool's task list was written without. */
const isSkipped = ({ texts, skipSpecs }: Change, stage: Stage): boolean =>
  stage === "explore" || (stage === "specs" ? skipSpecs : PHASES.includes(stage as Phase) && texts.tasks !== undefined);

/** Where each stage of a change stands, in order. */
export function standingOf(change: Change): Standing[] {
  const found = new Map<Stage, Standing>();
  for (const [stage, sources] of Object.entries(SOURCES) as [Stage, Stage[]][]) {
    const having = (...statuses: Standing["status"][]): Stage[] =>
      sources.filter((source) => statuses.includes(found.get(source)?.status ?? "blocked"));
    const set = (status: Standing["status"], because: Stage[] = []): unknown =>
      found.set(stage, { stage, status, because });
    const recorded = change.state[`${stage}-from`];
    const changed = sources.filter((source) => recorded && recorded[source] !== fingerprint(change, source));
    // Code is built and verified against the artifacts as they are, stale or not.
    const stale = [...new Set([...changed, ...(PHASES.includes(stage as Phase) ? having("stale") : [])])];
    const missing = having("ready", "blocked", "failed");
    if (!isDone(change, stage)) {
      if (isSkipped(change, stage)) set("skipped");
      else set(missing.length ? "blocked" : "ready", missing);
    } else if (stage === "verify" && !change.state.verify?.passed && !stale.length) set("failed");
    else set(stale.length ? "stale" : "done", stale);
  }
  return [...found.values()];
}

/** The stages that can be taken now. A verification that failed, or is out of date, is due again. */
export function dueIn(change: Change): Stage[] {
  const due = standingOf(change).flatMap(({ stage, status }) =>
    status === "ready" || (stage === "verify" && (status === "failed" || status === "stale")) ? stage : [],
  );
  return due[0] === "specs" ? due.filter((stage) => stage === "specs" || stage === "design") : due.slice(0, 1);
}

/** The command that takes a change further. */
export function commandFor(store: Store, change: Change, isHosted = false): string {
  const [stage] = dueIn(change);
  const verb = PHASES.includes(stage as Phase) ? "continue" : stage;
  const flags = [
    store.kind !== "openspec" && `--store ${store.kind}`,
    isHosted && verb !== "archive" && "--agent host --detach",
  ];
  return ["slipway sdd", verb, change.name, ...flags].filter(Boolean).join(" ");
}
