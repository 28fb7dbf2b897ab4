import { appendFileSync, readFileSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import { type Entry, type Event, JOURNAL_VERSION, type Started } from "../domain/event.ts";
import { apply, begin, type RunState } from "./state.ts";

export const journalFile = (folder: string): string => join(folder, "journal.jsonl");

/** The whole entries from a byte offset on. A last line with no newline is torn, or still being written. */
export function readEntries(folder: string, offset = 0): { entries: Entry[]; end: number } {
  const bytes = readFileSync(journalFile(folder));
  const end = bytes.lastIndexOf("\n") + 1;
  const entries = bytes
    .toString("utf8", offset, end)
    .split("\n")
    .flatMap((line): Entry[] => {
      try {
        return [JSON.parse(line)];
      } catch {
        // What a lost entry recorded is done again, so a damaged line costs time and nothing else.
        return [];
      }
    });
  return { entries, end };
}

export function fold(folder: string, [first, ...rest]: readonly Entry[]): RunState {
  if (first?.type !== "started")
    throw new BadInput(`${journalFile(folder)} is damaged: it doesn't begin with the start of a run.`);
  if (first.version > JOURNAL_VERSION)
    throw new BadInput(`Run ${first.run} was made by a newer slipway. Upgrade to open it.`);
  const state = begin(first);
  for (const entry of rest) apply(state, entry);
  return state;
}

/** The writing side of a run's journal. Only the run's owner holds one. */
export class Journal {
  readonly folder: string;
  readonly state: RunState;
  readonly #listeners: ((entry: Entry) => void)[] = [];
  #size: number;
  #closed = false;

  constructor(folder: string) {
    const { entries, end } = readEntries(folder);
    truncateSync(journalFile(folder), end);
    this.folder = folder;
    this.state = fold(folder, entries);
    this.#size = end;
  }

  static start(folder: string, started: Omit<Started, "version">, notes: readonly string[]): void {
    const events: Event[] = [
      { type: "started", version: JOURNAL_VERSION, ...started },
      ...notes.map((text) => ({ type: "note", text }) as const),
    ];
    const draft = join(folder, "draft");
    writeFileSync(draft, events.map((event) => `${JSON.stringify({ ...event, at: Date.now() })}\n`).join(""), {
      mode: 0o600,
    });
    renameSync(draft, journalFile(folder));
  }

  listen(listener: (entry: Entry) => void): void {
    this.#listeners.push(listener);
  }

  /** Work that was cut short must not write once another process may own the run. */
  close(): void {
    this.#closed = true;
  }

  record(event: Event): void {
    if (this.#closed) return;
    const entry = { ...event, at: Date.now() };
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    try {
      appendFileSync(journalFile(this.folder), line);
    } catch (error) {
      // A full disk can take half a line, which would swallow the next entry.
      truncateSync(journalFile(this.folder), this.#size);
      throw error;
    }
    this.#size += line.length;
    apply(this.state, entry);
    for (const listener of this.#listeners) listener(entry);
  }

  note(text: string): void {
    if (!this.state.notes.has(text)) this.record({ type: "note", text });
  }

  /** Does `work` once in the life of the run: after a restart its recorded value comes back instead. */
  async step<T>(key: string, work: () => Promise<T>): Promise<T> {
    if (this.state.steps.has(key)) return this.state.steps.get(key) as T;
    const value = await work();
    this.record({ type: "step", key, value });
    return value;
  }
}
