import { join } from "node:path";
import type { Commit } from "../domain/job.ts";
import type { Settings } from "../domain/settings.ts";
import { surroundingsOf } from "./git/checkout.ts";
import type { Repository } from "./git/repository.ts";
import { Projects } from "./packages/project.ts";
import { Pool } from "./pool.ts";
import { endMarked, markPrefix, newMark } from "./processes/marks.ts";
import { Shell } from "./processes/shell.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import type { Secrets } from "./sandbox/secrets.ts";

/** Everything needed to run commands on a repository's commits. */
export interface Site {
  repository: Repository;
  projects: Projects;
  pool: Pool;
  shell: Shell;
  secrets: Secrets;
  /** Ends what is still running, and removes idle workspaces. */
  close(): Promise<void>;
}

export interface SiteOptions {
  /** Names the folder of workspaces, and marks the processes. */
  name: string;
  snapshot: Commit;
  settings: () => Settings;
  setup: () => string | undefined;
  note: (text: string) => void;
  signal: AbortSignal;
}

export const workspacesOf = ({ location }: Pick<Repository, "location">, name: string): string =>
  join(location.cache, "workspaces", name);

/** Ends whatever an earlier owner of this name left running. The sandbox starts with the first command. */
export async function openSite(repository: Repository, options: SiteOptions): Promise<Site> {
  const { location } = repository;
  const folder = workspacesOf(repository, options.name);
  const prefix = markPrefix(folder);
  endMarked(prefix);
  const surroundings = await surroundingsOf(repository);
  const { secrets } = surroundings;
  let started: Promise<Sandbox> | undefined;
  const sandbox = async (): Promise<Sandbox | undefined> => {
    if (!options.settings().sandbox) return undefined;
    started ??= import("./sandbox/sandbox.ts").then(({ startSandbox }) =>
      startSandbox(options.settings, newMark(prefix)),
    );
    return started;
  };
  const shell = new Shell({ location, settings: options.settings, secrets, markPrefix: prefix, sandbox });
  const projects = new Projects(repository);
  const pool = new Pool({ ...options, folder, repository, surroundings, projects, shell });
  const close = async (): Promise<void> => {
    await (await started?.catch(() => undefined))?.close();
    endMarked(prefix);
    await Promise.all([pool.drain(), shell.close()]);
  };
  return { repository, projects, pool, shell, secrets, close };
}
