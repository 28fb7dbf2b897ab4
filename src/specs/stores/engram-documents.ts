import { randomBytes } from "node:crypto";
import { Failure } from "../../domain/errors.ts";
import { digest } from "../../workspace/location.ts";
import type { EngramClient, Observation } from "./engram-client.ts";

/** With its frame, a part stays under the 2,000 bytes at which Engram 1.7 cuts. */
const PART_BYTES = 1800;

/**
 * The frame keeps Engram from trimming the text. Its tag finds a first part by search, its version makes every save
 * differ from the last, and `next` is the id of the following part.
 */
const FRAME = /^<!-- slipway \w+ side=([ab]) version=(\w+) next=(\d+) -->\n([\s\S]*)\n<!-- end -->$/;

/** A key that survives Engram's lower-casing and its cut at 120 bytes, with room for a part's suffix. */
export const safeKey = (key: string): string =>
  /^[a-z0-9/._-]{1,100}$/.test(key)
    ? key
    : `${key
        .toLowerCase()
        .replace(/[^a-z0-9/._-]+/g, "-")
        .slice(0, 80)}~${digest(key)}`;

const tagOf = (key: string): string => `key${digest(key)}`;

// Engram replaces <private> spans, and a spec may well mention that tag.
const shielded = (text: string): string => text.replace(/<(?=\\*\/?private)/gi, "<\\");
const unshielded = (text: string): string => text.replace(/<\\(?=\\*\/?private)/gi, "<");

const ERASED = "<!-- slipway deleted";

export const isErased = ({ content }: Observation): boolean => content.startsWith(ERASED);

/** A record's own words, without any frame. */
export const wordsIn = ({ content }: Observation): string => unshielded(FRAME.exec(content)?.[4] ?? content);

function split(text: string): string[] {
  const parts: string[] = [];
  let rest = text;
  do {
    const { read } = new TextEncoder().encodeInto(rest.slice(0, PART_BYTES + 1), new Uint8Array(PART_BYTES));
    // Parts end at a line where they can, so that search finds whole words.
    const end = (read < rest.length && rest.lastIndexOf("\n", read - 1) + 1) || read;
    parts.push(rest.slice(0, end));
    rest = rest.slice(end);
  } while (rest);
  return parts;
}

/** Texts of any length and content, by key. A write replaces a text in one step. */
export class EngramDocuments {
  readonly #client: EngramClient;

  constructor(client: EngramClient) {
    this.#client = client;
  }

  /** There is no look-up by key. What another tool saved has no tag, and is found by its title. */
  async #first(key: string): Promise<Observation | undefined> {
    for (const query of [tagOf(key), key]) {
      const hit = (await this.#client.search(query)).find(({ topic_key }) => topic_key === safeKey(key));
      if (hit) return this.#client.get(hit.id);
    }
    return undefined;
  }

  async read(key: string): Promise<string | undefined> {
    const first = await this.#first(key);
    if (!first || isErased(first)) return undefined;
    if (!first.content.startsWith("<!-- slipway ")) {
      if (!/\.\.\. \[truncated\]$/.test(first.content)) return first.content;
      throw new Failure(`Engram cut ${key} short when another tool saved it. Write that artifact again.`);
    }
    const version = FRAME.exec(first.content)?.[2];
    let text = "";
    for (let part: Observation | undefined = first; part;) {
      const [, , own, next, words]: string[] = FRAME.exec(part.content) ?? [];
      if (!own || own !== version) throw new Failure(`A part of ${key} in Engram was changed or lost. Write it again.`);
      text += words;
      part = Number(next) ? await this.#client.get(Number(next)) : undefined;
    }
    return unshielded(text);
  }

  /** Later parts go to the keys that the present text doesn't use, and the first part, saved last, turns to them. */
  async write(key: string, text: string): Promise<void> {
    const side = FRAME.exec((await this.#first(key))?.content ?? "")?.[1] === "a" ? "b" : "a";
    const version = randomBytes(6).toString("hex");
    let next = 0;
    for (const [i, part] of [...split(shielded(text)).entries()].reverse()) {
      const content = `<!-- slipway ${i ? "part" : tagOf(key)} side=${side} version=${version} next=${next} -->\n${part}\n<!-- end -->`;
      next = await this.#client.save(
        safeKey(key) + (i ? `~${side}${i}` : ""),
        i ? `${key} (part ${i + 1})` : key,
        content,
      );
    }
  }

  /** Overwrites a text and its parts: Engram documents no way to delete. */
  async erase(key: string): Promise<void> {
    for (let part = await this.#first(key); part;) {
      const next = Number(FRAME.exec(part.content)?.[3]);
      await this.#client.save(part.topic_key ?? key, part.title, `${ERASED} ${randomBytes(6).toString("hex")} -->`);
      part = next ? await this.#client.get(next) : undefined;
    }
  }
}
