import { statSync } from "node:fs";
import type { Entry } from "../domain/event.ts";
import { fold, journalFile, readEntries } from "../journal/journal.ts";
import { liveOwner } from "../journal/lock.ts";
import type { Runs } from "../journal/runs.ts";
import { apply, type RunState } from "../journal/state.ts";

export interface Reading {
  version: string;
  state: RunState;
  entries: readonly Entry[];
}

/** Changes when the journal grows, and when the run gains or loses its owner. */
export const versionOf = (folder: string): string =>
  `${statSync(journalFile(folder)).size}.${liveOwner(folder)?.pid ?? 0}`;

/** Follows one run's journal, and folds only what is new in it. */
export function follow(runs: Runs, id: string): () => Reading {
  const folder = runs.folder(id);
  let { entries, end } = readEntries(folder);
  const state = fold(folder, entries);
  let latest: Reading | undefined;
  return () => {
    const version = versionOf(folder);
    if (latest?.version === version) return latest;
    const more = readEntries(folder, end);
    for (const entry of more.entries) apply(state, entry);
    entries = entries.concat(more.entries);
    end = more.end;
    latest = { version, entries, state: state.status === "running" && !liveOwner(folder) ? runs.read(id) : state };
    return latest;
  };
}
