import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { installFor } from "../build/jobs/start.ts";
import { keep } from "../build/run.ts";
import { BadInput } from "../domain/errors.ts";
import type { Commit } from "../domain/job.ts";
import { takeLock } from "../journal/lock.ts";
import { Runs } from "../journal/runs.ts";
import { type RunState, refOf } from "../journal/state.ts";
import type { Location } from "../workspace/location.ts";
import type { Site } from "../workspace/site.ts";
import { repositoryOf, siteFor, termsOf } from "./own.ts";

/** Where `slipway open` puts a run's checkout. It outlives the run's other workspaces. */
export const openHome = ({ cache }: Location, id: string): string => join(cache, "open", id);

/** The folder of the lock that `slipway open` holds. It is not the run's own, so that a running run can be opened. */
export const openLock = ({ store }: Location, id: string): string => join(new Runs(store).folder(id), "open");

/** Names the commit that the checkout was made from, once it is whole. */
const stampOf = (home: string): string => join(home, "opened");

const openedAt = (home: string): Commit | undefined =>
  existsSync(stampOf(home)) && existsSync(join(home, "work")) ? readFileSync(stampOf(home), "utf8") : undefined;

/**
 * The user's stashes and commits in the opened checkout, which its files may not show. A fetch is git's safe way to read
 * a repository that others' code could have changed.
 */
async function saveHistory({ repository, pool }: Site, state: RunState, note: (text: string) => void): Promise<void> {
  const gitDir = join(pool.at(openHome(repository.location, state.run)).dir, ".git");
  if (!existsSync(gitDir)) return;
  const git = (args: string[], allow?: "any"): Promise<string> =>
    repository.git(["-c", "protocol.file.allow=always", "-c", "protocol.version=2", ...args], { allow });
  const tips = (await git(["ls-remote", gitDir], "any")).match(/^\w+/gm) ?? [];
  // Only the newest stash has a ref.
  const log = await readFile(join(gitDir, "logs/refs/stash"), "utf8").catch(() => "");
  for (const id of new Set([...tips, ...(log.match(/(?<=^[0-9a-f]+ )[0-9a-f]{40,}/gm) ?? [])])) {
    const holder = await git(["for-each-ref", "--count=1", `--contains=${id}`], "any");
    if (holder) continue;
    const ref = refOf(state.run, `edits/${id.slice(0, 7)}`);
    await git([
      "fetch",
      "-n",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--no-recurse-submodules",
      gitDir,
      `+${id}:${ref}`,
    ]);
    note(`A stash or commit of yours in the opened checkout is kept at ${ref}.`);
  }
}

/** What the user changed while trying the result out is work too. */
export async function saveOpened(site: Site, state: RunState, note: (text: string) => void): Promise<void> {
  await saveHistory(site, state, note);
  const home = openHome(site.repository.location, state.run);
  const opened = openedAt(home);
  rmSync(join(home, "index.lock"), { force: true });
  const edited = opened && (await site.pool.at(home).capture(opened, "Edits in the opened checkout"));
  if (!edited || edited === opened) return;
  const name = `edits/${edited.slice(0, 7)}`;
  await keep({ ...site, state }, name, edited);
  note(`Your edits in the opened checkout are not part of the result. They are kept at ${refOf(state.run, name)}.`);
}

async function checkOut(site: Site, state: RunState, note: (text: string) => void): Promise<string> {
  const commit = (await site.repository.resolve(refOf(state.run))) ?? state.snapshot;
  const workspace = site.pool.at(openHome(site.repository.location, state.run));
  if (openedAt(workspace.home) === commit) return workspace.dir;
  await saveOpened(site, state, note);
  rmSync(stampOf(workspace.home), { force: true });
  await workspace.moveTo(commit, "ignored");
  await workspace.fill((await site.projects.of(commit)).submodules);
  await installFor(site, workspace, commit);
  writeFileSync(stampOf(workspace.home), commit);
  return workspace.dir;
}

/** Gives an installed checkout of the run's latest tree, to try it. */
export async function openResult(
  location: Location,
  state: RunState,
  signal: AbortSignal,
  note: (text: string) => void,
): Promise<string> {
  const folder = openLock(location, state.run);
  mkdirSync(folder, { recursive: true });
  const lock = takeLock(folder, 0);
  if (!lock) throw new BadInput(`Another \`slipway open\` is making the checkout of run ${state.run}.`);
  const terms = termsOf(state, folder, note, signal);
  const site = await siteFor(await repositoryOf(location, state), `open.${state.run}`, state.snapshot, terms);
  try {
    return await checkOut(site, state, note);
  } finally {
    await site.close();
    lock.release();
  }
}
