import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { installFor } from "../build/jobs.ts";
import { keep, type Owned } from "../build/run.ts";
import { BadInput } from "../domain/errors.ts";
import { liveOwner } from "../journal/lock.ts";
import { Runs } from "../journal/runs.ts";
import { isOpen, type RunState, refOf } from "../journal/state.ts";
import type { Location } from "../workspace/location.ts";
import { Repository } from "../workspace/repository.ts";
import { workspacesOf } from "../workspace/site.ts";
import { withJournal, withSite } from "./own.ts";

/** Where `slipway open` puts a run's checkout. It outlives the run's other workspaces. */
const openHome = ({ repository, state }: Owned): string => join(repository.location.cache, "open", state.run);

/** What the user changed while trying the result out is work too. */
async function saveOpened(run: Owned): Promise<void> {
  const opened =
    existsSync(join(openHome(run), "index")) && (await run.repository.resolve(refOf(run.state.run, "opened")));
  const edited = opened && (await run.pool.at(openHome(run)).capture(opened, "Edits in the opened checkout"));
  if (!edited || edited === opened) return;
  const name = `edits/${edited.slice(0, 7)}`;
  await keep(run, name, edited);
  run.journal.note(
    `Your edits in the opened checkout are not part of the result. They are kept at ${refOf(run.state.run, name)}.`,
  );
}

/** Gives an installed checkout of the run's latest tree, to try it. */
export async function openResult(run: Owned): Promise<string> {
  const { repository, state } = run;
  const commit = (await repository.resolve(refOf(state.run))) ?? state.snapshot;
  const workspace = run.pool.at(openHome(run));
  if (existsSync(workspace.dir) && (await repository.resolve(refOf(state.run, "opened"))) === commit)
    return workspace.dir;
  await saveOpened(run);
  await workspace.moveTo(commit);
  await workspace.fill((await run.projects.of(commit)).submodules);
  await installFor(run, workspace, commit);
  await keep(run, "opened", commit);
  return workspace.dir;
}

export async function removeWorkspaces(run: Owned): Promise<void> {
  await saveOpened(run);
  for (const folder of [openHome(run), workspacesOf(run.repository, run.state.run)])
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Closes a run without landing it. Its refs stay, so this loses nothing. */
export function discard(location: Location, id: string): Promise<RunState> {
  return withJournal(location, id, async (journal) => {
    if (journal.state.status === "accepted") throw new BadInput(`Run ${id} was accepted, so it can't be discarded.`);
    await withSite(location, journal, new AbortController(), removeWorkspaces);
    journal.record({ type: "status", status: "discarded" });
    return journal.state;
  });
}

export interface Freed {
  what: string;
  path: string;
  bytes: number;
}

const sizeOf = async (path: string): Promise<number> =>
  1024 * Number.parseInt((await promisify(execFile)("du", ["-sk", path]).catch((error) => error)).stdout || "0", 10);

/** Frees what no live run is using. With `closed`, accepted and discarded runs go too, with their refs and receipts. */
export async function clean(
  location: Location,
  { dryRun, closed }: { dryRun?: boolean; closed?: boolean },
): Promise<Freed[]> {
  const runs = new Runs(location.store);
  const all = runs.all();
  const idle = all.filter(({ run }) => !liveOwner(runs.folder(run)));
  const freed: Freed[] = [];
  const free = async (what: string, paths: string[], first?: () => Promise<unknown>): Promise<void> => {
    const present = paths.filter(existsSync);
    for (const path of present) freed.push({ what, path, bytes: await sizeOf(path) });
    if (dryRun || !present.length) return;
    await first?.();
    for (const path of present) await rm(path, { recursive: true, force: true });
  };

  const repository = new Repository(location);
  for (const state of idle) {
    const { run } = state;
    const save = (): Promise<void> =>
      withJournal(location, run, (journal) => withSite(location, journal, new AbortController(), removeWorkspaces));
    await free(`workspaces of ${run}`, [workspacesOf(repository, run), join(location.cache, "open", run)], save);
    if (!closed || isOpen(state)) continue;
    await free(`journal, logs and refs of ${run}`, [runs.folder(run)], async () => {
      const refs = await repository.git(["for-each-ref", "--format=delete %(refname)", refOf(run, "")]);
      if (refs) await repository.git(["update-ref", "--stdin"], { input: `${refs}\n` });
    });
  }
  if (idle.length < all.length) return freed;
  const leftovers = existsSync(workspacesOf(repository, ""))
    ? readdirSync(workspacesOf(repository, "")).filter((name) => name.startsWith("verify."))
    : [];
  await free(
    "workspaces of `slipway verify`",
    leftovers.map((name) => workspacesOf(repository, name)),
  );
  await free(
    "installed packages and caches",
    ["installs", "packages", "build"].map((name) => join(location.cache, name)),
  );
  await free(
    "remembered baselines and `slipway verify` logs",
    ["baselines", "verify"].map((name) => join(location.store, name)),
  );
  return freed;
}
