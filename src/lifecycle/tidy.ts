import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Owned } from "../build/run.ts";
import { BadInput, Halt } from "../domain/errors.ts";
import type { Journal } from "../journal/journal.ts";
import { liveOwner, startTime } from "../journal/lock.ts";
import { Runs } from "../journal/runs.ts";
import { isOpen, type RunState, refOf } from "../journal/state.ts";
import { isEmptyFolder, remove, sizeOf } from "../workspace/disk.ts";
import { Repository } from "../workspace/git/repository.ts";
import type { Location } from "../workspace/location.ts";
import { workspacesOf } from "../workspace/site.ts";
import { settleLanding } from "./accept/landing.ts";
import { openHome, openLock, saveOpened } from "./open.ts";
import { withJournal, withSite } from "./own.ts";

type OnNote = (text: string) => void;

const foldersOf = (location: Location, id: string): string[] => [
  openHome(location, id),
  ...[id, `open.${id}`].map((name) => workspacesOf({ location }, name)),
];

export async function removeWorkspaces(run: Owned): Promise<void> {
  await saveOpened(run, run.state, (text) => run.journal.note(text));
  for (const folder of foldersOf(run.repository.location, run.state.run)) await remove(folder);
}

/** Owns a run in order to close or tidy it, once any `accept` that was cut short has been finished or undone. */
export function closing(
  location: Location,
  id: string,
  stop: AbortController,
  onNote: OnNote,
  use: (journal: Journal) => Promise<void>,
): Promise<RunState> {
  return withJournal(location, id, async (journal, mailbox) => {
    mailbox.on("stop", () => stop.abort(new Halt("interrupted", "It was stopped.")));
    journal.listen((entry) => entry.type === "note" && onNote(entry.text));
    await settleLanding(journal);
    await use(journal);
    return journal.state;
  });
}

/** Closes a run without landing it. Its refs stay, so this loses nothing. */
export function discard(location: Location, id: string, onNote: OnNote): Promise<RunState> {
  const stop = new AbortController();
  return closing(location, id, stop, onNote, async (journal) => {
    if (journal.state.status === "accepted") throw new BadInput(`Run ${id} was accepted, so it can't be discarded.`);
    await withSite(location, journal, stop, removeWorkspaces);
    journal.record({ type: "status", status: "discarded" });
  });
}

export interface Freed {
  what: string;
  path: string;
  bytes: number;
}

/** Something that `clean` can free, and what must be done before it goes. */
interface Spare {
  what: string;
  paths: string[];
  first?: () => Promise<unknown>;
}

const startingWith = (folder: string, prefix: string): string[] =>
  existsSync(folder) ? readdirSync(folder).flatMap((name) => (name.startsWith(prefix) ? join(folder, name) : [])) : [];

function sharedByRuns({ cache, store }: Location): Spare[] {
  return [
    {
      what: "installed packages and caches",
      paths: ["installs", "packages", "build"].map((name) => join(cache, name)),
    },
    {
      what: "remembered baselines, `slipway verify` logs and scratch files",
      paths: ["baselines", "verify", "index."].flatMap((prefix) => startingWith(store, prefix)),
    },
  ];
}

function leftBy(location: Location, state: RunState, closed: boolean, onNote: OnNote): Spare[] {
  const { run } = state;
  const stop = new AbortController();
  const workspaces = {
    what: `workspaces of ${run}`,
    paths: foldersOf(location, run),
    first: () => closing(location, run, stop, onNote, (journal) => withSite(location, journal, stop, removeWorkspaces)),
  };
  if (!closed || isOpen(state)) return [workspaces];
  const deleteRefs = async (): Promise<void> => {
    const repository = new Repository(location);
    const refs = await repository.git(["for-each-ref", "--format=%(refname)", refOf(run, "")]);
    // The user's own edits are in no accepted commit, and may have been saved only a moment ago.
    const ours = refs.split("\n").filter((ref) => ref && !ref.startsWith(refOf(run, "edits/")));
    if (ours.length)
      await repository.git(["update-ref", "--stdin"], { input: ours.map((ref) => `delete ${ref}\n`).join("") });
  };
  const paths = [new Runs(location.store).folder(run)];
  return [workspaces, { what: `journal, logs and refs of ${run}`, paths, first: deleteRefs }];
}

/** Deletes all that a closed run left: its workspaces, refs, journal and logs. The user's own edits stay. */
export async function forget(location: Location, id: string, onNote: OnNote): Promise<void> {
  const state = { ...new Runs(location.store).read(id), status: "discarded" } as const;
  for (const { paths, first } of leftBy(location, state, true, onNote)) {
    await first?.();
    for (const path of paths) await remove(path);
  }
}

/** Frees what no live process is using. With `closed`, accepted and discarded runs go too, with their refs and receipts. */
export async function clean(
  location: Location,
  { dryRun, closed = false }: { dryRun?: boolean; closed?: boolean },
  onNote: OnNote,
): Promise<Freed[]> {
  const runs = new Runs(location.store);
  const all = runs.all();
  const idle = all.filter(({ run }) => ![runs.folder(run), openLock(location, run)].some(liveOwner));
  const verifying = startingWith(workspacesOf({ location }, ""), "verify.");
  const verified = verifying.filter((folder) => !startTime(Number(folder.split(".").at(-1))));
  const isQuiet = idle.length === all.length && verified.length === verifying.length;
  // What needs no saving goes first, which on a full disk makes the room to save the rest.
  const spares: Spare[] = [
    { what: "workspaces of `slipway verify`", paths: verified },
    ...(isQuiet ? sharedByRuns(location) : []),
    ...idle.flatMap((state) => leftBy(location, state, closed, onNote)),
  ];
  const freed: Freed[] = [];
  for (const { what, paths, first } of spares) {
    const present = paths.filter((path) => existsSync(path) && !isEmptyFolder(path));
    for (const path of present) freed.push({ what, path, bytes: await sizeOf(path) });
    if (dryRun || !present.length) continue;
    await first?.();
    for (const path of present) await remove(path);
  }
  return freed;
}
