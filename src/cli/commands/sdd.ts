import { relative } from "node:path";
import { BadInput } from "../../domain/errors.ts";
import { PHASES, type Phase, ROUNDS, type SddOrder, type StoreKind } from "../../domain/sdd.ts";
import type { RunState } from "../../journal/state.ts";
import { describeOpen, openAmong, runsOf } from "../../lifecycle/sdd-runs.ts";
import { startRun } from "../../lifecycle/start.ts";
import { whatToApply } from "../../specs/application.ts";
import { readConfig } from "../../specs/change.ts";
import { type Change, commandFor, dueIn, readChange, standingOf } from "../../specs/progress.ts";
import { changeName, type Store } from "../../specs/stores/store.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, hasTerminal, tell } from "../output.ts";
import { chosenChange, chosenStore } from "../sdd-store.ts";
import { goOn, type Options as RunOptions, readRequest, resume } from "./run.ts";
import { abort } from "./sdd-abort.ts";

type Options = RunOptions & { store?: StoreKind; topic?: string[] };

/** An order without what the store tells. */
type Wish<O = SddOrder> = O extends SddOrder ? Omit<O, "store" | "root" | "test"> : never;

const asks = ({ yes, json, detach }: Options): boolean => hasTerminal() && !yes && !json && !detach;

async function start(store: Store, wish: Wish, request: string, options: Options): Promise<Answer> {
  const cwd = process.cwd();
  const [{ root }, { test_command: test }] = await Promise.all([mustLocate(cwd), readConfig(store)]);
  const sdd = { ...wish, store: store.kind, root: relative(root, store.root), test };
  const { location, id } = await startRun({ ...options, cwd, request, sdd });
  return goOn(location, id, options);
}

/** The change's open run, if `allowed` holds for it. Any other is in the way. */
async function openRun(
  store: Store,
  change: string,
  allowed: (state: RunState) => boolean,
): Promise<RunState | undefined> {
  const open = openAmong(runsOf(await mustLocate(process.cwd()), store, change));
  const other = open.find((state) => !allowed(state));
  if (other) throw new BadInput(describeOpen(other));
  return open.at(-1);
}

const isApplying = ({ sdd }: RunState): boolean => sdd?.kind === "apply";

/** Has artifacts written, and then at a terminal asks what comes next. */
async function write(
  store: Store,
  { name: change, state }: Pick<Change, "name" | "state">,
  rounds: Phase[][],
  options: Options,
  comment?: string,
): Promise<Answer> {
  await openRun(store, change, isApplying);
  const wish = { kind: "plan", change, rounds, topics: options.topic ?? [], comment } as const;
  const answer = await start(store, wish, state.request ?? change, options);
  if (answer.exit || !asks(options)) return answer;
  tell(`\n${answer.text}\n`);
  const written = await readChange(store, change);
  const choice = await (await import("../sdd-ask.ts")).askBetweenPhases(written, rounds.flat());
  const again = { ...options, store: store.kind, topic: undefined };
  if (!choice) return { json: undefined, text: "" };
  if (choice === "abort") return abort(change, again);
  return proceed(change, choice === "go" ? again : { ...again, ...choice });
}

export async function init(options: Options): Promise<Answer> {
  return start(await chosenStore(options.store), { kind: "init" }, "Describe the project", options);
}

export async function explore(topics: string[], options: Options & { change?: string }): Promise<Answer> {
  if (topics.some((topic) => !topic.trim())) throw new BadInput("A topic is empty. Say what should be explored.");
  const store = await chosenStore(options.store);
  const request = topics.join("\n");
  if (options.change === undefined) return start(store, { kind: "explore", topics }, request, options);
  const { name, state, texts } = await readChange(store, changeName(options.change));
  const change = { name, state: { request: texts.proposal ? undefined : request, ...state } };
  return write(store, change, [["explore"]], { ...options, topic: topics }, texts.explore && "");
}

