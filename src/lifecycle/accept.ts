import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { keep, type Owned } from "../build/run.ts";
import { BadInput, Failure } from "../domain/errors.ts";
import type { Landing } from "../domain/event.ts";
import type { Commit } from "../domain/job.ts";
import { red } from "../domain/verdict.ts";
import { bullets, some } from "../domain/wording.ts";
import { NO_PROMISES, subjectOf } from "../gates/gate.ts";
import { hardGates } from "../gates/index.ts";
import { type RunState, refOf } from "../journal/state.ts";
import { snapshot } from "../workspace/checkout.ts";
import { fields, git, runGit } from "../workspace/git.ts";
import type { Location } from "../workspace/location.ts";
import { Repository } from "../workspace/repository.ts";
import { commitAsUser, commitMessage } from "./commit.ts";
import { checkerFor, type Terms, withJournal, withSite } from "./own.ts";
import { removeWorkspaces } from "./tidy.ts";

export interface AcceptOptions {
  branch?: string;
  commit?: boolean;
  unverified?: boolean;
  message?: string;
}

const OTHER_WAYS =
  "Use `slipway accept --branch NAME` to put the change on a branch of its own, or `--no-commit` to merge it into the working files.";

/** One attempt to land a run in the checkout where the command was typed. */
class Acceptance {
  readonly #run: Owned;
  readonly #terms: Terms;
  readonly #here: Repository;
  readonly #result: Commit;
  readonly #options: AcceptOptions;
  readonly #verified: boolean;

  constructor(run: Owned, terms: Terms, here: Repository, result: Commit, options: AcceptOptions) {
    this.#run = run;
    this.#terms = terms;
    this.#here = here;
    this.#result = result;
    this.#options = options;
    this.#verified = run.state.status === "verified";
  }

