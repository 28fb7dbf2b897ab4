import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import PQueue from "p-queue";
import type { Commit } from "../../domain/job.ts";
import { clip } from "../../domain/wording.ts";
import { remove } from "../disk.ts";
import type { Surroundings } from "../git/checkout.ts";
import type { Repository } from "../git/repository.ts";
import { digest } from "../location.ts";
import type { Shell } from "../processes/shell.ts";
import { moduleCaches, type Party } from "../sandbox/access.ts";
import type { Workspace } from "../workspace.ts";
import { copyDependencies, type Dependencies, holdsPackages, isDependencyFolder } from "./dependencies.ts";
import type { Projects } from "./project.ts";
import { isLockfile } from "./toolchains.ts";

/** A set-up command failed. */
export class SetupError extends Error {}

export interface Install extends Dependencies {
  /** A given set-up command that also made files from the source. A copy of those would be stale. */
  repeat?: string;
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
  /** Failures, by commit: the next commit may have mended a script, or find the registry up again. */
  readonly #failed = new Map<string, unknown>();
  /** Some package managers spoil their cache when two of them write to it at once. */
  readonly #downloads = new PQueue({ concurrency: 1 });
  #refreshFails: Promise<boolean> | undefined;

  constructor(parts: InstallParts) {
    this.#parts = parts;
  }

  async of(commit: Commit): Promise<Install> {
    const { toolchain, dependencies } = await this.#parts.projects.of(commit);
    const given = this.#given(toolchain.setup);
    const key = digest(given ?? toolchain.setup, dependencies, process.version);
    if (!this.#byKey.has(key)) {
      if (this.#failed.has(key + commit)) throw this.#failed.get(key + commit);
      const install = given ? this.#install(commit, key, given) : this.#detected(commit, key);
      this.#byKey.set(key, install);
      install.catch((error) => {
        this.#byKey.delete(key);
        this.#failed.set(key + commit, error);
      });
    }
    return this.#byKey.get(key) as Promise<Install>;
  }

  /** Runs a command that may download packages, with the user's registry login. */
  setUp(workspace: Workspace, script: string): Promise<void> {
    // The sandbox can only open a folder that exists.
    for (const [program, folders] of Object.entries(moduleCaches())) {
      if (script.split(/\s+/).includes(program)) for (const folder of folders) mkdirSync(folder, { recursive: true });
    }
    return this.#downloads.add(() => this.#run(workspace, script, "install"));
  }

  /** Makes what the set-up derives from the source, in a workspace that has the commit's files and packages. */
  async refresh(workspace: Workspace, commit: Commit): Promise<void> {
    const { projects, snapshot, note } = this.#parts;
    const [{ toolchain }, { repeat }] = await Promise.all([projects.of(commit), this.of(commit)]);
    if (repeat) return this.setUp(workspace, repeat);
    if (!toolchain.refresh || this.#given(toolchain.setup)) return;
    try {
      await this.#run(workspace, toolchain.refresh, "check");
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      this.#refreshFails ??= this.#refreshFailsOn(snapshot);
      if (!(await this.#refreshFails)) throw error;
      note(`\`${toolchain.refresh}\` fails before any change, so checks go on without what it makes.`);
    }
  }

  async #refreshFailsOn(commit: Commit): Promise<boolean> {
    const { refresh } = (await this.#parts.projects.of(commit)).toolchain;
    if (!refresh) return false;
    return this.#inScratch(commit, async (workspace) => {
      await copyDependencies(workspace, await this.of(commit));
      return this.#run(workspace, refresh, "check").then(
        () => false,
        () => true,
      );
    });
  }

  /** The set-up command of the user or the plan, unless it is the detected one. */
  #given(detected: string | undefined): string | undefined {
    const given = this.#parts.setup();
    return given === detected ? undefined : given;
  }

  async #run(workspace: Workspace, script: string, party: Party): Promise<void> {
    const { exit, output, cut } = await this.#parts.shell.run({ script, workspace, party, signal: this.#parts.signal });
    if (!exit) return;
    const how = cut === "timeout" ? "timed out" : `exited ${exit}`;
    throw new SetupError(`\`${script}\` ${how}:\n${clip(output.trim(), 3000)}`);
  }

  async #inScratch<T>(commit: Commit, use: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = this.#parts.scratch();
    try {
      await workspace.moveTo(commit);
      await workspace.fill((await this.#parts.projects.of(commit)).submodules);
      return await use(workspace);
    } finally {
      await remove(workspace.home);
    }
  }

  /** A lockfile says exactly what to install. Without one, or if that fails, the checkout's packages are the best guide. */
  async #detected(commit: Commit, key: string): Promise<Install> {
    const { repository, surroundings, projects, snapshot, note } = this.#parts;
    const { toolchain, dependencies } = await projects.of(commit);
    const { root } = repository.location;
    const borrowed = { store: root, origin: root, paths: surroundings.ignored.filter(isDependencyFolder) };
    const asInCheckout = dependencies === (await projects.of(snapshot)).dependencies;
    const lendable = asInCheckout && borrowed.paths.some(holdsPackages);
    if (!toolchain.setup || (lendable && !toolchain.relock)) return borrowed;
    try {
      return await this.#install(commit, key, toolchain.setup, toolchain.rebuild);
    } catch (error) {
      // Python's packages are often installed outside the project, where the baseline will find them or miss them.
      const mayBeThere = lendable || (asInCheckout && toolchain.setup.includes("pip install"));
      if (!(error instanceof SetupError && mayBeThere)) throw error;
      const failure = clip(error.message, 400);
      note(`Checks use the packages that are already installed for your checkout, because ${failure}`);
      return borrowed;
    }
  }

  async #install(commit: Commit, key: string, setup: string, rebuild?: string): Promise<Install> {
    const store = join(this.#parts.repository.location.cache, "installs", key);
    const stored = (): Install => ({ ...JSON.parse(readFileSync(join(store, "install.json"), "utf8")), store });
    if (existsSync(store)) return stored();
    return this.#inScratch(commit, async (workspace) => {
      await this.setUp(workspace, setup);
      if (rebuild) await this.#run(workspace, rebuild, "install-script");
      const made = (await workspace.extras()).filter((path) => !isLockfile(path));
      const paths = made.filter(isDependencyFolder);
      const derives = paths.length < made.length && setup === this.#parts.setup() && !rebuild;
      const install = { origin: workspace.dir, paths, repeat: derives ? setup : undefined };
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
    });
  }
}
