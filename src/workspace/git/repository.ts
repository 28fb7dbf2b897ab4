import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Commit } from "../../domain/job.ts";
import type { Location } from "../location.ts";
import { Recent } from "../recent.ts";
import { fields, type GitOptions, type GitOutput, runGit } from "./git.ts";

/** A file as a tree holds it. */
export interface Blob {
  mode: string;
  id: string;
}

export interface FileChange {
  path: string;
  before?: Blob;
  after?: Blob;
}

/** New content for a path: text, a stored file, or nothing, to remove it. */
export type Edits = Iterable<readonly [path: string, content: string | Blob | undefined]>;

export const SUBMODULE = "160000";

/** The user's filters and attributes apply to our git commands; their hooks and caches, made for their checkout, don't. */
export const PLAIN = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.untrackedCache=false",
  "core.splitIndex=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "core.quotePath=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

/** A fixed author and date give the same work the same commit id, before and after a restart. */
const SLIPWAY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((who) => [
    [`GIT_${who}_NAME`, "slipway"],
    [`GIT_${who}_EMAIL`, "slipway@localhost"],
    [`GIT_${who}_DATE`, "946684800 +0000"],
  ]),
);

const LARGEST_TEXT = 2 * 1024 * 1024;

/** The user's object store. Nothing here touches their branches, index or files. */
export class Repository {
  readonly location: Location;
  readonly #trees = new Map<Commit, string>();
  readonly #holdUnder: string | undefined;
  readonly #held = new Map<Commit, Promise<void>>();
  readonly #answers = new Recent<Buffer>(16);

  /** With `holdUnder`, every commit that is made gets a ref there, so that the user's `git gc` can't take it. */
  constructor(location: Location, holdUnder?: string) {
    this.location = location;
    this.#holdUnder = holdUnder;
    mkdirSync(location.store, { recursive: true });
  }

  run(args: readonly string[], options: Partial<GitOptions> = {}): Promise<GitOutput> {
    return runGit([...PLAIN, ...args], { cwd: this.location.root, ...options });
  }

