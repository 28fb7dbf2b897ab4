import { existsSync } from "node:fs";
import { join } from "node:path";
import { keep, type Owned } from "../../build/run.ts";
import { BadInput, Failure } from "../../domain/errors.ts";
import type { Landing } from "../../domain/event.ts";
import type { Commit } from "../../domain/job.ts";
import { red } from "../../domain/verdict.ts";
import { bullets, some } from "../../domain/wording.ts";
import { NO_PROMISES, subjectOf } from "../../gates/gate.ts";
import { hardGates } from "../../gates/index.ts";
import { buildsNothing, type RunState, refOf } from "../../journal/state.ts";
import { snapshot } from "../../workspace/git/checkout.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Location } from "../../workspace/location.ts";
import { checkerFor, type Terms, withSite } from "../own.ts";
import { closing, removeWorkspaces } from "../tidy.ts";
import { commitAsUser, commitMessage, runPostCommit } from "./commit.ts";
import { land } from "./landing.ts";

export interface AcceptOptions {
  branch?: string;
  commit?: boolean;
  unverified?: boolean;
  message?: string;
}

/** What git keeps in its directory while each of these waits for the user. */
const UNDER_WAY = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  BISECT_LOG: "bisect",
};

async function underWay(here: Repository): Promise<string | undefined> {
  for (const [name, operation] of Object.entries(UNDER_WAY)) {
    // In a reftable, a ref has no file.
    if (existsSync(join(here.location.gitDir, name)) || (name.endsWith("_HEAD") && (await here.resolve(name))))
      return operation;
  }
  return undefined;
}

const WITHOUT_UNCOMMITTED = "Your uncommitted work stays out of the commit";

/** One attempt to land a run in the checkout where the command was typed. A `Failure` means that nothing changed. */
class Acceptance {
  readonly #run: Owned;
  readonly #terms: Terms;
  readonly #here: Repository;
  readonly #result: Commit;
  readonly #message: string | undefined;
  readonly #verified: boolean;

  constructor(run: Owned, terms: Terms, here: Repository, result: Commit, message: string | undefined) {
    this.#run = run;
    this.#terms = terms;
    this.#here = here;
    this.#result = result;
    this.#message = message;
    this.#verified = run.state.status === "verified";
  }

  /** The run's change on top of `base`, proved again if that is not the verified tree. */
  async #onto(base: Commit, what: string, why: string): Promise<Commit> {
    const { commit, conflicts } = await this.#here.transplant(this.#run.state.snapshot, this.#result, base);
    if (conflicts.length) throw new Failure(`The change conflicts with ${what} in ${some(conflicts)}.`);
    if (commit === base)
      throw new BadInput(`All of this change is already in ${what}. \`slipway discard\` closes the run.`);
    if (await this.#differ(commit, this.#result)) await this.#prove(base, commit, why);
    return commit;
  }

  async #differ(one: Commit, other: Commit): Promise<boolean> {
    return (await this.#here.treeOf(one)) !== (await this.#here.treeOf(other));
  }