  #refuse(problem: string): Failure {
    return new Failure(
      `${problem}\nNothing was changed, and the result stays at ${refOf(this.#run.state.run)}. ${OTHER_WAYS}`,
    );
  }

  /** The run's change on top of `onto`. */
  async #onto(onto: Commit, what: string): Promise<Commit> {
    const { commit, conflicts } = await this.#here.transplant(this.#run.state.snapshot, this.#result, onto);
    if (conflicts.length) throw this.#refuse(`The change conflicts with ${what} in ${some(conflicts)}.`);
    return commit;
  }

  /** Runs the hard gates on a tree that differs from the verified one. */
  async #prove(base: Commit, commit: Commit, why: string): Promise<void> {
    const { state, journal } = this.#run;
    if (!this.#verified || (await this.#here.treeOf(commit)) === (await this.#here.treeOf(this.#result))) return;
    journal.note(`${why}, so the hard gates run again on the tree that would land.`);
    const promises = { ...(state.proof?.promises ?? NO_PROMISES), built: undefined };
    const failed = red(
      await hardGates(await subjectOf(checkerFor(this.#run, base, this.#terms), base, commit, promises)),
    );
    if (failed.length)
      throw this.#refuse(
        `${why}, and the tree that would land fails its gates:\n${bullets(failed.map(({ gate, summary }) => `${gate}: ${summary}`))}`,
      );
  }

  async #commit(base: Commit, change: Commit, parent: Commit | undefined, branch: string | undefined): Promise<Commit> {
    const message = this.#options.message ?? (await commitMessage(this.#run, parent));
    const commit = await commitAsUser(
      this.#run,
      this.#here.location.root,
      change,
      parent,
      branch,
      this.#verified ? message : `${message}\n\nThis change did not pass its checks.`,
    );
    if ((await this.#here.treeOf(commit)) !== (await this.#here.treeOf(change)))
      await this.#prove(base, commit, "Your pre-commit hook changed the files");
    await keep(this.#run, "accepted", commit);
    return commit;
  }

  #announce(landing: Omit<Landing, "verified">): void {
    this.#run.signal.throwIfAborted();
    this.#run.journal.record({ type: "landing", landing: { ...landing, verified: this.#verified } });
  }

  async intoHead(): Promise<void> {
    const here = this.#here;
    const now = await snapshot(here);
    const base = now.head ?? (await here.empty());
    const staged = fields(await here.git(["diff-index", "--cached", "--name-only", "-z", base]));
    const dirty = new Set([...staged, ...(await here.changes(base, now.snapshot)).map(({ path }) => path)]);
    const blocked = (await here.changes(this.#run.state.snapshot, this.#result))
      .map(({ path }) => path)
      .filter((path) => dirty.has(path));
    if (blocked.length)
      throw this.#refuse(`The change touches files that hold uncommitted work of yours: ${some(blocked)}.`);

    const change = await this.#onto(base, "what is committed now");
    if (change === base)
      throw new BadInput(
        "HEAD already holds all of this change, so there is nothing to accept. `slipway discard` closes the run.",
      );
    await this.#prove(
      base,
      change,
      now.head === this.#run.state.head
        ? "Your uncommitted work stays out of the commit"
        : "HEAD has moved since the run began",
    );
    const branch = (await here.git(["symbolic-ref", "--quiet", "HEAD"], { allow: [1] })) || undefined;
    const commit = await this.#commit(base, change, now.head, branch);
    if ((await here.resolve("HEAD")) !== now.head)
      throw this.#refuse("HEAD moved while the change was being checked; accept again.");
    this.#announce({ commit });
    // One git process, which outlives slipway, checks every path and then moves the files, the index and the branch.
    const merge = [
      "merge",
      "--quiet",
      "--ff-only",
      "--no-squash",
      "--no-autostash",
      "--no-overwrite-ignore",
      "--no-verify-signatures",
      commit,
    ];
    const { status, stderr } = await here.run(merge, {
      allow: "any",
      env: { GIT_REFLOG_ACTION: `slipway accept ${this.#run.state.run}` },
    });
    if (status) throw this.#refuse(`git could not apply the change: ${stderr.trim()}`);
    await runGit(["hook", "run", "--ignore-missing", "post-commit"], {
      cwd: here.location.root,
      allow: "any",
      attached: true,
    });
  }

  /** Starts from the commit that the run did, so it works whatever has happened to HEAD since. */
  async intoBranch(name: string): Promise<void> {
    const { state, journal } = this.#run;
    let parent = state.head;
    let base = parent ?? (await this.#here.empty());
    let change: Commit;
    try {
      change = await this.#onto(base, "the last commit");
      await this.#prove(base, change, "Your uncommitted work stays out of the commit");
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      journal.note(
        `The change needs the work that was uncommitted when the run began, so ${name} holds a copy of that in a commit of its own, before the change.`,
      );
      parent = base = state.snapshot;
      change = this.#result;
    }
    const commit = await this.#commit(base, change, parent, undefined);
    this.#announce({ commit, branch: name });
    await this.#here.git(["update-ref", "-m", `slipway accept ${state.run}`, `refs/heads/${name}`, commit, ""]);
  }

  async intoFiles(): Promise<void> {
    const here = this.#here;
    const before = (await snapshot(here)).snapshot;
    const change = await this.#onto(before, "your working files");
    await this.#prove(before, change, "Your files have changed since the run began");
    const added = (await here.changes(before, change)).filter(
      (file) => !file.before && existsSync(join(here.location.root, file.path)),
    );
    const inTheWay = added.length
      ? fields(
          await here.git(["check-ignore", "-z", "--stdin"], {
            input: added.map(({ path }) => `${path}\0`).join(""),
            allow: [1],
          }),
        )
      : [];
    if (inTheWay.length) throw this.#refuse(`The change would overwrite ignored files of yours: ${some(inTheWay)}.`);
    await here.withIndex(async (env) => {
      await here.git(["read-tree", before], { env });
      await here.git(["update-index", "-q", "--refresh"], { env, allow: [1] });
      this.#announce({ files: change });
      const { status, stderr } = await here.run(["read-tree", "-m", "-u", before, change], { env, allow: "any" });
      if (status) throw this.#refuse(`git could not apply the change: ${stderr.trim()}`);
    });
  }
}

/** Whether an earlier `accept` landed its change, and was killed before it could say so. */
async function hasLanded(here: Repository, { landing }: RunState): Promise<boolean> {
  if (!landing) return false;
  const isBusy = (): boolean =>
    ["index.lock", "HEAD.lock"].some((name) => existsSync(join(here.location.gitDir, name)));
  for (let waits = 0; isBusy() && waits < 100; waits++) await sleep(50);
  if (landing.files) return (await here.treeOf((await snapshot(here)).snapshot)) === (await here.treeOf(landing.files));
  const tip = landing.branch ? `refs/heads/${landing.branch}` : "HEAD";
  return (
    (await here.run(["merge-base", "--is-ancestor", landing.commit as Commit, tip], { allow: "any" })).status === 0
  );
}

async function checkOptions(
  here: Repository,
  state: RunState,
  { branch, commit, unverified }: AcceptOptions,
): Promise<void> {
  const cwd = here.location.root;
  if (state.status === "discarded")
    throw new BadInput(`Run ${state.run} was discarded. Its work is still at ${refOf(state.run)}.`);
  if (state.status !== "verified" && !unverified) {
    const status = state.status === "running" ? "interrupted" : state.status;
    throw new Failure(
      `Run ${state.run} is ${status}, not verified. ${status === "failed" ? "" : "`slipway resume` goes on with it. "}\`slipway accept --unverified\` takes its work as it is.`,
    );
  }
  if (branch !== undefined && commit === false)
    throw new BadInput("--branch makes a commit, so it can't go with --no-commit.");
  if (branch !== undefined) {
    if (
      branch.startsWith("-") ||
      (await runGit(["check-ref-format", `refs/heads/${branch}`], { cwd, allow: "any" })).status
    )
      throw new BadInput(`"${branch}" is not a valid branch name.`);
    const current = await git(["symbolic-ref", "--quiet", "HEAD"], { cwd, allow: [1] });
    if (current === `refs/heads/${branch}` || (await here.resolve(`refs/heads/${branch}`)))
      throw new BadInput(`The branch ${branch} already exists. Choose a new name.`);
  }
  if (commit !== false && (await runGit(["var", "GIT_COMMITTER_IDENT"], { cwd, allow: "any" })).status) {
    throw new BadInput(
      "git doesn't know who you are. Set `git config user.name` and `git config user.email`, or use --no-commit.",
    );
  }
}

/** Lands a run's change, all or nothing. It never pushes. */
export function accept(
  location: Location,
  id: string,
  options: AcceptOptions,
  stop: AbortController,
  onNote: (text: string) => void,
): Promise<RunState> {
  return withJournal(location, id, async (journal) => {
    const { state } = journal;
    if (state.status === "accepted") return state;
    journal.listen((entry) => entry.type === "note" && onNote(entry.text));
    const here = new Repository(location);
    const landed = await hasLanded(here, state);
    if (!landed) await checkOptions(here, state, options);
    await withSite(location, journal, stop, async (run, terms) => {
      const result =
        (state.status === "verified" && state.proof?.commit) || (await here.resolve(refOf(id))) || state.snapshot;
      if (result === state.snapshot)
        throw new BadInput(`Run ${id} has changed nothing, so there is nothing to accept.`);
      const acceptance = new Acceptance(run, terms, here, result, options);
      if (!landed)
        await (options.branch !== undefined
          ? acceptance.intoBranch(options.branch)
          : options.commit === false
            ? acceptance.intoFiles()
            : acceptance.intoHead());
      journal.record({ type: "status", status: "accepted" });
      await removeWorkspaces(run);
    });
    return state;
  });
}
