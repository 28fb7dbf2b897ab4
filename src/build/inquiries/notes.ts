import { statSync } from "node:fs";
import { join } from "node:path";
import type { Citation } from "../../domain/result.ts";
import { bullets, clip, paragraphs, section, some } from "../../domain/wording.ts";
import { Runs } from "../../journal/runs.ts";
import type { RunState } from "../../journal/state.ts";
import { git } from "../../workspace/git/git.ts";
import type { Run } from "../run.ts";

/** The step that holds a `learn` run's notes. */
export const NOTES = "notes";

const LARGEST_NOTES = 24_000;

export interface Note {
  topic: string;
  text: string;
  /** `blob` is the file as it was when the note was written. */
  citations: (Citation & { blob: string })[];
  /** The cited files that have changed since. */
  changed?: string[];
}

export const notesOf = ({ steps }: RunState): Note[] => (steps.get(NOTES) as Note[] | undefined) ?? [];

/** The notes, held against the checkout's files as they are now. */
export async function withChanges(root: string, notes: readonly Note[]): Promise<Note[]> {
  const cited = new Set(notes.flatMap(({ citations }) => citations.map(({ file }) => file)));
  const present = [...cited].filter((file) => statSync(join(root, file), { throwIfNoEntry: false })?.isFile());
  const blobs = present.length ? (await git(["hash-object", "--", ...present], { cwd: root })).split("\n") : [];
  return notes.map((note) => ({
    ...note,
    changed: [
      ...new Set(note.citations.flatMap(({ file, blob }) => (blobs[present.indexOf(file)] === blob ? [] : file))),
    ],
  }));
}

/** What this repository's `learn` runs found out, the newest first. A later note on a topic replaces an earlier one. */
export function earlierNotes({ repository, state }: Run): Promise<Note[]> {
  const runs = new Runs(repository.location.store).all().filter(({ status }) => status !== "discarded");
  const byTopic = new Map(runs.flatMap(notesOf).map((note) => [note.topic.toLowerCase(), note]));
  return withChanges(state.root, [...byTopic.values()].reverse());
}

export const describeCitations = (citations: readonly Citation[]): string =>
  bullets(citations.map(({ file, line, says }) => `${file}:${line}: ${says}`));

export const describeNote = ({ topic, text, citations, changed }: Note): string =>
  paragraphs(
    `### ${topic}`,
    !!changed?.length && `STALE: ${some(changed)} changed since this was written.`,
    text,
    describeCitations(citations),
  );

export const notesSection = (notes: readonly Note[]): string =>
  section("Notes from earlier study of this project", clip(paragraphs(...notes.map(describeNote)), LARGEST_NOTES));
