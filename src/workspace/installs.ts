import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Commit } from "../domain/job.ts";
import { clip } from "../domain/wording.ts";
import { moduleCaches } from "./access.ts";
import type { Surroundings } from "./checkout.ts";
import { type Dependencies, isDependencyFolder } from "./dependencies.ts";
import { digest } from "./location.ts";
import type { Projects } from "./project.ts";
import type { Repository } from "./repository.ts";
import type { Shell } from "./shell.ts";
import { isLockfile } from "./toolchains.ts";
import type { Workspace } from "./workspace.ts";

/** A set-up command failed. */
export class SetupError extends Error {}

export interface Install extends Dependencies {
  /** Run in each workspace, where set-up also made files from the source: a copy of those would be stale. */
  refresh?: string;
}

export interface InstallParts {
  repository: Repository;
  surroundings: Surroundings;
  projects: Projects;
  shell: Shell;
  /** The commit that the checkout's own installed packages belong to. */
  snapshot: Commit;
  /** The set-up command that the user or the plan gave. */
  setup: () => string | undefined;
  scratch: () => Workspace;
  note: (text: string) => void;
  signal: AbortSignal;
}

/** Installs a project's packages once for each set of manifests, and keeps them for later runs. */
export class Installs {
  readonly #parts: InstallParts;
  readonly #byKey = new Map<string, Promise<Install>>();

  constructor(parts: InstallParts) {
    this.#parts = parts;
  }

  async of(commit: Commit): Promise<Install> {
    const { toolchain, dependencies } = await this.#parts.projects.of(commit);
    const given = this.#parts.setup();
    const key = digest(given ?? toolchain.setup, dependencies, process.version);
    if (!this.#byKey.has(key)) {
      const known = given === undefined || given === toolchain.setup;
      this.#byKey.set(key, known ? this.#detected(commit, key) : this.#install(commit, key, given, given));
    }
    return this.#byKey.get(key) as Promise<Install>;
  }

  /** Runs a command that may download packages, with the user's registry login. */
  async setUp(workspace: Workspace, script: string): Promise<void> {
    // The sandbox can only open a folder that exists.
    for (const [program, folders] of Object.entries(moduleCaches())) {
      if (script.split(/\s+/).includes(program)) for (const folder of folders) mkdirSync(folder, { recursive: true });
    }
    const { exit, output, cut } = await this.#parts.shell.run({
      script,
      workspace,
      party: "install",
      signal: this.#parts.signal,
    });
    if (exit)
      throw new SetupError(
        `\`${script}\` ${cut === "timeout" ? "timed out" : `exited ${exit}`}:\n${clip(output.trim(), 3000)}`,
      );
  }

  /** A lockfile says exactly what to install. Without one, or if that fails, the checkout's packages are the best guide. */
  async #detected(commit: Commit, key: string): Promise<Install> {
    const { repository, surroundings, projects, snapshot, note } = this.#parts;
    const { toolchain, dependencies } = await projects.of(commit);
    const { root } = repository.location;
    const borrowed = { store: root, origin: root, paths: surroundings.ignored.filter(isDependencyFolder) };
    const asInCheckout = dependencies === (await projects.of(snapshot)).dependencies;
    const lendable = asInCheckout && borrowed.paths.length > 0;
    if (!toolchain.setup || (lendable && !toolchain.relock)) return borrowed;
    try {
      return await this.#install(commit, key, toolchain.setup, toolchain.refresh);
    } catch (error) {
      // Python's packages are often installed outside the project, where the baseline will find them or miss them.
      if (!(error instanceof SetupError) || !(lendable || (asInCheckout && toolchain.setup.includes("pip install"))))
        throw error;
      note(`\`${toolchain.setup}\` failed, so checks use the packages that are already installed for your checkout.`);
      return borrowed;
    }
  }

  async #install(commit: Commit, key: string, setup: string, refresh: string | undefined): Promise<Install> {
    const store = join(this.#parts.repository.location.cache, "installs", key);
    const stored = (): Install => ({ ...JSON.parse(readFileSync(join(store, "install.json"), "utf8")), store });
    if (existsSync(store)) return stored();
    const workspace = this.#parts.scratch();
    try {
      await workspace.moveTo(commit);
      await workspace.fill((await this.#parts.projects.of(commit)).submodules);
      await this.setUp(workspace, setup);
      const made = (await workspace.extras()).filter((path) => !isLockfile(path));
      const paths = made.filter(isDependencyFolder);
      const install = { origin: workspace.dir, paths, refresh: paths.length < made.length ? refresh : undefined };
      // What the command put outside the workspace may be gone by the next run, so it is run again then.
      if (!paths.length) return { ...install, store };
      const draft = join(workspace.home, "install");
      for (const path of paths) {
        mkdirSync(dirname(join(draft, path)), { recursive: true });
        await rename(join(workspace.dir, path), join(draft, path));
      }
      writeFileSync(join(draft, "install.json"), JSON.stringify(install));
      mkdirSync(dirname(store), { recursive: true });
      // Another run may have stored the same install meanwhile.
      await rename(draft, store).catch(() => {});
      return stored();
    } finally {
      await rm(workspace.home, { recursive: true, force: true });
    }
  }
}