  async git(args: readonly string[], options?: Partial<GitOptions>): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\n$/, "");
  }

  /** Asks about commits. The gates ask the same things, and the answer for a full id never changes. */
  #ask(commits: readonly Commit[], args: readonly string[], input?: string): Promise<Buffer> {
    const ask = async (): Promise<Buffer> => (await this.run(args, { input })).stdout;
    const areIds = commits.every((commit) => /^[0-9a-f]{40,}$/.test(commit));
    return areIds ? this.#answers.of(JSON.stringify([args, input]), ask) : ask();
  }

  /** The commit that a name stands for, if any. */
  async resolve(name: string): Promise<Commit | undefined> {
    return (
      (await this.git(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`], { allow: [1] })) ||
      undefined
    );
  }

  /** The ref that is checked out, unless HEAD is detached. */
  async branch(): Promise<string | undefined> {
    return (await this.git(["symbolic-ref", "--quiet", "HEAD"], { allow: [1] })) || undefined;
  }

  async treeOf(commit: Commit): Promise<string> {
    const tree = this.#trees.get(commit) ?? (await this.git(["rev-parse", `${commit}^{tree}`]));
    this.#trees.set(commit, tree);
    return tree;
  }

  #write(tree: string, parents: readonly Commit[], message: string): Promise<Commit> {
    const args = ["commit-tree", "--no-gpg-sign", tree, ...parents.flatMap((parent) => ["-p", parent])];
    return this.git(args, { env: SLIPWAY, input: `${message}\n` });
  }

  async commit(tree: string, parents: readonly Commit[], message: string): Promise<Commit> {
    const commit = await this.#write(tree, parents, message);
    this.#trees.set(commit, tree);
    if (this.#holdUnder && !this.#held.has(commit))
      this.#held.set(commit, this.setRef(`${this.#holdUnder}/${commit}`, commit));
    await this.#held.get(commit);
    return commit;
  }

  /** A commit of no files, for a branch that has no commit yet. */
  async empty(): Promise<Commit> {
    return this.commit(await this.git(["mktree"]), [], "Nothing");
  }

  /** `tree` as a child of `parent`, or `parent` itself where nothing differs. */
  async advance(parent: Commit, tree: string, message: string): Promise<Commit> {
    return tree === (await this.treeOf(parent)) ? parent : this.commit(tree, [parent], message);
  }

  async setRef(ref: string, commit: Commit): Promise<void> {
    await this.git(["-c", "core.filesRefLockTimeout=5000", "update-ref", ref, commit]);
  }

  async changes(from: Commit, to: Commit, globs: readonly string[] = []): Promise<FileChange[]> {
    if (from === to) return [];
    const only = globs.map((glob) => `:(glob)${glob}`);
    const args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--", ...only];
    const raw = fields(`${await this.#ask([from, to], args)}`);
    const blob = (mode = "", id = ""): Blob | undefined => (Number(mode) ? { mode, id } : undefined);
    return Array.from({ length: raw.length / 2 }, (_, i) => {
      const [oldMode, newMode, oldId, newId] = (raw[2 * i] as string).slice(1).split(" ");
      return { path: raw[2 * i + 1] as string, before: blob(oldMode, oldId), after: blob(newMode, newId) };
    });
  }

  /** The paths at which the checkout's index differs from a commit. */
  async staged(against: Commit): Promise<string[]> {
    return fields(await this.git(["diff-index", "--cached", "--name-only", "-z", against]));
  }

  async files(commit: Commit): Promise<Map<string, Blob>> {
    const files = new Map<string, Blob>();
    for (const line of fields(`${await this.#ask([commit], ["ls-tree", "-r", "-z", "--full-tree", commit])}`)) {
      const tab = line.indexOf("\t");
      files.set(line.slice(tab + 1), { mode: line.slice(0, 6), id: line.slice(line.indexOf(" ", 7) + 1, tab) });
    }
    return files;
  }

  /** The text of these paths. What is absent, binary or very large is left out; links inside the tree are followed. */
  async read(commit: Commit, paths: readonly string[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    const asked = paths.filter((path) => !path.includes("\n"));
    if (!asked.length) return texts;
    const input = asked.map((path) => `${commit}:${path}\n`).join("");
    const stdout = await this.#ask([commit], ["cat-file", "--batch", "--follow-symlinks"], input);
    let offset = 0;
    for (const path of asked) {
      const end = stdout.indexOf("\n", offset);
      const [, kind, size] = /^(?:[0-9a-f]+ )?([a-z]+) (\d+)$/.exec(stdout.toString("utf8", offset, end)) ?? [];
      const body = stdout.subarray(end + 1, end + 1 + Number(size ?? 0));
      offset = size ? end + body.length + 2 : end + 1;
      if (kind === "blob" && body.length <= LARGEST_TEXT && !body.includes(0))
        texts.set(path, new TextDecoder().decode(body));
    }
    return texts;
  }

  diff(from: Commit, to: Commit, flags: readonly string[] = [], paths: readonly string[] = []): Promise<string> {
    return this.git(["diff-tree", "-r", "-M", ...flags, from, to, "--", ...paths]);
  }

  /** Runs git commands on an index that is thrown away afterwards. */
  async withIndex<T>(use: (env: { GIT_INDEX_FILE: string }) => Promise<T>): Promise<T> {
    const GIT_INDEX_FILE = join(this.location.store, `index.${randomUUID()}`);
    try {
      return await use({ GIT_INDEX_FILE });
    } finally {
      await rm(GIT_INDEX_FILE, { force: true });
    }
  }

  /** A child of `parent` with these edits. */
  async edit(parent: Commit, edits: Edits, message: string): Promise<Commit> {
    let lines = "";
    for (const [path, content] of edits) {
      const mode = typeof content === "string" && content.startsWith("#!") ? "100755" : "100644";
      const blob =
        typeof content === "string"
          ? { mode, id: await this.git(["hash-object", "-w", "--stdin"], { input: content }) }
          : content;
      lines += `${blob?.mode ?? 0} ${blob?.id ?? "0".repeat(parent.length)}\t${path}\0`;
    }
    if (!lines) return parent;
    return this.withIndex(async (env) => {
      await this.git(["-c", "core.sparseCheckout=false", "read-tree", parent], { env });
      await this.git(["update-index", "-z", "--index-info"], { env, input: lines });
      return this.advance(parent, await this.git(["write-tree"], { env }), message);
    });
  }

  /**
   * Merges two commits. Files in conflict hold git's markers. `base` is an ancestor of `theirs` whose work `ours` is
   * known to hold: it saves git from searching a history that grows with every task.
   */
  async merge(ours: Commit, theirs: Commit, base?: Commit): Promise<{ commit: Commit; conflicts: string[] }> {
    const side = base ? await this.#write(await this.treeOf(ours), [base], "Side") : ours;
    const args = [
      "-c",
      "merge.directoryRenames=false",
      "merge-tree",
      "--write-tree",
      "--name-only",
      "--no-messages",
      "-z",
      side,
      theirs,
    ];
    const [tree, ...conflicts] = fields(await this.git(args, { allow: [1] }));
    return { commit: await this.commit(tree as string, [ours, theirs], "Merge"), conflicts };
  }

  /** The change from `base` to `changed`, applied to `onto`, whatever their histories. */
  async transplant(base: Commit, changed: Commit, onto: Commit): Promise<{ commit: Commit; conflicts: string[] }> {
    if ((await this.treeOf(base)) === (await this.treeOf(onto)))
      return { commit: await this.advance(onto, await this.treeOf(changed), "Change"), conflicts: [] };
    const root = await this.commit(await this.treeOf(base), [], "Base");
    const theirs = await this.commit(await this.treeOf(changed), [root], "Side");
    const { commit, conflicts } = await this.merge(onto, theirs, root);
    return { commit: await this.advance(onto, await this.treeOf(commit), "Change"), conflicts };
  }
}
