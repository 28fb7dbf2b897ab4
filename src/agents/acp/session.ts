import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import {
  client,
  type McpServerStdio,
  type PromptResponse,
  RequestError,
  type SessionNotification,
  type Usage,
} from "@agentclientprotocol/sdk/unstable";
import { deferred } from "../../domain/deferred.ts";
import { messageOf } from "../../domain/errors.ts";
import { paragraphs } from "../../domain/wording.ts";
import { freePort } from "../../workspace/processes/ports.ts";
import { userEnvironment } from "../../workspace/processes/shell.ts";
import type { DriverParts, Handed, Job, Session } from "../agent.ts";
import { awaitResult, noSubmit } from "../handing.ts";
import { agentCommand } from "../program.ts";
import { prompt } from "../roles.ts";
import { guardJobCommand, reportUse, runCommand } from "../tool-use.ts";
import { Actions } from "./actions.ts";
import { failureIn, limitIn } from "./limits.ts";
import { Meter } from "./meter.ts";
import { tune } from "./options.ts";
import { grace, Peer, startPreset } from "./peer.ts";
import type { Preset } from "./presets.ts";
import { grantedServer, serveTools } from "./tools.ts";

/** How often one result may be held up by a refusal that ended the agent's turn. */
const MOST_REFUSALS = 10;

/**
 * One conversation over the Agent Client Protocol. A result is handed on when its turn ends, and the verdict is the
 * next prompt: agents give up on a tool that waits long, and some count their tokens only at the end of a turn.
 */
export class AcpSession implements Session {
  readonly #parts: DriverParts;
  readonly #job: Job;
  readonly #preset: Preset | undefined;
  /** Ours, and beside the workspace. */
  readonly #folder: string;
  readonly #cwd: string;
  readonly #actions: Actions;
  readonly #meter: Meter;
  readonly #over = new AbortController();
  readonly #pending = new Set<Promise<unknown>>();
  #peer: Peer | undefined;
  #port = 0;
  #sessionId: string | undefined;
  #turn: Promise<Handed> | undefined;
  #submitted: Handed | undefined;
  #said = "";

  constructor(parts: DriverParts, job: Job, preset: Preset | undefined) {
    const { dir, home } = job.workspace;
    this.#parts = parts;
    this.#job = job;
    this.#preset = preset;
    this.#folder = join(home, "agent");
    this.#cwd = preset?.loads.some((name) => existsSync(join(dir, name))) ? this.#folder : dir;
    this.#actions = new Actions(parts, job, this.#cwd, preset);
    this.#meter = new Meter(job);
  }

  get warm(): boolean {
    return !this.#over.signal.aborted;
  }

