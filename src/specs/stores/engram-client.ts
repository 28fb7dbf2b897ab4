import { request } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { BadInput, Failure, messageOf } from "../../domain/errors.ts";

export interface Observation {
  id: number;
  title: string;
  content: string;
  topic_key?: string;
}

const DEFAULT_PORT = 7437;

/** Engram's port. ENGRAM_PORT=0 says that there is no Engram, so that none is looked for. */
export function engramPort(given: string | undefined = process.env.ENGRAM_PORT): number {
  const port = given ? Number(given) : DEFAULT_PORT;
  if (!Number.isInteger(port) || port < 0 || port > 65535)
    throw new BadInput(`ENGRAM_PORT is "${given}", which is not a port.`);
  return port;
}

/** Engram's HTTP interface on this machine, for one project. */
export class EngramClient {
  readonly #port: number;
  readonly #project: string;
  #hasSession = false;

  constructor(port: number, project: string) {
    this.#port = port;
    this.#project = project;
  }

  async #call<T>(path: string, body?: object, timeout = 30_000): Promise<T> {
    try {
      return await new Promise<T>((resolve, reject) => {
        const options = { host: "127.0.0.1", port: this.#port, path, method: body ? "POST" : "GET", agent: false };
        request(
          { ...options, headers: { "content-type": "application/json" }, signal: AbortSignal.timeout(timeout) },
          (response) =>
            readAll(response)
              .then((text) => {
                if ((response.statusCode ?? 500) >= 300)
                  throw new Error(`${response.statusCode} ${text.slice(0, 200).trim()}`);
                return JSON.parse(text);
              })
              .then(resolve, reject),
        )
          .on("error", reject)
          .end(body && JSON.stringify(body));
      });
    } catch (error) {
      throw new Failure(`Engram, on port ${this.#port}, failed at ${path.split("?")[0]}: ${messageOf(error)}`);
    }
  }

  async answers(): Promise<boolean> {
    if (!this.#port) return false;
    const health = await this.#call<{ service?: string } | null>("/health", undefined, 2000).catch(() => null);
    return health?.service === "engram";
  }

  get(id: number): Promise<Observation> {
    return this.#call(`/observations/${id}`);
  }

  async search(q: string): Promise<Observation[]> {
    const query = new URLSearchParams({ q, project: this.#project, scope: "project", limit: "20" });
    return (await this.#call<Observation[] | null>(`/search?${query}`)) ?? [];
  }

  /** Saves under a key and reads it back: Engram reports success for content that it has cut, redacted or dropped. */
  async save(key: string, title: string, content: string): Promise<number> {
    const project = this.#project;
    const session = `slipway-${project}`;
    if (!this.#hasSession) await this.#call("/sessions", { id: session, project });
    this.#hasSession = true;
    const record = {
      session_id: session,
      title,
      topic_key: key,
      content,
      type: "architecture",
      project,
      scope: "project",
    };
    const { id } = await this.#call<{ id: number }>("/observations", record);
    if ((await this.get(id)).content !== content)
      throw new Failure(`Engram did not keep ${key} as it was sent. Use another store.`);
    return id;
  }
}