/** The change with the user's words as its request. One that has a proposal has had its say. */
async function requested(store: Store, name: string, words: string[]): Promise<Change> {
  const change = await readChange(store, changeName(name));
  if (change.texts.proposal ?? change.texts.tasks)
    throw new BadInput(`${name} already exists. Go on with \`${commandFor(store, change)}\`.`);
  const { request = change.state.request } = await readRequest(words);
  return { ...change, state: { ...change.state, request } };
}

export async function begin(name: string, words: string[], options: Options): Promise<Answer> {
  const store = await chosenStore(options.store);
  const change = await requested(store, name, words);
  const rounds: Phase[][] = change.texts.explore ? [["proposal"]] : [["explore"], ["proposal"]];
  return write(store, change, asks(options) ? rounds.slice(0, 1) : rounds, options);
}

const nothingToDo = (store: Store, change: Change, why: string): Answer => {
  const next = commandFor(store, change);
  return { json: { change: change.name, store: store.kind, next }, text: `${why}\nNext: ${next}` };
};

export async function ff(name: string | undefined, words: string[], options: Options): Promise<Answer> {
  const store = await chosenStore(options.store);
  const change =
    name && words.length
      ? await requested(store, name, words)
      : await readChange(store, await chosenChange(store, name));
  const missing = standingOf(change).flatMap(({ stage, status }) =>
    status === "ready" || status === "blocked" ? stage : [],
  );
  const rounds = ROUNDS.map((round) => round.filter((phase) => missing.includes(phase))).filter(({ length }) => length);
  return rounds.length
    ? write(store, change, rounds, options)
    : nothingToDo(store, change, `${change.name} is fully planned.`);
}

export async function proceed(
  name: string | undefined,
  options: Options & { revise?: Phase; comment?: string },
): Promise<Answer> {
  const { revise, comment } = options;
  if (comment !== undefined && !revise) throw new BadInput("--comment goes with --revise, which names the artifact.");
  const store = await chosenStore(options.store);
  const change = await readChange(store, await chosenChange(store, name));
  if (revise && !change.texts[revise]) throw new BadInput(`${change.name} has no ${revise} to revise.`);
  if (revise) return write(store, change, [[revise]], options, comment ?? "");
  const open = await openRun(store, change.name, () => true);
  if (open?.status === "paused" || open?.status === "interrupted") return resume(open.run, options);
  const due = dueIn(change);
  const phases = PHASES.filter((phase) => due.includes(phase));
  if (phases.length) return write(store, change, [phases], options);
  if (due.includes("apply")) return apply(change.name, options);
  if (due.includes("verify")) return verify(change.name, options);
  return nothingToDo(store, change, `${change.name} has passed its verification.`);
}

export async function apply(name: string | undefined, options: Options & { phase?: string }): Promise<Answer> {
  const store = await chosenStore(options.store);
  const change = await readChange(store, await chosenChange(store, name));
  await openRun(store, change.name, () => false);
  const { request, ...what } = await whatToApply(store, change, options.phase);
  for (const { stage, status, because } of standingOf(change))
    if (status === "stale") tell(`Warning: ${stage} is stale, after a change to ${because.join(" and ")}.`);
  return start(store, { kind: "apply", change: change.name, ...what }, request, options);
}

export async function verify(name: string | undefined, options: Options): Promise<Answer> {
  const store = await chosenStore(options.store);
  const change = await readChange(store, await chosenChange(store, name));
  if (!change.items.length && !change.deltas.size)
    throw new BadInput(`${change.name} has no specs and no tasks, so there is nothing to verify.`);
  const open = await openRun(store, change.name, (state) => isApplying(state) && state.status === "verified");
  const applied = open?.proof && { run: open.run, commit: open.proof.commit };
  return start(store, { kind: "verify", change: change.name, applied }, `Verify ${change.name}`, options);
}
