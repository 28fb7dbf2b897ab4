import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Commit } from "../domain/job.ts";
import { remove } from "./disk.ts";
import { copyDependencies, isUntouched, removeDependencies } from "./packages/dependencies.ts";
import { type Install, type InstallParts, Installs } from "./packages/installs.ts";
import { Workspace } from "./workspace.ts";

type PoolParts = Omit<InstallParts, "scratch"> & { folder: string };

/** Hands out workspaces with their packages installed. A used one moves to its next commit far faster than a new one is made. */
export class Pool {
  readonly installs: Installs;
  readonly #parts: PoolParts;
  readonly #idle: Workspace[] = [];
  readonly #holding = new WeakMap<Workspace, Install>();

  constructor(parts: PoolParts) {
    this.#parts = parts;
    this.installs = new Installs({ ...parts, scratch: () => this.#fresh() });
  }

  /** The workspace in this folder, as it was left. */
  at(home: string): Workspace {
    return new Workspace(home, this.#parts.repository, this.#parts.surroundings);
  }

  #fresh(): Workspace {
    return this.at(join(this.#parts.folder, randomBytes(4).toString("hex")));
  }

  /** A workspace that holds the commit's files and nothing that an earlier user left. */
  async take(commit: Commit): Promise<Workspace> {
    const { submodules, pythonPath } = await this.#parts.projects.of(commit);
    const used = this.#idle.pop();
    const workspace = used ?? this.#fresh();
    const held = this.#holding.get(workspace);
    if (held && !(await isUntouched(workspace, held))) this.#holding.delete(workspace);
    try {
      await workspace.moveTo(commit, this.#holding.get(workspace)?.paths);
    } catch (error) {
      // Its last user left something that can't be removed.
      if (used) return this.take(commit);
      throw error;
    }
    await workspace.fill(submodules);
    await this.#parts.shell.renew(workspace, pythonPath);
    return workspace;
  }

  release(workspace: Workspace): void {
    this.#idle.push(workspace);
  }

  async with<T>(commit: Commit, use: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = await this.take(commit);
    try {
      return await use(workspace);
    } finally {
      this.release(workspace);
    }
  }

  /** Removes the workspaces that nobody is using. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.#idle.splice(0).map(({ home }) => remove(home)));
  }

  /** Gives the workspace the packages that this commit needs. */
  async install(workspace: Workspace, commit: Commit): Promise<void> {
    const install = await this.installs.of(commit);
    const held = this.#holding.get(workspace);
    if (held !== install) {
      if (held) await removeDependencies(workspace, held);
      this.#holding.delete(workspace);
      await copyDependencies(workspace, install);
      this.#holding.set(workspace, install);
    }
    await this.installs.refresh(workspace, commit);
  }
}
