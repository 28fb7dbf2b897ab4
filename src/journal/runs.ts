import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import { fold, journalFile, readEntries } from "./journal.ts";
import { liveOwner } from "./lock.ts";
import { buildsNothing, isOpen, type RunState } from "./state.ts";

/** A repository's runs, kept in its common git directory. */
export class Runs {
  readonly #folder: string;

  constructor(store: string) {
    this.#folder = join(store, "runs");
  }

  folder(id: string): string {
    return join(this.#folder, id);
  }

  /** Claims a new id, made of the date and the request's first words. */
  claim(words: string): string {
    const today = new Date();
    const date = new Date(today.getTime() - today.getTimezoneOffset() * 60_000)
      .toISOString()
      .slice(0, 10)
      .replaceAll("-", "");
    const slug = words
      .slice(0, 400)
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? ["run"];
    const name = `${date}-${slug.slice(0, 4).join("-").slice(0, 32).replace(/-$/, "")}`;
    mkdirSync(this.#folder, { recursive: true });
    for (let n = 1; ; n++) {
      const id = n === 1 ? name : `${name}-${n}`;
      if (mkdirSync(this.folder(id), { recursive: true, mode: 0o700 })) return id;
    }
  }

  ids(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names.filter((id) => statSync(journalFile(this.folder(id)), { throwIfNoEntry: false })?.size);
  }

  /** A run as it stands. One that claims to be running with no live owner was interrupted. */
  read(id: string): RunState {
    const owned = liveOwner(this.folder(id));
    const state = fold(this.folder(id), readEntries(this.folder(id)).entries);
    if (state.status !== "running" || owned || liveOwner(this.folder(id))) return state;
    const seconds = state.seconds + (state.lastAt - (state.runningSince ?? state.lastAt)) / 1000;
    return { ...state, status: "interrupted", reason: "Its process is gone.", seconds, runningSince: undefined };
  }

  /** Oldest first. */
  all(): RunState[] {
    return this.ids()
      .map((id) => this.read(id))
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  /** The run that a command means. One that changes a run never guesses between two open ones. */
  find(id: string | undefined, purpose: "read" | "change" | "amend"): RunState {
    if (id !== undefined) {
      if (this.ids().includes(id)) return this.read(id);
      throw new BadInput(`There is no run "${id}" in this repository. \`slipway list\` shows the runs.`);
    }
    const all = this.all().filter((state) => purpose !== "amend" || !buildsNothing(state));
    const amended = new Set(all.map(({ status, parent }) => status !== "discarded" && parent?.run));
    const open = purpose !== "read" ? all.filter((state) => isOpen(state) && !amended.has(state.run)) : [];
    if (open.length > 1) {
      throw new BadInput(
        `${open.length} runs are open, so give the id of one:\n${open.map((s) => `  ${s.run} (${s.status})`).join("\n")}`,
      );
    }
    const state = open[0] ?? all.at(-1);
    if (!state) throw new BadInput("This repository has no run yet. Start one with `slipway run`.");
    return state;
  }
}