  next(reply?: string): Promise<Handed> {
    const { prime, brief, workspace } = this.#job;
    const late = deferred<Handed>();
    this.#submitted = undefined;
    this.#turn = this.#converse(reply ?? paragraphs(prime, prompt("acp"), `Your workspace is ${workspace.dir}`, brief));
    return awaitResult(Promise.race([this.#turn, late.promise]), this.#parts, this.#job, (problem) =>
      late.resolve(this.#lose(problem)),
    );
  }

  async close(): Promise<void> {
    this.#over.abort();
    const turn = this.#turn?.catch(() => {});
    this.#turn = undefined;
    if (turn && this.#sessionId) {
      // A cancelled turn may still bring its count of tokens.
      this.#peer?.agent.notify("session/cancel", { sessionId: this.#sessionId }).catch(() => {});
      await Promise.race([turn, grace()]);
    }
    await this.#peer?.end();
    await Promise.allSettled([turn, ...this.#pending]);
  }

  #lose(problem: string): Handed {
    this.#over.abort();
    return this.#submitted ?? { problem };
  }

  async #start(tools: McpServerStdio, granted: string[], mark: string): Promise<ChildProcessWithoutNullStreams> {
    const { site, settings, root } = this.#parts;
    const { workspace, env } = this.#job;
    const { signal } = this.#over;
    if (!this.#preset) return site.shell.open({ ...agentCommand(settings(), root), workspace, env, signal }, mark);
    this.#port = await freePort();
    signal.throwIfAborted();
    mkdirSync(this.#folder, { recursive: true });
    const setup = { folder: this.#folder, reach: [workspace.dir, workspace.tmp], tools, granted, port: this.#port };
    return startPreset(this.#preset, setup, { ...env, [mark]: "1" });
  }

  async #open(): Promise<string> {
    const { site, settings } = this.#parts;
    const job = this.#job;
    const granted = Object.entries(settings().grants.mcp[job.role] ?? {})
      .map(([name, server]) => grantedServer(name, server, userEnvironment()))
      .map((server) => ({ ...server, name: this.#preset?.nameFor?.(server, userEnvironment()) ?? server.name }));
    const address = site.shell.socketFor(job.workspace);
    const tools = await serveTools(address, job.schema, (...call) => this.#call(...call), this.#over.signal);
    const app = client({ name: "slipway" })
      .onNotification("session/update", ({ params }) => this.#hear(params))
      .onRequest("session/request_permission", ({ params }) =>
        this.warm ? this.#actions.answer(params) : { outcome: { outcome: "cancelled" } },
      );
    const mark = site.shell.newMark();
    const names = granted.map(({ name }) => name);
    const peer = new Peer(await this.#start(tools, names, mark), mark, app);
    this.#peer = peer;
    const session = await peer.begin(this.#cwd, [tools, ...granted], this.#preset);
    const { sessionId } = session;
    await tune(peer.agent, session, job);
    // Otherwise it may ask a model for one.
    await peer.agent.request("session/set_title", { sessionId, title: `slipway ${job.id}` }).catch(() => {});
    await this.#tally(sessionId);
    return sessionId;
  }

  /** If the program gives no tally from the start, what it says over the protocol counts. */
  async #tally(sessionId: string): Promise<void> {
    const tally = await this.#preset?.tally?.(this.#port, sessionId).catch(() => undefined);
    if (tally) this.#meter.tally(tally, this.#submitted !== undefined);
  }

  async #converse(first: string): Promise<Handed> {
    try {
      this.#sessionId ??= await this.#open();
      let text = paragraphs(this.#actions.takeReasons(), first);
      for (let refusals = 0; text && refusals <= MOST_REFUSALS; refusals++) {
        await this.#prompt(this.#sessionId, text);
        if (this.#submitted) return this.#submitted;
        const reasons = this.#actions.takeReasons();
        text = reasons && `${reasons}\n\nGo on with the job.`;
      }
      return noSubmit(this.#said.trim());
    } catch (error) {
      const limit = limitIn(error);
      if (limit && !this.#submitted) throw limit;
      const how = error instanceof RequestError ? "failed" : "ended with no result";
      const cause = this.#peer?.explain(error) ?? messageOf(error);
      return this.#lose(`${this.#preset?.title ?? "The agent"} ${how}: ${cause}`);
    }
  }

  async #prompt(sessionId: string, text: string): Promise<void> {
    this.#over.signal.throwIfAborted();
    this.#said = "";
    const { agent } = this.#peer as Peer;
    // `usage` has left the protocol's draft, but agents that don't count each call still send it.
    const response: PromptResponse & { usage?: Usage | null } = await agent
      .request("session/prompt", { sessionId, prompt: [{ type: "text", text }] })
      .finally(() => this.#tally(sessionId));
    this.#meter.turn(response.usage, this.#submitted !== undefined);
    const failure = failureIn(response);
    if (failure) throw failure;
  }

  #hear({ sessionId, update }: SessionNotification): void {
    if (update.sessionUpdate === "tool_call") this.#pending.add(this.#tally(sessionId));
    if (update.sessionUpdate === "usage_update") this.#meter.request(update, this.#submitted !== undefined);
    else if (update.sessionUpdate === "token_usage") this.#meter.call(update.usage, this.#submitted !== undefined);
    else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
      this.#actions.see(update);
    else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      this.#said = (this.#said + update.content.text).slice(-4000);
  }

  async #call(name: string, input: Record<string, unknown>, cancelled: AbortSignal): Promise<string> {
    const reasons = this.#actions.takeReasons();
    if (name === "submit") {
      this.#submitted = { result: input };
      return paragraphs(reasons, "Received. End your turn now: slipway checks the work, and says if more is needed.");
    }
    const { command } = input;
    if (name !== "run" || typeof command !== "string")
      return paragraphs(reasons, "Call `run` with a `command`, or `submit`.");
    reportUse(this.#job, "Run", command);
    const refusal = guardJobCommand(this.#job, command);
    if (refusal) return paragraphs(reasons, `Refused. ${refusal}`);
    const signal = AbortSignal.any([cancelled, this.#over.signal]);
    const running = runCommand(this.#parts, this.#job, command, Number(input.seconds), signal);
    this.#pending.add(running);
    return paragraphs(reasons, (await running) || "(no output)");
  }
}
