import type { Usage, UsageUpdate } from "@agentclientprotocol/sdk/unstable";
import { NO_TOKENS, type Tokens } from "../../domain/job.ts";
import { addTokens, tokenCount } from "../../domain/prices.ts";
import type { Job } from "../agent.ts";

/** A conversation's use so far. */
export interface Tally {
  usd: number;
  tokens: Tokens;
}

/** Agents differ in whether `inputTokens` holds the cached ones, and `outputTokens` the thoughts. The total tells. */
function tokensOf(usage: Usage): Tokens {
  const { totalTokens } = usage;
  const outputTokens = usage.outputTokens ?? 0;
  const inputTokens = usage.inputTokens ?? totalTokens - outputTokens;
  const cacheRead = usage.cachedReadTokens ?? 0;
  const cacheWrite = usage.cachedWriteTokens ?? 0;
  const cached = cacheRead + cacheWrite;
  const input = totalTokens < inputTokens + outputTokens + cached ? Math.max(0, inputTokens - cached) : inputTokens;
  return { input, output: Math.max(outputTokens, totalTokens - input - cached), cacheRead, cacheWrite };
}

/**
 * Some agents count their tokens only when a turn ends. So that a budget holds in the middle of a job, each of their
 * requests is counted by the size of the conversation, and the turn's own count then corrects that.
 */
export class Meter {
  readonly #job: Job;
  #size = 0;
  #guessed: Tokens = NO_TOKENS;
  #usd = 0;
  #unpriced: Tokens = NO_TOKENS;
  #tallied: Tokens | undefined;
  #countsCalls = false;

  constructor(job: Job) {
    this.#job = job;
  }

  /** An exact count, which takes the place of all others. One that was overtaken is dropped. */
  tally({ usd, tokens }: Tally, closing: boolean): void {
    const more = addTokens(tokens, this.#tallied ?? NO_TOKENS, -1);
    if (tokenCount(more) < 0) return;
    this.#tallied = tokens;
    this.#report(more, closing, usd);
  }

  /** The exact count of a model call. An agent that gives these needs no more guesses. */
  call(usage: Usage, closing: boolean): void {
    if (this.#tallied) return;
    this.#countsCalls = true;
    this.#report(addTokens(tokensOf(usage), this.#guessed, -1), closing, 0);
    this.#guessed = NO_TOKENS;
  }

  /** `cost` is the conversation's so far. A cost of zero is a model whose price the agent doesn't know. */
  request({ used, cost }: UsageUpdate, closing: boolean): void {
    if (this.#tallied) return;
    const cacheRead = used < this.#size ? 0 : this.#size;
    const known = this.#countsCalls || used === this.#size;
    const tokens = known ? NO_TOKENS : { ...NO_TOKENS, input: used - cacheRead, cacheRead };
    this.#size = used;
    this.#guessed = addTokens(this.#guessed, tokens);
    this.#report(tokens, closing, cost?.currency === "USD" ? cost.amount : 0);
  }

  turn(usage: Usage | null | undefined, closing: boolean): void {
    const tokens = usage && !this.#tallied && !this.#countsCalls && tokensOf(usage);
    // Some count only their last request.
    if (tokens && tokenCount(tokens) >= tokenCount(this.#guessed))
      this.#report(addTokens(tokens, this.#guessed, -1), closing, 0);
    this.#guessed = NO_TOKENS;
  }

  #report(tokens: Tokens, closing: boolean, total: number): void {
    const usd = Math.max(0, total - this.#usd);
    if (!usd && !Object.values(tokens).some(Boolean)) return;
    this.#usd += usd;
    // The first dollars also pay for the tokens that came before them.
    const earlier = usd ? this.#unpriced : NO_TOKENS;
    if (tokenCount(earlier)) this.#job.report({ type: "spend", tokens: addTokens(NO_TOKENS, earlier, -1), closing });
    this.#unpriced = this.#usd ? NO_TOKENS : addTokens(this.#unpriced, tokens);
    this.#job.report({ type: "spend", usd: this.#usd ? usd : undefined, tokens: addTokens(tokens, earlier), closing });
  }
}
