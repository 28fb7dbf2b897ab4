import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { recover } from "../build/jobs/saving.ts";
import type { Owned } from "../build/run.ts";
import { BadInput } from "../domain/errors.ts";
import type { Commit } from "../domain/job.ts";
import type { Plan } from "../domain/plan.ts";
import type { Settings } from "../domain/settings.ts";
import { Checker } from "../gates/checker.ts";
import { Journal } from "../journal/journal.ts";
import { liveOwner } from "../journal/lock.ts";
import { type Mailbox, openMailbox } from "../journal/mailbox.ts";
import { Runs } from "../journal/runs.ts";
import { type RunState, refOf } from "../journal/state.ts";
import { Repository } from "../workspace/git/repository.ts";
import { type Location, locate } from "../workspace/location.ts";
import { openSite, type Site } from "../workspace/site.ts";

export interface Terms {
  settings(): Settings;
  plan(): Plan | undefined;
  logs: string;
  note(text: string): void;
  signal: AbortSignal;
}

export const siteFor = (repository: Repository, name: string, snapshot: Commit, terms: Terms): Promise<Site> =>
  openSite(repository, { ...terms, name, snapshot, setup: () => terms.settings().setup ?? terms.plan()?.setup });

export const checkerFor = (site: Site, base: Commit, terms: Terms): Checker =>
  new Checker({ ...terms, site, base, planned: () => terms.plan()?.test });

export const termsOf = (state: RunState, folder: string, note: Terms["note"], signal: AbortSignal): Terms => ({
  settings: () => state.settings,
  plan: () => state.plan ?? state.given,
  logs: join(folder, "logs"),
  note,
  signal,
});

/** The run's own checkout has the ignored files that its workspaces need, wherever a command was typed. */
export async function repositoryOf(location: Location, { root, run }: RunState): Promise<Repository> {
  const home = root !== location.root && existsSync(root) ? await locate(root) : undefined;
  return new Repository(home?.commonDir === location.commonDir ? home : location, refOf(run, "held"));
}

/** An owner whose run has ended lets go in a moment, and whoever saw the ending shouldn't be refused meanwhile. */
async function takeOver(runs: Runs, id: string): Promise<Mailbox> {
  const folder = runs.folder(id);
  for (let waits = 0; ; waits++) {
    const mailbox = await openMailbox(folder);
    if (mailbox) return mailbox;
    const owner = liveOwner(folder);
    if (owner && (waits >= 40 || runs.read(id).status === "running")) {
      throw new BadInput(
        `Run ${id} is already running in process ${owner.pid}. Follow it with \`slipway status --follow\`, or end it with \`slipway stop\`.`,
      );
    }
    await sleep(50);
  }
}

/** Holds a run's lock while `use` works on its journal. */
export async function withJournal<T>(
  location: Location,
  id: string,
  use: (journal: Journal, mailbox: Mailbox) => Promise<T>,
): Promise<T> {
  const runs = new Runs(location.store);
  const mailbox = await takeOver(runs, id);
  let journal: Journal | undefined;
  try {
    journal = new Journal(runs.folder(id));
    return await use(journal, mailbox);
  } finally {
    journal?.close();
    await mailbox.close();
  }
}

/** Takes a run over: ends a dead owner's orphans, saves their files, and lends `use` all that running checks takes. */
export async function withSite<T>(
  location: Location,
  journal: Journal,
  stop: AbortController,
  use: (owned: Owned, terms: Terms) => Promise<T>,
): Promise<T> {
  const { state } = journal;
  const { signal } = stop;
  setMaxListeners(0, signal);
  const terms = termsOf(state, journal.folder, (text) => journal.note(text), signal);
  const site = await siteFor(await repositoryOf(location, state), state.run, state.snapshot, terms);
  const owned = {
    ...site,
    journal,
    state,
    checker: checkerFor(site, state.snapshot, terms),
    signal,
    halt: (reason: Error) => stop.abort(reason),
  };
  try {
    await recover(owned);
    return await use(owned, terms);
  } finally {
    await site.close();
  }
}
