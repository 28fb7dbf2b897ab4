import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { json } from "node:stream/consumers";
import { BadInput, messageOf } from "../domain/errors.ts";
import { type Owner, takeLock } from "./lock.ts";

type Handler = (body: never, gone: AbortSignal) => unknown;

/** A run's lock, with the loopback port on which its owner takes messages from other commands. */
export interface Mailbox {
  on(kind: string, handler: Handler): void;
  /** Lets replies that are under way finish, then gives up the run. */
  close(): Promise<void>;
}

/** Becomes the run's owner, or gives undefined if it has a live one. */
export async function openMailbox(folder: string): Promise<Mailbox | undefined> {
  const handlers = new Map<string, Handler>();
  const closing = new AbortController();
  const replies = new Set<Promise<unknown>>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks: Buffer[] = [];
    socket.on("error", () => {}).on("data", (chunk: Buffer) => chunks.push(chunk));
    socket.on("end", () => {
      const reply = answer(Buffer.concat(chunks).toString()).then(
        (text) => new Promise<void>((sent) => socket.end(text, sent)),
      );
      replies.add(reply);
      reply.then(() => replies.delete(reply));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const lock = takeLock(folder, (server.address() as AddressInfo).port);
  if (!lock) return void server.close();

  async function answer(request: string): Promise<string> {
    try {
      const { token, kind, body } = JSON.parse(request);
      const handler = token === lock?.token && handlers.get(kind);
      return JSON.stringify(handler ? { value: await handler(body as never, closing.signal) } : {});
    } catch (error) {
      return JSON.stringify({ error: messageOf(error) });
    }
  }

  return {
    on: (kind, handler) => void handlers.set(kind, handler),
    async close() {
      closing.abort();
      server.close();
      await Promise.all(replies);
      lock.release();
    },
  };
}

/** Sends the owner a message. Gives undefined if it has gone, or takes no such message just now. */
export async function send<T>(owner: Owner, kind: string, body?: unknown): Promise<T | undefined> {
  const socket = connect(owner.port, "127.0.0.1").end(JSON.stringify({ token: owner.token, kind, body }));
  const reply = (await json(socket).catch(() => ({}))) as { value?: T; error?: string };
  if (reply.error) throw new BadInput(reply.error);
  return reply.value;
}
