import { createHash } from "node:crypto";
import type { MessagesBody } from "./request.ts";

export interface InputTokens {
  /** Neither read from the cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
}

const TTL_SECONDS = { "5m": 300, "1h": 3600 };
type Ttl = keyof typeof TTL_SECONDS;

/** Positions searched for each breakpoint, its own included. */
const LOOK_BACK = 20;

/** The shortest prefix, in tokens, that the provider caches. The 5.6 models are assumed to be like 5.5. */
const MINIMUMS: [model: RegExp, tokens: number][] = [
  [/(opus|fable|mythos)-5|(sonnet|haiku)-5-[5-9]/, 512],
  [/opus-4-[56]|haiku-4-5/, 4096],
  [/opus-4-7|3-5-haiku/, 2048],
];
const USUAL_MINIMUM = 1024;

/** A request from its start to the end of one block. */
interface Prefix {
  hash: string;
  tokens: number;
  position: number;
  breakpoint?: Ttl;
}

/** The provider's tokenizer is not public, so a token here is four bytes. */
export function countTokens(bytes: number): number {
  return Math.ceil(bytes / 4);
}

/** The provider's prompt cache. Times are in milliseconds. */
export class PromptCache {
  readonly #entries = new Map<string, { ttl: Ttl; usedAt: number }>();
  readonly #timeScale: number;

  constructor(timeScale: number = 1) {
    this.#timeScale = timeScale;
  }

  /** Bills a request that arrives at `now`. Its entries exist only after `store`, called as its response begins. */
  lookUp(body: MessagesBody, now: number): { tokens: InputTokens; store(now: number): void } {
    const prefixes = prefixesOf(body);
    const minimum = MINIMUMS.find(([model]) => model.test(body.model))?.[1] ?? USUAL_MINIMUM;
    const breakpoints = prefixes.filter(({ breakpoint, tokens }) => breakpoint && tokens >= minimum);
    const inReach = ({ tokens, position }: Prefix): boolean =>
      breakpoints.some((mark) => tokens <= mark.tokens && mark.position - position < LOOK_BACK);
    const hit = prefixes.findLast((prefix) => inReach(prefix) && this.#liveTtl(prefix, now));

    const read = hit?.tokens ?? 0;
    const toLongWrite = Math.max(read, breakpoints.findLast(({ breakpoint }) => breakpoint === "1h")?.tokens ?? 0);
    const toLastWrite = breakpoints.at(-1)?.tokens ?? 0;
    // An entry that is already there keeps the lifetime that was paid for.
    const used = [...breakpoints, ...(hit ? [hit] : [])].map((prefix) => ({
      hash: prefix.hash,
      ttl: this.#liveTtl(prefix, now) ?? prefix.breakpoint ?? "5m",
    }));
    return {
      tokens: {
        input: (prefixes.at(-1)?.tokens ?? 0) - toLastWrite,
        cacheRead: read,
        cacheWrite5m: toLastWrite - toLongWrite,
        cacheWrite1h: toLongWrite - read,
      },
      store: (usedAt: number): void => {
        for (const { hash, ttl } of used) this.#entries.set(hash, { ttl, usedAt });
      },
    };
  }

  #liveTtl({ hash }: Prefix, now: number): Ttl | undefined {
    const entry = this.#entries.get(hash);
    return entry && now - entry.usedAt < TTL_SECONDS[entry.ttl] * 1000 * this.#timeScale ? entry.ttl : undefined;
  }
}

function prefixesOf(body: MessagesBody): Prefix[] {
  // A change to one of these keeps the cached tools and system prompt, but not the cached messages.
  const settings = [body.thinking, body.tool_choice, body.output_config?.effort];
  const blocks = [
    ...body.tools.filter((tool) => !tool.defer_loading).map((block) => ({ block, place: "tools" })),
    ...body.system.map((block) => ({ block, place: "system" })),
    ...body.messages.flatMap(({ role, content }) =>
      content.map((block) => ({ block, place: JSON.stringify([role, settings]) })),
    ),
  ];
  const hash = createHash("sha256").update(body.model);
  let bytes = 0;
  let position = 0;
  return blocks.map(({ block, place }, index) => {
    const text = JSON.stringify(block, (key, value) => (key === "cache_control" ? undefined : value));
    bytes += Buffer.byteLength(text);
    // A run of tool calls, or of tool results, takes up one position.
    const inRun = block.type === "tool_use" || block.type === "tool_result";
    if (!inRun || block.type !== blocks[index - 1]?.block.type) position += 1;
    const marker = block.cache_control ?? (index === blocks.length - 1 ? body.cache_control : undefined);
    return {
      hash: hash.update(place).update(text).copy().digest("base64"),
      tokens: countTokens(bytes),
      position,
      breakpoint: marker?.ttl,
    };
  });
}