  async #prove(base: Commit, commit: Commit, why: string): Promise<void> {
    const { state, journal } = this.#run;
    const text = this.#verified ? `${why}, so the hard gates run again on the tree that would land.` : `${why}.`;
    journal.record({ type: "note", text });
    if (!this.#verified) return;
    const promises = { ...(state.proof?.promises ?? NO_PROMISES), built: undefined };
    const subject = await subjectOf(checkerFor(this.#run, base, this.#terms), base, commit, promises);
    const failed = red(await hardGates(subject)).map(({ gate, summary }) => `${gate}: ${summary}`);
    if (failed.length) throw new Failure(`${why}, and the tree that would land fails its gates:\n${bullets(failed)}`);
  }

  async #commit(base: Commit, change: Commit, parent: Commit | undefined, branch?: string): Promise<Commit> {
    const words = this.#message ?? (await commitMessage(this.#run, parent));
    const message = this.#verified ? words : `${words}\n\nThis change did not pass its checks.`;
    const commit = await commitAsUser(this.#run, this.#here.location.root, { change, parent, branch, message });
    await keep(this.#run, "accepted", commit);
    if (await this.#differ(commit, change)) await this.#prove(base, commit, "Your pre-commit hook changed the files");
    return commit;
  }

  async #land(landing: Omit<Landing, "root" | "verified">): Promise<void> {
    this.#run.signal.throwIfAborted();
    const { root } = this.#here.location;
    const problem = await land(this.#run.journal, this.#here, { ...landing, root, verified: this.#verified });
    if (problem) throw new Failure(problem);
  }

  async intoHead(): Promise<void> {
    const here = this.#here;
    const { state } = this.#run;
    const operation = await underWay(here);
    if (operation) throw new Failure(`A ${operation} is under way in this checkout. Finish or abort it first.`);
    const { head, snapshot: files } = await snapshot(here);
    const base = head ?? (await here.empty());
    const staged = await here.staged(base);
    const dirty = new Set([...staged, ...(await here.changes(base, files)).map(({ path }) => path)]);
    const blocked = (await here.changes(state.snapshot, this.#result)).flatMap(({ path }) =>
      dirty.has(path) ? path : [],
    );
    if (blocked.length)
      throw new Failure(`The change touches files that hold uncommitted work of yours: ${some(blocked)}.`);

    const why = head === state.head ? WITHOUT_UNCOMMITTED : "HEAD has moved since the run began";
    const change = await this.#onto(base, "what is committed now", why);
    await this.#land({ commit: await this.#commit(base, change, head, await here.branch()), from: base, head });
    await runPostCommit(here.location.root);
  }

  /** Starts from the commit that the run did, so it works whatever has happened to HEAD since. */
  async intoBranch(branch: string): Promise<void> {
    const on = async (parent: Commit | undefined) => {
      const base = parent ?? (await this.#here.empty());
      return { parent, base, change: await this.#onto(base, "the last commit", WITHOUT_UNCOMMITTED) };
    };
    const { parent, base, change } = await on(this.#run.state.head).catch(async (error) => {
      if (!(error instanceof Failure)) throw error;
      // The change builds on work that was uncommitted, and the user may have committed it since.
      const head = await this.#here.resolve("HEAD");
      if (head !== this.#run.state.head) return on(head);
      throw new Failure(`${error.message}\nIt builds on your uncommitted work: commit that, then accept again.`);
    });
    await this.#land({ commit: await this.#commit(base, change, parent), branch, from: base });
  }

  async intoFiles(): Promise<void> {
    const { head, snapshot: from } = await snapshot(this.#here);
    const files = await this.#onto(from, "your working files", "Your files have changed since the run began");
    await this.#land({ files, from, head });
  }
}

async function checkOptions(here: Repository, state: RunState, options: AcceptOptions): Promise<void> {
  const { branch, commit, unverified, message } = options;
  const fails = async (...args: string[]): Promise<boolean> => (await here.run(args, { allow: "any" })).status !== 0;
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
  if (message?.trim() === "") throw new BadInput("--message needs words.");
  if (branch !== undefined) {
    const ref = `refs/heads/${branch}`;
    if (branch.startsWith("-") || branch === "HEAD" || (await fails("check-ref-format", ref)))
      throw new BadInput(`"${branch}" is not a valid branch name.`);
    if (ref === (await here.branch()) || (await here.resolve(ref)))
      throw new BadInput(`The branch ${branch} already exists. Choose a new name.`);
  }
  if (commit !== false && (await fails("var", "GIT_COMMITTER_IDENT"))) {
    throw new BadInput(
      "git doesn't know who you are. Set `git config user.name` and `git config user.email`, or use --no-commit.",
    );
  }
}

async function attempt(run: Owned, terms: Terms, here: Repository, options: AcceptOptions): Promise<void> {
  const { state } = run;
  const { branch, commit = true, message } = options;
  const result = (state.status === "verified" && state.proof?.commit) || (await here.resolve(refOf(state.run)));
  if (!result || result === state.snapshot)
    throw new BadInput(`Run ${state.run} has changed nothing, so there is nothing to accept.`);
  const acceptance = new Acceptance(run, terms, here, result, message);
  try {
    if (branch !== undefined) await acceptance.intoBranch(branch);
    else if (commit) await acceptance.intoHead();
    else await acceptance.intoFiles();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const others = [
      ...(branch === undefined ? ["`slipway accept --branch NAME` puts the change on a branch of its own."] : []),
      ...(commit ? ["`slipway accept --no-commit` merges it into the working files."] : []),
    ];
    throw new Failure(
      `${error.message}\nNothing was changed, and the result stays at ${refOf(state.run)}.\n${others.join("\n")}`,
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
  return closing(location, id, stop, onNote, async (journal) => {
    const here = new Repository(location, refOf(id, "held"));
    if (buildsNothing(journal.state))
      throw new BadInput(`Run ${id} ends with an answer or a document, so there is nothing to accept.`);
    const isDue = journal.state.status !== "accepted";
    if (isDue) await checkOptions(here, journal.state, options);
    await withSite(location, journal, stop, async (run, terms) => {
      if (isDue) await attempt(run, terms, here, options);
      await removeWorkspaces(run);
    });
  });
}
