import { BadInput } from "../domain/errors.ts";
import type { Parent } from "../domain/event.ts";
import type { Commit } from "../domain/job.ts";
import { paragraphs } from "../domain/wording.ts";
import { Journal } from "../journal/journal.ts";
import { Runs } from "../journal/runs.ts";
import { buildsNothing, type RunState, refOf, unfinishedWork } from "../journal/state.ts";
import { amendedRequest } from "../plan/amendment.ts";
import { snapshot, surroundingsOf } from "../workspace/git/checkout.ts";
import { Repository } from "../workspace/git/repository.ts";
import type { Location } from "../workspace/location.ts";
import type { SpecEdits } from "./sdd-apply.ts";
import { type Flags, withFlags } from "./settings.ts";
import { preflight } from "./start.ts";

function parentFrom(state: RunState, words: string, landed: Commit | undefined): Parent {
  const skeleton = state.steps.get("skeleton") as Commit | undefined;
  // A run that was itself an amendment, and built nothing, passes on what it inherited.
  if (!skeleton && state.parent?.plan)
    return { ...state.parent, run: state.run, words: amendedRequest(state.parent.words, words) };
  return {
    run: state.run,
    words,
    plan: state.plan ?? state.given,
    commit: landed ?? state.proof?.commit ?? state.combined ?? skeleton,
    checkpoints: [...state.checkpoints.values()],
    verdicts: [...state.tasks.values()].flatMap(({ verdicts }) => [...verdicts.values()]),
    retests: landed ? [] : (state.proof?.promises.retests ?? state.parent?.retests ?? []),
    promised: landed ? undefined : state.promised,
    unfinished: landed ? {} : unfinishedWork(state),
  };
}

/** Throws, before the run is stopped for it, if an amendment can't be made. */
export async function checkAmendment(location: Location, state: RunState, words: string, flags: Flags): Promise<void> {
  if (!words.trim())
    throw new BadInput(
      `The amendment is empty. Say what should be different${state.sdd ? ", or edit a scenario that this run covers" : ""}.`,
    );
  if (buildsNothing(state))
    throw new BadInput(`Run ${state.run} builds nothing, so it can't be amended. Start a new run.`);
  if (state.status === "discarded") throw new BadInput(`Run ${state.run} was discarded, so it can't be amended.`);
  await preflight(withFlags(state.settings, flags), location.root);
}

/** Starts a child run from a run's latest tree, or from the checkout if that run was accepted into it. */
export async function startAmendment(
  location: Location,
  state: RunState,
  given: string,
  flags: Flags,
  edited?: SpecEdits,
): Promise<string> {
  const repository = new Repository(location);
  const { secrets } = await surroundingsOf(repository);
  const [said, specs] = [secrets.redact(given), secrets.redact(edited)];
  const words = paragraphs(said, specs?.words);
  const inCheckout = state.status === "accepted" && !state.landing?.branch;
  const base = inCheckout ? await snapshot(repository) : { head: state.head, snapshot: state.snapshot };
  const inherited = parentFrom(state, words, inCheckout ? base.snapshot : undefined);
  const edits = [...(inherited.edits ?? []), ...(specs?.edits ?? [])];
  const parent = edits.length ? { ...inherited, edits, said: paragraphs(inherited.said, said) } : inherited;
  const runs = new Runs(location.store);
  const id = runs.claim(state.sdd ? `amend ${state.sdd.change}` : words);
  await repository.setRef(refOf(id, "snapshot"), base.snapshot);
  await repository.setRef(refOf(id), parent.commit ?? base.snapshot);
  const { flow, attachments } = state;
  const request = state.request && amendedRequest(specs?.request ?? state.request, words);
  Journal.start(
    runs.folder(id),
    {
      run: id,
      flow,
      request,
      attachments,
      settings: withFlags(state.settings, flags),
      root: location.root,
      ...base,
      parent,
      sdd: specs?.order ?? state.sdd,
    },
    [`It amends run ${state.run}.`],
  );
  return id;
}
