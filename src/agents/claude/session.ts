import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type McpServerConfig, type Options, query, type SDKUserMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { type Deferred, deferred } from "../../domain/deferred.ts";
import { messageOf } from "../../domain/errors.ts";
import { clip } from "../../domain/wording.ts";
import { endMarked } from "../../workspace/processes/marks.ts";
import type { DriverParts, Handed, Job, Session } from "../agent.ts";
import { awaitResult, noSubmit } from "../handing.ts";
import { hooksFor } from "./hooks.ts";
import { limitIn } from "./limits.ts";
import { meterFor } from "./meter.ts";
import { submitServer, type Verdict } from "./submit-tool.ts";
import { tuningFor } from "./tuning.ts";

const MOST_TURNS = 200;
const HANDING_IN =
  "Hand in your result by calling the `submit` tool, last and on its own. You may edit a file whose text you were given without reading it again.";

/** The longest that a session which is closing waits for Claude Code. */
const grace = (): Promise<void> => sleep(2000, undefined, { ref: false });

/** Lets the first job with a prime write the provider's cache entry before its siblings ask for it. */
export interface Lead {
  /** Resolves when this job may send its first request. */
  turn: Promise<unknown>;
  /** Says that a response has begun, or never will. */
  begun(): void;
}

/** One Claude Code conversation. A `submit` call stays open until its verdict is known. */
export class ClaudeSession implements Session {
  readonly #parts: DriverParts;
  readonly #job: Job;
  readonly #mark: string;
  /** Aborted once the agent may do no more, a moment before its process is ended. */
  readonly #over = new AbortController();
  readonly #ending = new AbortController();
  readonly #prompts = new EventEmitter();
  readonly #finished: Promise<void>;
  #handed: Deferred<Handed> = deferred();
  #verdict: Deferred<Verdict> | undefined;
  #turnOver = deferred();
  #child: ChildProcess | undefined;

  constructor(parts: DriverParts, job: Job, provider: Promise<Options>, lead: Lead) {
    this.#parts = parts;
    this.#job = job;
    this.#mark = parts.site.shell.newMark();
    this.#finished = this.#converse(provider, lead);
  }

  get warm(): boolean {
    return !this.#over.signal.aborted;
  }

  async next(reply?: string): Promise<Handed> {
    if (reply !== undefined) {
      this.#handed = deferred();
      if (this.#verdict) this.#verdict.resolve({ text: reply, last: false });
      else this.#prompts.emit("prompt", reply);
      this.#verdict = undefined;
    }
    return awaitResult(this.#handed.promise, this.#parts, this.#job, (problem) => this.#lose(problem));
  }

  async close(text: string): Promise<void> {
    const verdict = this.warm && this.#verdict;
    this.#over.abort();
    if (verdict) {
      // The turn's end brings Claude Code's own figure for the spend.
      this.#turnOver = deferred();
      verdict.resolve({ text, last: true });
      await Promise.race([this.#turnOver.promise, this.#finished, grace()]);
    }
    this.#ending.abort();
    // Asked first, so that it removes its socket and isn't cut off while it saves a renewed login.
    if (this.#child?.kill()) await Promise.race([once(this.#child, "exit"), grace()]);
    endMarked(this.#mark);
    await this.#finished;
  }

  #lose(problem: string): void {
    this.#over.abort();
    this.#handed.resolve({ problem });
  }

  #submit(result: unknown): Promise<Verdict> | Verdict {
    if (!this.warm) return { text: "The job is over.", last: true };
    this.#verdict = deferred();
    this.#handed.resolve({ result });
    return this.#verdict.promise;
  }

  async *#input(lead: Lead): AsyncGenerator<SDKUserMessage> {
    const message = (content: string): SDKUserMessage => ({
      type: "user",
      message: { role: "user", content },
      parent_tool_use_id: null,
    });
    const further = on(this.#prompts, "prompt", { signal: this.#ending.signal });
    await lead.turn;
    yield message(this.#job.brief);
    try {
      for await (const [text] of further) yield message(text);
    } catch {
      // The session was closed.
    }
  }

  #options(provider: Options, stderr: string[]): Options {
    const job = this.#job;
    const settings = this.#parts.settings();
    return {
      ...provider,
      cwd: job.workspace.dir,
      model: job.model,
      effort: job.effort,
      systemPrompt: `${job.prime}\n\n${HANDING_IN}`,
      title: job.id,
      tools: job.writes ? ["Read", "Write", "Edit", "Bash"] : ["Read", "Bash"],
      mcpServers: {
        ...(settings.grants.mcp[job.role] as Record<string, McpServerConfig>),
        slipway: submitServer(job.schema, async (result) => this.#submit(result)),
      },
      // Their settings may hold tokens, which arguments would show to every process.
      mcpServersDelivery: "initialize",
      hooks: hooksFor(this.#parts, job, this.#over.signal),
      canUseTool: async (_tool, updatedInput) => ({ behavior: "allow", updatedInput }),
      permissionMode: "default",
      verbatimPrompts: true,
      includePartialMessages: true,
      maxTurns: MOST_TURNS,
      env: { ...provider.env, ...tuningFor(job, settings), [this.#mark]: "1" },
      spawnClaudeCodeProcess: ({ command, args, cwd, env }) => {
        // In a session of its own, it goes on when the terminal closes.
        const child = spawn(command, args, { cwd, env, detached: true });
        child.stderr.on("data", (chunk) => stderr.push(String(chunk)));
        this.#child = child;
        return child;
      },
    };
  }

  async #converse(provider: Promise<Options>, lead: Lead): Promise<void> {
    const meter = meterFor(this.#job);
    const stderr: string[] = [];
    try {
      const options = this.#options(await provider, stderr);
      this.#ending.signal.throwIfAborted();
      for await (const message of query({ prompt: this.#input(lead), options })) {
        if (message.type === "stream_event") lead.begun();
        meter(message);
        const limit = limitIn(message, this.#job);
        if (limit) this.#handed.reject(limit);
        if (message.type !== "result") continue;
        this.#turnOver.resolve();
        const said = message.subtype === "success" ? message.result : message.errors.join("\n") || message.subtype;
        if (message.is_error) this.#lose(`Claude Code failed: ${clip(said, 1000)}`);
        else this.#handed.resolve(noSubmit(said));
      }
      this.#lose("Claude Code ended with no result.");
    } catch (error) {
      this.#lose(`Claude Code ended with no result: ${clip(`${messageOf(error)}\n${stderr.join("")}`.trim(), 1000)}`);
    } finally {
      lead.begun();
    }
  }
}
