import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { Failure, messageOf } from "../../domain/errors.ts";
import { pruneFolders, readExact, resolved, writeDraft, writeWhole } from "./files.ts";
import { holdFolder } from "./lock.ts";
import { changedMeanwhile, type Rewrite } from "./store.ts";

/** What a transaction is about to do, by paths from its folder. It has happened once `from` is gone. */
interface Intent {
  from: string;
  files: { path: string; after?: string }[];
  /** Folders that it has to make. */
  folders: string[];
}

/**
 * Rewrites files and then moves a folder, all or nothing. Everything is first written aside with a copy of what it
 * replaces, so the change itself is a few renames, and what a killed process left half done can be undone.
 */
export class Transaction {
  readonly #top: string;
  readonly #work: string;
  readonly #allowed: (path: string) => string;

  /** `allowed` throws for a path that must not be written. */
  constructor(top: string, allowed: (path: string) => string) {
    this.#top = top;
    this.#work = join(top, ".slipway-archive");
    this.#allowed = allowed;
  }

  /** Undoes what a killed process began. */
  async recover(): Promise<void> {
    if (existsSync(this.#work)) await this.#locked(() => {});
  }

  /** `check` runs under the lock, before anything changes. */
  commit(rewrites: ReadonlyMap<string, Rewrite>, from: string, to: string, check: () => void): Promise<void> {
    return this.#locked(() => {
      check();
      for (const [file, { before }] of rewrites) if (readExact(file) !== before) throw changedMeanwhile(file);
      const files = [...rewrites].map(([file, { after }]) => ({ file: this.#allowed(file), after }));
      try {
        this.#apply(files, from, this.#allowed(to));
      } catch (error) {
        this.#settle();
        throw new Failure(`The archive could not be written, so nothing was changed: ${messageOf(error)}`);
      }
    });
  }

  #apply(files: readonly { file: string; after?: string }[], from: string, to: string): void {
    const inside = (path: string): string => relative(resolved(this.#top), path);
    const missing = (folder: string): string[] => (existsSync(folder) ? [] : [...missing(dirname(folder)), folder]);
    const folders = [...new Set([...files.map(({ file }) => file), to].flatMap((path) => missing(dirname(path))))];
    for (const [i, { file, after }] of files.entries()) {
      if (existsSync(file)) copyFileSync(file, join(this.#work, `old.${i}`));
      if (after !== undefined) writeDraft(join(this.#work, `new.${i}`), after, file);
    }
    const intent: Intent = {
      from: relative(this.#top, from),
      files: files.map(({ file, after }) => ({ path: inside(file), after })),
      folders: folders.map(inside),
    };
    writeWhole(join(this.#work, "intent.json"), JSON.stringify(intent));
    for (const folder of folders) mkdirSync(folder);
    for (const [i, { file, after }] of files.entries()) {
      if (after === undefined) rmSync(file);
      else renameSync(join(this.#work, `new.${i}`), file);
    }
    renameSync(from, to);
  }

  /** Brings a begun transaction to one of its two ends. A file that somebody has edited since is left to them. */
  #settle(): void {
    const note = join(this.#work, "intent.json");
    if (!existsSync(note)) return;
    const { from, files, folders }: Intent = JSON.parse(readFileSync(note, "utf8"));
    const top = resolved(this.#top);
    const undo = existsSync(join(top, from));
    for (const [i, { path, after }] of files.entries()) {
      const [file, old] = [this.#allowed(join(top, path)), join(this.#work, `old.${i}`)];
      if (!undo && after === undefined) pruneFolders(dirname(file), join(top, "specs"));
      if (!undo || readExact(file) !== after) continue;
      if (existsSync(old)) renameSync(old, file);
      else rmSync(file, { force: true });
    }
    if (undo) for (const folder of folders.toReversed()) pruneFolders(join(top, folder), dirname(join(top, folder)));
    rmSync(note);
  }

  async #locked(act: () => void): Promise<void> {
    await holdFolder(this.#allowed(this.#work));
    // With a listener, a signal waits for the end of this synchronous stretch.
    const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
    const defer = (): void => {};
    for (const signal of signals) process.on(signal, defer);
    try {
      this.#settle();
      this.#clear(/^(old|new)\./);
      act();
      this.#settle();
    } finally {
      // While an intent is there, its copies are the only way back.
      if (!existsSync(join(this.#work, "intent.json"))) {
        this.#clear(/^(?!owner\.|draft\.)/);
        this.#clear(/^/);
        pruneFolders(this.#work, dirname(this.#work));
      }
      for (const signal of signals) process.off(signal, defer);
    }
  }

  #clear(names: RegExp): void {
    for (const name of readdirSync(this.#work).filter((one) => names.test(one)))
      rmSync(join(this.#work, name), { recursive: true, force: true });
  }
}
