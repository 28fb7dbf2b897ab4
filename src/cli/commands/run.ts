import { existsSync } from "node:fs";
import { BadInput } from "../../domain/errors.ts";
import type { Decision } from "../../domain/event.ts";
import { usesHost } from "../../domain/settings.ts";
import { liveOwner } from "../../journal/lock.ts";
import { send } from "../../journal/mailbox.ts";
import { Runs } from "../../journal/runs.ts";
import type { RunState } from "../../journal/state.ts";
import { checkAmendment, startAmendment } from "../../lifecycle/amend.ts";
import { conduct } from "../../lifecycle/conduct.ts";
import { readPlan } from "../../lifecycle/documents.ts";
import { layoutOf } from "../../lifecycle/layout.ts";
import { withJournal, withSite } from "../../lifecycle/own.ts";
import { specEdits } from "../../lifecycle/sdd-apply.ts";
import { type Flags, withFlags } from "../../lifecycle/settings.ts";
import { type Order, preflight, startRun } from "../../lifecycle/start.ts";
import { Repository } from "../../workspace/git/repository.ts";
import { type Location, mustLocate } from "../../workspace/location.ts";
import { readInput, readText } from "../../workspace/text.ts";
import { type Answer, type Common, EXIT, hasTerminal, tell } from "../output.ts";
import { interruption, startOwner, stopOwner } from "../owner.ts";
import { openProgress } from "../views/progress.ts";
import { describeStop, runAnswer } from "../views/summary.ts";

export type Options = Common & Flags & { detach?: boolean };

export async function readRequest(words: string[]): Promise<Pick<Order, "request" | "requestFile">> {
  const [first] = words;
  if (first === undefined) return {};
  if (words.length === 1 && first === "-") return { request: await readInput("request") };
  const isFile =
    words.length === 1 && (existsSync(first) || /^\S+\.(md|markdown|txt|rst|adoc|ya?ml)$|^\.{1,2}\/\S+$/i.test(first));
  return isFile ? { request: readText(first, "request"), requestFile: first } : { request: words.join(" ") };
}

/** Takes a run as far as it goes, here or in the background. */
export async function goOn(location: Location, id: string, { detach, json }: Options): Promise<Answer> {
  if (detach) {
    await startOwner(location, id);
    const state = new Runs(location.store).read(id);
    return runAnswer(location, state, json, EXIT[state.status]);
  }
  let current: RunState | undefined;
  const progress = await openProgress(() => current);
  // With a handler, a closed terminal no longer ends the process.
  process.on("SIGHUP", () => {});
  const state = await conduct(location, id, {
    stop: interruption(),
    watch(journal) {
      current = journal.state;
      tell([`Run ${id}`, ...(current.jobs.size ? [] : current.notes)].join("\n"));
      if (usesHost(current.settings)) tell("Its jobs wait for `slipway next` and `slipway submit`.");
      journal.listen(progress.show);
    },
    async ask(stop, run, signal) {
      if (!hasTerminal()) return undefined;
      progress.clear();
      const hungUp = new Promise<undefined>((resolve) => process.once("SIGHUP", () => resolve(undefined)));
      return Promise.race([hungUp, (await import("../ask.ts")).askAtTerminal(stop, run, signal)]);
    },
  }).finally(progress.clear);
  if (json) tell(describeStop(state) || `Run ${id} is ${state.status}. ${state.reason ?? ""}`.trim());
  return runAnswer(location, state, json, EXIT[state.status]);
}

export async function run(
  words: string[],
  options: Options & Pick<Order, "plan" | "flow" | "attach">,
): Promise<Answer> {
  const { location, id } = await startRun({ ...options, ...(await readRequest(words)), cwd: process.cwd() });
  return goOn(location, id, options);
}

/** Records new flags, and the user's decision if there is one, before the flow runs again. */
function prepare(location: Location, id: string, options: Options, decision?: Decision): Promise<void> {
  return withJournal(location, id, async (journal) => {
    const { stop, settings: before } = journal.state;
    const settings = withFlags(before, options);
    await preflight(settings, location.root);
    if (JSON.stringify(settings) !== JSON.stringify(before)) journal.record({ type: "settings", settings });
    if (stop && decision) journal.record({ type: "step", key: stop.key, value: decision });
  });
}

export async function resume(id: string | undefined, options: Options): Promise<Answer> {
  const location = await mustLocate(process.cwd());
  const state = new Runs(location.store).find(id, "change");
  if (state.status === "discarded") throw new BadInput(`Run ${state.run} was discarded, so it can't be resumed.`);
  if (state.status === "verified" || state.status === "accepted") return runAnswer(location, state, options.json);
  await prepare(location, state.run, options);
  return goOn(location, state.run, options);
}

export async function approve(
  id: string | undefined,
  options: Options & { comment?: string; plan?: string; answer?: string[] },
): Promise<Answer> {
  const location = await mustLocate(process.cwd());
  const runs = new Runs(location.store);
  const state = runs.find(id, "change");
  const { comment, answer: answers } = options;
  if (!state.stop || state.status === "discarded" || state.status === "accepted")
    throw new BadInput(`Run ${state.run} is ${state.status}, and waits for no approval.`);
  if (state.stop.questions ? comment !== undefined || options.plan : answers) {
    throw new BadInput(
      state.stop.questions
        ? "There is no plan yet: the planner has questions, which --answer answers."
        : "The planner has no question: --answer has nothing to answer.",
    );
  }
  if (state.stop.waits && options.plan) throw new BadInput(`--plan has no plan to replace. ${state.stop.waits}`);
  if (comment !== undefined && (options.plan || !comment.trim()))
    throw new BadInput("--comment needs words, and can't go with --plan.");
  const plan = options.plan
    ? readPlan(options.plan, await layoutOf(new Repository(location), state.snapshot, state.parent))
    : undefined;
  const decision: Decision = comment === undefined ? { kind: "approve", plan, answers } : { kind: "comment", comment };
  const owner = liveOwner(runs.folder(state.run));
  if (owner && (await send(owner, "decide", decision)))
    return runAnswer(location, { ...runs.read(state.run), stop: undefined }, options.json);
  await prepare(location, state.run, options, decision);
  return goOn(location, state.run, options);
}

export async function amend(words: string[], options: Options & { run?: string }): Promise<Answer> {
  const location = await mustLocate(process.cwd());
  const runs = new Runs(location.store);
  const named = options.run === undefined && runs.all().some(({ run: id }) => id === words[0]);
  const { run: id } =
    named || options.run ? runs.find(named ? words[0] : options.run, "change") : runs.find(undefined, "amend");
  const { request = "" } = await readRequest(words.slice(named ? 1 : 0));
  const edited = await specEdits(runs.read(id));
  await checkAmendment(location, runs.read(id), edited?.words ?? request, options);
  if (request && runs.read(id).sdd)
    tell("Words don't change the specs. If they alter a requirement, edit it there too.");
  await settle(location, id);
  return goOn(location, await startAmendment(location, runs.read(id), request, options, edited), options);
}

/** Stops a run. An owner that was killed leaves orphans and unsaved files, which taking the run over deals with. */
async function settle(location: Location, id: string): Promise<void> {
  await stopOwner(location, id);
  await withJournal(location, id, (journal) => withSite(location, journal, new AbortController(), async () => {}));
}

export async function stop(id: string | undefined, options: Common): Promise<Answer> {
  const location = await mustLocate(process.cwd());
  const runs = new Runs(location.store);
  const { run: found } = runs.find(id, "change");
  await settle(location, found);
  return runAnswer(location, runs.read(found), options.json);
}
