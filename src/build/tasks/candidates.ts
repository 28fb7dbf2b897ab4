import { type Deferred, deferred } from "../../domain/deferred.ts";
import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";

/** A predecessor failed for good. */
export class Blocked extends Failure {}

/** A task's latest work, on top of its predecessors'. Consumers are checked on it while its own gates still run. */
export interface Candidate {
  commit: Commit;
  /** Whether it became the task's checkpoint. */
  stands: Promise<boolean>;
}

/** Where tasks wait for each other. */
export class Candidates {
  readonly #latest = new Map<string, Deferred<Candidate>>();
  readonly #offered = new Set<string>();

  #slot(task: string): Deferred<Candidate> {
    return this.#latest.getOrInsertComputed(task, () => deferred());
  }

  has(task: string): boolean {
    return this.#offered.has(task);
  }

  /** Waits until the task has a candidate. Throws `Blocked` if it never will. */
  latest(task: string): Promise<Candidate> {
    return this.#slot(task).promise;
  }

  async checkpoint(task: string): Promise<Commit> {
    for (;;) {
      const { commit, stands } = await this.latest(task);
      if (await stands) return commit;
    }
  }

  /** Publishes a candidate. The caller must later say whether it stands. */
  offer(task: string, commit: Commit): (stands: boolean) => void {
    const verdict = deferred<boolean>();
    this.#offered.add(task);
    this.#slot(task).resolve({ commit, stands: verdict.promise });
    return (stands) => {
      if (!stands) {
        this.#offered.delete(task);
        this.#latest.delete(task);
      }
      verdict.resolve(stands);
    };
  }

  fail(task: string): void {
    this.#slot(task).reject(new Blocked(`It needs ${task}, which was not finished.`));
  }
}
