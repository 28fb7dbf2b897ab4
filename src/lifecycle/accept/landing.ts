import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Landing } from "../../domain/event.ts";
import type { Commit } from "../../domain/job.ts";
import { some } from "../../domain/wording.ts";
import type { Journal } from "../../journal/journal.ts";
import { remove } from "../../workspace/disk.ts";
import { inherited } from "../../workspace/git/git.ts";
import { backUp, inTheWay, putBack } from "../../workspace/git/overwritten.ts";
import { PLAIN, Repository } from "../../workspace/git/repository.ts";
import { digest, locate } from "../../workspace/location.ts";
import { marked } from "../../workspace/processes/marks.ts";

// The only code that writes to the user's checkout. Each way of landing is one script in a session of its own, so it
// ends its work even if slipway is killed. If it is killed too, the files in its stage say how far it came.

/** Takes git's lock on the index with a file that names the run, so that a stale one is known to be ours. */
const LOCK = `
ln "$stage/claim" "$index.lock"
trap 'rm -f "$index.lock"' EXIT
[ "$(git rev-parse --quiet --verify HEAD)" = "$head" ] || { echo "HEAD has just moved. Accept again."; exit 1; }
export GIT_INDEX_FILE="$stage/index"`;

const WRITE_FILES = `
git "$@" update-index -q --refresh || :
git "$@" read-tree --dry-run -m -u "$from" "$to"
: > "$stage/begun"
git "$@" read-tree -m -u "$from" "$to"`;

const SCRIPTS = {
  head: `${LOCK}
[ ! -e "$index" ] || cp -p "$index" "$GIT_INDEX_FILE"
${WRITE_FILES}
git "$@" update-ref -m "$reason" HEAD "$to" "$head"
mv "$GIT_INDEX_FILE" "$index"`,
  files: `${LOCK}
set -- "$@" -c core.sparseCheckout=false
git "$@" read-tree "$from"
${WRITE_FILES}`,
  branch: `
: > "$stage/begun"
git "$@" update-ref -m "$reason" "refs/heads/$branch" "$to" ""`,
};

const stageOf = ({ folder }: Journal): string => join(folder, "landing");
const markOf = ({ folder }: Journal): string => `SLIPWAY_LANDING_${digest(folder)}`;
const claimOf = ({ state }: Journal): string => `slipway accept ${state.run}`;
const targetOf = ({ commit, files }: Landing): Commit => (commit ?? files) as Commit;
const textOf = (file: string): string | undefined => (existsSync(file) ? readFileSync(file, "utf8").trim() : undefined);

/** The locks that git takes to move the landing's ref. */
async function refLocks(here: Repository, { commit, branch }: Landing): Promise<string[]> {
  const { gitDir, commonDir } = here.location;
  if (!commit) return [];
  if (branch) return [join(commonDir, `refs/heads/${branch}.lock`)];
  const current = await here.branch();
  return [join(gitDir, "HEAD.lock"), ...(current ? [join(commonDir, `${current}.lock`)] : [])];
}

/** Those of these locks that outlast an ordinary git command, such as an editor's `git status`. */
async function lasting(locks: string[]): Promise<string[]> {
  for (let waits = 0; locks.some(existsSync) && waits < 20; waits++) await sleep(50);
  return locks.filter(existsSync);
}

/** Brings the index to a commit that has landed. The user removed our lock, so what they have staged since stays. */
async function catchUpIndex(here: Repository, from: Commit, commit: Commit): Promise<void> {
  const staged = new Set(await here.staged(from));
  const behind = (await here.changes(from, commit)).filter(({ path }) => !staged.has(path));
  const reset = ["--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (behind.length) await here.git(reset, { input: behind.map(({ path }) => `${path}\0`).join("") });
}

/** Finishes a landing that came as far as moving its ref, and undoes any other. Says whether the change is in. */
async function finishOrUndo(journal: Journal, here: Repository, landing: Landing, locked: boolean): Promise<boolean> {
  const stage = stageOf(journal);
  const { commit, branch, from } = landing;
  for (const lock of await lasting(await refLocks(here, landing))) {
    if (["", commit].includes(textOf(lock))) rmSync(lock, { force: true });
  }
  const tip = branch ? `refs/heads/${branch}` : "HEAD";
  const landed = commit && !(await here.run(["merge-base", "--is-ancestor", commit, tip], { allow: "any" })).status;
  if (branch) return Boolean(landed);
  const head = await here.resolve("HEAD");
  if (!landed) {
    // Once the user has committed, the files are theirs as they stand.
    if (head === landing.head) await putBack(here, from, targetOf(landing), join(stage, "backup"));
    return false;
  }
  if (head !== commit || !existsSync(join(stage, "index"))) return true;
  if (locked) renameSync(join(stage, "index"), join(here.location.gitDir, "index"));
  else await catchUpIndex(here, from, commit);
  return true;
}

/** Leaves the checkout either fully accepted or as it was, whatever became of the run's last landing. */
export async function settleLanding(journal: Journal): Promise<void> {
  const stage = stageOf(journal);
  const { landing } = journal.state;
  if (!landing || !existsSync(stage)) return;
  while (marked(markOf(journal)).length) await sleep(20);
  const location = existsSync(landing.root) ? await locate(landing.root) : undefined;
  let landed = existsSync(join(stage, "done"));
  if (location) {
    const lock = join(location.gitDir, "index.lock");
    const locked = textOf(lock) === claimOf(journal);
    if (!landed && existsSync(join(stage, "begun")))
      landed = await finishOrUndo(journal, new Repository(location), landing, locked);
    if (locked) rmSync(lock);
  }
  if (landed) journal.record({ type: "status", status: "accepted" });
  rmSync(join(stage, "begun"), { force: true });
  await remove(stage);
}

/** Moves the checkout, or makes the branch, all or nothing. Gives the reason if nothing was changed. */
export async function land(journal: Journal, here: Repository, landing: Landing): Promise<string | undefined> {
  const { root, gitDir } = here.location;
  const { commit, branch, from, head = "" } = landing;
  const [stage, index, to] = [stageOf(journal), join(gitDir, "index"), targetOf(landing)];
  const [lock] = await lasting([...(branch ? [] : [`${index}.lock`]), ...(await refLocks(here, landing))]);
  if (lock) return `Another git command holds ${lock}. Let it finish or, if none is running, remove that file.`;
  const changes = branch ? [] : await here.changes(from, to);
  const unknown = inTheWay(root, changes);
  if (unknown.length) return `The change would overwrite untracked or ignored files of yours: ${some(unknown)}.`;

  await remove(stage);
  mkdirSync(stage);
  backUp(root, changes, join(stage, "backup"));
  writeFileSync(join(stage, "claim"), `${claimOf(journal)}\n`);
  journal.record({ type: "landing", landing });
  const script = `${SCRIPTS[branch ? "branch" : commit ? "head" : "files"]}\n: > "$stage/done"`;
  // A pipe would break, and end git, when slipway is killed.
  const log = openSync(join(stage, "log"), "a");
  const child = spawn("sh", ["-ec", script, "slipway", ...PLAIN], {
    cwd: root,
    env: { ...inherited, [markOf(journal)]: "1", stage, index, from, to, head, branch, reason: claimOf(journal) },
    stdio: ["ignore", log, log],
    detached: true,
  });
  await once(child, "exit").finally(() => closeSync(log));
  const said = textOf(join(stage, "log"));
  await settleLanding(journal);
  return journal.state.status === "accepted" ? undefined : `git could not apply the change. ${said}`.trim();
}
