import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { ProviderLimit } from "../../agents/agent.ts";
import { Halt } from "../../domain/errors.ts";

const CALM_MS = 30_000;
const MOST_WAITS = 6;

/** How many agents work at once. The most urgent job goes first; the provider's rate limits narrow the pool. */
export class Slots {
  readonly #queue: PQueue;
  readonly most: number;
  #throttledAt = -Infinity;

  constructor(most: number) {
    this.most = most;
    this.#queue = new PQueue({ concurrency: most });
    this.#queue.addEventListener("next", () => {
      if (performance.now() - this.#throttledAt > CALM_MS && this.#queue.concurrency < this.most)
        this.#queue.concurrency++;
    });
  }

  use<T>(priority: number, work: () => Promise<T>): Promise<T> {
    return this.#queue.add(work, { priority });
  }

  /** Halves the pool, once for each burst of complaints. Gives the new size if it changed. */
  throttle(): number | undefined {
    if (performance.now() - this.#throttledAt < CALM_MS / 3 || this.#queue.concurrency === 1) return undefined;
    this.#throttledAt = performance.now();
    this.#queue.concurrency = Math.ceil(Math.min(this.#queue.concurrency, Math.max(this.#queue.pending, 2)) / 2);
    return this.#queue.concurrency;
  }
}

/** Waits until a limit should have passed, or pauses the run if waiting won't help. `waits` counts the earlier ones. */
export async function waitOut(
  limit: ProviderLimit,
  waits: number,
  note: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  if (limit.kind === "account" || waits >= MOST_WAITS) throw new Halt("paused", limit.message);
  const until = Math.max(limit.resetsAt ?? 0, Date.now() + 2000 * 3 ** waits);
  note(`${limit.message} Going on ${limit.kind === "usage" ? `at ${new Date(until).toLocaleString()}` : "shortly"}.`);
  // In short steps by the wall clock, which goes on while the machine sleeps.
  while (Date.now() < until) await sleep(Math.min(until - Date.now(), 10_000), undefined, { signal });
}
