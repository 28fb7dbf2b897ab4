import { type Handed, ProviderLimit } from "../../agents/agent.ts";
import { Failure, Halt } from "../../domain/errors.ts";
import { describeFault, parseWith } from "../../domain/faults.ts";
import type { Role, Work } from "../../domain/job.ts";
import { LARGEST, tooLarge } from "../../domain/limits.ts";
import { RESULTS, type ResultOf } from "../../domain/result.ts";
import { agentOf } from "../../domain/settings.ts";
import { bullets, paragraphs } from "../../domain/wording.ts";
import type { Run } from "../run.ts";
import { saveUnfinished, takeWork } from "./saving.ts";
import { waitOut } from "./slots.ts";
import { type Assignment, installFor, type LiveJob, overBudget, startJob, type Turn } from "./start.ts";

/** Unusable replies allowed for one step. They use up no attempt. */
const MOST_STRIKES = 3;

export interface Submission<R extends Role> extends Work {
  result: ResultOf<R>;
}

/**
 * The jobs that answer one assignment. Each result is a step in the journal, so after a restart `ask` gives the same
 * results again without an agent. An agent that is still there gets its feedback in the same conversation.
 */
export class Conversation<R extends Role> {
  readonly #run: Run;
  readonly #assignment: Assignment<R>;
  #asked = 0;
  #live: LiveJob | undefined;
  #busy: Promise<unknown> = Promise.resolve();

  constructor(run: Run, assignment: Assignment<R>) {
    this.#run = run;
    this.#assignment = assignment;
  }

  /** One question and one answer. */
  static async once<R extends Role>(run: Run, assignment: Assignment<R>, turn: Turn): Promise<Submission<R>> {
    const conversation = new Conversation(run, assignment);
    try {
      return await conversation.ask(turn);
    } finally {
      await conversation.close("Received. You are done.");
    }
  }

  /** The next valid result, with the files that came with it. */
  ask(turn: Turn): Promise<Submission<R>> {
    const key = `${this.#assignment.name}/${++this.#asked}`;
    this.#run.talking.add(this);
    const asking = this.#run.journal
      .step(key, () => this.#obtain(key, turn))
      .then(async (submission) => {
        if (!this.#live?.session.warm) await this.#end("");
        return submission;
      });
    this.#busy = asking.catch(() => {});
    return asking;
  }

  park(): void {
    this.#live?.session.park?.();
  }

  async close(
    reply = "Received, and saved. The run has ended or waits for the user, and you are done.",
  ): Promise<void> {
    this.#busy = this.#busy.then(() => this.#end(reply));
    await this.#busy;
    this.#run.talking.delete(this);
  }

  async #obtain(key: string, turn: Turn): Promise<Submission<R>> {
    const { journal, state, slots, signal } = this.#run;
    const saved = state.saved.get(key);
    const recovered = saved?.result === undefined ? undefined : this.#read({ result: saved.result });
    if (saved && typeof recovered === "object") return { ...saved.work, result: recovered };

    for (let waits = 0; ;) {
      const strikes = state.strikes.get(key) ?? [];
      if (strikes.length >= MOST_STRIKES)
        throw new Failure(
          `The ${this.#assignment.role} gave no usable result in ${MOST_STRIKES} tries. ${strikes.at(-1)}`,
        );
      try {
        const handed = await slots.use(this.#assignment.priority ?? Number.MAX_SAFE_INTEGER, () =>
          this.#take(key, turn, strikes.at(-1)),
        );
        const { job, session } = this.#live as LiveJob;
        journal.record({ type: "job-handed", job: job.job });
        if (!session.warm) await session.close("");
        const work = await takeWork(this.#run, job);
        const result = this.#read(handed);
        if (typeof result === "object") return { ...work, result };
        journal.record({ type: "saved", key, work });
        journal.record({ type: "strike", key, problem: result });
      } catch (error) {
        if (!(error instanceof ProviderLimit)) throw error;
        await this.#end("");
        if (error.kind === "busy") slots.throttle();
        await waitOut(error, waits++, (text) => journal.note(text), signal).catch((halt) => {
          if (halt instanceof Halt) this.#run.halt(halt);
          throw halt;
        });
      }
    }
  }

  /** Lets an agent work until it hands something in. `strike` is what was wrong with its last reply to this step. */
  async #take(key: string, turn: Turn, strike: string | undefined): Promise<Handed> {
    const run = this.#run;
    const halt = overBudget(run);
    if (halt) run.halt(halt);
    run.signal.throwIfAborted();
    if (this.#live && !(this.#live.session.warm && this.#live.job.tier === turn.tier))
      await this.#end("Another agent takes this over, with your work. You are done.");
    if (!this.#live) {
      this.#live = await startJob(
        run,
        this.#assignment,
        key,
        turn,
        paragraphs(turn.feedback, strike),
        run.state.saved.get(key)?.work,
      );
      return this.#live.session.next();
    }
    const { job, session, workspace } = this.#live;
    const isRetry = job.key === key;
    if (!isRetry && turn.files) {
      await workspace.moveTo(turn.files, "ignored");
      await installFor(run, workspace, turn.files);
    }
    run.journal.record({ type: "job-turn", job: job.job, key, start: turn.start });
    return session.next(run.secrets.redact((isRetry ? strike : turn.feedback) ?? ""));
  }

  /** The result, or what is wrong with it. */
  #read(handed: Handed): ResultOf<R> | string {
    const { role } = this.#assignment;
    if (handed.problem !== undefined) return this.#run.secrets.redact(handed.problem);
    if ((JSON.stringify(handed.result) ?? "").length > LARGEST.result)
      return `The result can't be used: ${tooLarge("result")}.`;
    const { value, faults } = parseWith<unknown>(RESULTS[role], this.#run.secrets.redact(handed.result));
    if (faults)
      return `The result doesn't fit its schema. Mend these and hand it in again:\n${bullets(faults.slice(0, 20).map(describeFault))}`;
    const result = value as ResultOf<R>;
    // A reviewer that could not do its work has not approved anything.
    const gaveUp =
      role === "reviewer" &&
      ["blocked", "failed"].includes(result.status ?? "") &&
      !(result as ResultOf<"reviewer">).findings.length;
    return gaveUp
      ? `A review with status "${result.status}" and no finding is no review. It said: "${result.executive_summary}". Review the change, and give each fault as a finding.`
      : result;
  }

  async #end(reply: string): Promise<void> {
    if (!this.#live) return;
    const { job, session, workspace, database } = this.#live;
    this.#live = undefined;
    await session.close(reply);
    // Also after a hand-in: if its files could not be stored then, this is their only copy.
    await saveUnfinished(this.#run, job);
    await database.drop();
    this.#run.journal.record({ type: "job-ended", job: job.job });
    // A host's agent may still have its shell there.
    if (agentOf(this.#run.state.settings, job.role) !== "host") this.#run.pool.release(workspace);
  }
}
