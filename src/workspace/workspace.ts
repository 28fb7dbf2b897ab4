import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { cp, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Commit } from "../domain/job.ts";
import { LARGEST } from "../domain/limits.ts";
import { entryAt, remove, removeAll, stepsTo } from "./disk.ts";
import type { Surroundings } from "./git/checkout.ts";
import { fields } from "./git/git.ts";
import { type Repository, SUBMODULE } from "./git/repository.ts";

/**
 * A folder of files for one job or check. Its `.git` is a private repository for the agent's use, and slipway never
 * reads it: files go in and out through an index of our own, kept beside the folder.
 */
export class Workspace {
  readonly home: string;
  /** The project's files. */
  readonly dir: string;
  /** Scratch space that the job or check may write to. */
  readonly tmp: string;
  readonly resultFile: string;
  readonly #repository: Repository;
  readonly #surroundings: Surroundings;

  constructor(home: string, repository: Repository, surroundings: Surroundings) {
    this.home = home;
    this.dir = join(home, "work");
    this.tmp = join(home, "tmp");
    this.resultFile = join(this.tmp, "result.json");
    this.#repository = repository;
    this.#surroundings = surroundings;
  }

  #git(args: readonly string[]): Promise<string> {
    const env = {
      GIT_DIR: this.#repository.location.gitDir,
      GIT_WORK_TREE: this.dir,
      GIT_INDEX_FILE: join(this.home, "index"),
      LC_ALL: "C",
    };
    const settings = [
      "core.sparseCheckout=false",
      "core.trustctime=true",
      // Writing files mostly waits for the disk, so more writers than cores still gain.
      "checkout.workers=8",
      "checkout.thresholdForParallelism=1000",
      `core.excludesFile=${join(this.home, "excludes")}`,
      // A large file that the user never fetched stays a pointer, as in their checkout.
      "lfs.skipDownloadErrors=true",
    ].flatMap((setting) => ["-c", setting]);
    return this.#repository.git([...settings, ...args], { cwd: this.dir, env });
  }

  /** False if it was deleted, or its folder is now a link, through which git would work on somebody else's files. */
  get isWhole(): boolean {
    return entryAt(this.dir)?.isDirectory() === true && existsSync(join(this.home, "index"));
  }

  /** Makes the files exactly those of `commit`. `spare` says which others stay: some paths, or all that is ignored. */
  async moveTo(commit: Commit, spare: readonly string[] | "ignored" = []): Promise<void> {
    const used = this.isWhole;
    if (!used) await remove(this.home);
    else await removeAll([join(this.dir, ".git"), ...(spare === "ignored" ? [] : [this.tmp])]);
    for (const folder of [this.dir, this.tmp]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(this.home, "excludes"), this.#surroundings.excludes);
    writeFileSync(join(this.home, "origin"), this.#repository.location.root);
    await this.#git(["read-tree", "--reset", "-u", commit]);
    if (used)
      await this.#git([
        "clean",
        "-ffdq",
        ...(spare === "ignored" ? [] : ["-x", ...spare.map((path) => `--exclude=/${path}`)]),
      ]);
    this.#makeRepository(commit);
    for (const path of this.#surroundings.envFiles) await this.#borrow(path);
  }

  /** Fills submodules with the files that the user's checkout has in them. */
  async fill(submodules: readonly string[]): Promise<void> {
    for (const path of submodules) {
      await rm(join(this.dir, path), { recursive: true, force: true });
      mkdirSync(join(this.dir, path), { recursive: true });
      await this.#borrow(path);
    }
  }

  /** Whether this is a folder of the workspace, with no link on the way to it. */
  #isFolder(path: string): boolean {
    return stepsTo(path).every((step) => entryAt(join(this.dir, step))?.isDirectory());
  }

  async #borrow(path: string): Promise<void> {
    const from = join(this.#repository.location.root, path);
    const found = entryAt(from);
    if (!found || !this.#isFolder(dirname(path))) return;
    const links = found.isDirectory() ? { verbatimSymlinks: true } : { dereference: true };
    await rm(join(this.dir, path), { recursive: true, force: true });
    if (existsSync(from))
      await cp(from, join(this.dir, path), {
        recursive: true,
        filter: (source) => basename(source) !== ".git",
        ...links,
      });
  }

  #makeRepository(commit: Commit): void {
    const { commonDir } = this.#repository.location;
    const gitDir = join(this.dir, ".git");
    for (const folder of ["objects/info", "refs/heads", "info", "hooks"])
      mkdirSync(join(gitDir, folder), { recursive: true });
    const files = {
      HEAD: "ref: refs/heads/slipway\n",
      "refs/heads/slipway": `${commit}\n`,
      "objects/info/alternates": `${join(commonDir, "objects")}\n`,
      "info/exclude": this.#surroundings.excludes,
      config: this.#surroundings.config,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(gitDir, name), text);
    cpSync(join(this.home, "index"), join(gitDir, "index"), { preserveTimestamps: true });
    for (const name of ["shallow", "info/attributes"]) {
      if (existsSync(join(commonDir, name))) cpSync(join(commonDir, name), join(gitDir, name));
    }
  }

  /** The files as they stand, as a child of `parent`. A workspace that has vanished holds no change. */
  async capture(parent: Commit, message: string): Promise<Commit> {
    if (!this.isWhole) return parent;
    // Git would store a repository that the agent made in a subfolder as a link, and none of its files.
    for (let inner = await this.#innerRepositories(); inner.length; inner = await this.#innerRepositories()) {
      for (const path of inner)
        await rename(join(this.dir, path, ".git"), join(this.home, `git.${crypto.randomUUID()}`));
    }
    const store = async (): Promise<Commit> => {
      await this.#git(["add", "--all"]);
      return this.#repository.advance(parent, await this.#git(["write-tree"]), message);
    };
    return store().catch(async () => {
      // The user's `git gc` may have pruned what only our index named. With a new index, every file is stored again.
      await this.#git(["read-tree", parent]);
      return store();
    });
  }

  async #innerRepositories(): Promise<string[]> {
    const made = (await this.#list("--others", "--exclude-standard")).filter((path) => path.endsWith("/"));
    const entries = existsSync(join(this.dir, ".gitmodules")) ? await this.#list("--stage") : [];
    const submodules = entries.flatMap((entry) => (entry.startsWith(SUBMODULE) ? entry.replace(/^[^\t]+\t/, "") : []));
    return [...made, ...submodules.filter((path) => this.#isFolder(path) && entryAt(join(this.dir, path, ".git")))];
  }

  async #list(...flags: string[]): Promise<string[]> {
    return this.isWhole ? fields(await this.#git(["ls-files", "-z", ...flags])) : [];
  }

  /** The text of new and changed files, read without storing anything in git. */
  async collect(): Promise<Record<string, string>> {
    const texts: Record<string, string> = {};
    for (const path of await this.#list("--others", "--modified", "--exclude-standard")) {
      const found = entryAt(join(this.dir, path));
      if (found?.isFile() && found.size < LARGEST.result) texts[path] = await readFile(join(this.dir, path), "utf8");
    }
    return texts;
  }

  /** Writes files that must stay out of git. */
  async lay(files: Record<string, string>): Promise<void> {
    for (const [path, text] of Object.entries(files)) {
      // A link that the tree holds must not lead the write out of the workspace.
      for (const step of stepsTo(path).map((one) => join(this.dir, one))) {
        if (!entryAt(step)?.isDirectory()) await rm(step, { force: true });
      }
      mkdirSync(dirname(join(this.dir, path)), { recursive: true });
      writeFileSync(join(this.dir, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  /** Files and folders that are not in the commit, ignored or not. */
  async extras(): Promise<string[]> {
    const paths = (await this.#list("--others", "--directory")).map((path) => path.replace(/\/$/, ""));
    return paths.filter((path) => !this.#surroundings.envFiles.includes(path));
  }
}
