import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ClientApp,
  type ClientContext,
  type McpServer,
  type NewSessionResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
} from "@agentclientprotocol/sdk/unstable";
import { messageOf } from "../../domain/errors.ts";
import { clip } from "../../domain/wording.ts";
import { endMarked } from "../../workspace/processes/marks.ts";
import { userEnvironment } from "../../workspace/processes/shell.ts";
import { ProviderLimit } from "../agent.ts";
import type { Preset, Setup } from "./presets.ts";

/** The longest wait for a program that should end by itself. */
export const grace = (): Promise<void> => sleep(2000, undefined, { ref: false });

export function startPreset(
  preset: Preset,
  setup: Omit<Setup, "env">,
  variables: NodeJS.ProcessEnv,
): ChildProcessWithoutNullStreams {
  const users = userEnvironment();
  const { args, env } = preset.start({ ...setup, env: users });
  // In a session of its own, it goes on when the terminal closes.
  return spawn(preset.program, args, { cwd: setup.folder, env: { ...users, ...env, ...variables }, detached: true });
}

/** An agent's process, and the connection to it. */
export class Peer {
  readonly agent: ClientContext;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #mark: string;
  readonly #exited: Promise<unknown>;
  #stderr = "";

  constructor(child: ChildProcessWithoutNullStreams, mark: string, app: ClientApp) {
    this.#child = child;
    this.#mark = mark;
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-4000);
    });
    const connection = app.connect(
      ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>),
    );
    this.agent = connection.agent;
    // A child of its own may hold the pipes open.
    this.#exited = once(child, "exit").then(
      ([code, signal]) => void grace().then(() => connection.close(new Error(`It exited ${code ?? signal}.`))),
      (error) => connection.close(error),
    );
  }

  /** Greets the agent and opens a conversation, which spends nothing. */
  async begin(cwd: string, mcpServers: McpServer[], preset?: Preset): Promise<NewSessionResponse> {
    const { protocolVersion, agentCapabilities, agentInfo } = await this.agent.request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: { session: { tokenUsage: {} }, _meta: preset?.meta },
    });
    if (protocolVersion !== PROTOCOL_VERSION)
      throw new Error(`It speaks version ${protocolVersion} of the protocol, and slipway ${PROTOCOL_VERSION}.`);
    if (preset?.oldest && (agentInfo?.version ?? "").localeCompare(preset.oldest, "en", { numeric: true }) < 0)
      throw new ProviderLimit(
        "account",
        `slipway needs ${preset.program} ${preset.oldest} or later. Run \`npm install -g ${preset.source}\`.`,
      );
    for (const server of mcpServers) {
      if ("url" in server && !agentCapabilities?.mcpCapabilities?.[server.type])
        throw new ProviderLimit(
          "account",
          `The agent can't reach the MCP server "${server.name}" over ${server.type.toUpperCase()}. Start a new run without it, or with another transport or agent.`,
        );
    }
    return this.agent.request("session/new", { cwd, mcpServers });
  }

  /** An error of the connection, with what the program printed last. */
  explain(error: unknown): string {
    return clip(`${messageOf(error)}\n${this.#stderr}`.trim(), 1000);
  }

  /** Ends the program and all that it started. It is asked first, so that it isn't cut off while it saves a renewed login. */
  async end(): Promise<void> {
    this.#child.stdin.end();
    this.#child.kill();
    await Promise.race([this.#exited, grace()]);
    endMarked(this.#mark);
  }
}
