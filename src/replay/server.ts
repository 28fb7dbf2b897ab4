import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { PromptCache } from "./cache.ts";
import { type ModelRequest, readRequest } from "./request.ts";
import {
  type Answer,
  composeMessage,
  type Failure,
  sendError,
  sendMessage,
  streamMessage,
  type Tokens,
} from "./response.ts";

export type { ModelRequest } from "./request.ts";
export type { Block } from "./response.ts";
export type Reply = Answer | Failure;
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

export interface Exchange {
  request: ModelRequest;
  /** Milliseconds since the epoch. */
  startedAt: number;
  /** Equal to `startedAt` until the response ends or the client goes away. */
  endedAt: number;
  /** Billed in full as the response begins, so all zero for an error. */
  tokens: Tokens;
}

interface ModelServer {
  url: string;
  /** In order of arrival, unfinished ones included. */
  exchanges: Exchange[];
  close(): Promise<void>;
}

/** Serves the Anthropic Messages API on loopback. `timeScale` multiplies scripted seconds and cache lifetimes. */
export async function startModelServer(script: Script, options: { timeScale?: number } = {}): Promise<ModelServer> {
  const { timeScale = 1 } = options;
  const cache = new PromptCache(timeScale);
  const exchanges: Exchange[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const pause = pacer(response, timeScale);
    const { request, body } = readRequest(await buffer(incoming), incoming.headers);
    const startedAt = Date.now();
    const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 };
    const exchange = { request, startedAt, endedAt: startedAt, tokens };
    exchanges.push(exchange);
    response.once("close", () => {
      exchange.endedAt = Date.now();
    });

    const bill = cache.lookUp(body, startedAt);
    const reply = await script(request);
    if ("error" in reply) return sendError(response, reply.error);
    const message = composeMessage(reply, request, bill.tokens);
    await pause(reply.waitSeconds ?? 0);
    bill.store(Date.now());
    exchange.tokens = message.tokens;
    await (body.stream ? streamMessage : sendMessage)(response, message, pause);
  }

  const server = createServer((incoming, response) => {
    const route = `${incoming.method} ${incoming.url?.split("?")[0]}`;
    if (route !== "POST /v1/messages") {
      return sendError(response, { status: 404, type: "not_found_error", message: `Not served: ${route}` });
    }
    answer(incoming, response).catch((error: unknown) => {
      if (response.headersSent) return response.destroy();
      // Clients back off and retry after a 500, which would hide a broken script behind a long wait.
      const message = error instanceof Error ? error.message : String(error);
      return sendError(response, { status: 400, type: "invalid_request_error", message });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    exchanges,
    close: (): Promise<void> =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Pauses that end with the response. Each makes up for the last one's lateness, so many short ones don't drift. */
function pacer(response: ServerResponse, timeScale: number): (seconds: number) => Promise<void> {
  const gone = new AbortController();
  response.once("close", () => gone.abort());
  let due: number | undefined;
  return async (seconds: number): Promise<void> => {
    gone.signal.throwIfAborted();
    const now = performance.now();
    due = (due ?? now) + seconds * 1000 * timeScale;
    if (due > now) await sleep(due - now, undefined, { signal: gone.signal });
  };
}
