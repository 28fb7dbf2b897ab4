import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";

const cacheControl = z.object({ ttl: z.enum(["5m", "1h"]).default("5m") }).nullish();

// Loose objects, because every field of a block is billed and is part of the cached prefix.
const leaf = z.looseObject({ type: z.string(), text: z.string().optional(), cache_control: cacheControl });

/** A string is shorthand for one text block. */
const blocksOf = <T extends z.ZodType>(block: T): z.ZodType<z.output<T>[]> =>
  z.preprocess(
    (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content),
    z.array(block),
  );

const block = leaf.extend({ content: blocksOf(leaf).optional() });

/** The parts of a Messages API request that the script and the cache read. */
export const messagesBody = z.object({
  model: z.string(),
  stream: z.boolean().default(false),
  tools: z.array(z.looseObject({ name: z.string(), cache_control: cacheControl })).default([]),
  system: blocksOf(block).default([]),
  messages: z.array(z.looseObject({ role: z.string(), content: blocksOf(block) })),
  cache_control: cacheControl,
  output_config: z.object({ effort: z.string().optional() }).optional(),
  thinking: z.unknown().optional(),
  tool_choice: z.unknown().optional(),
});
export type MessagesBody = z.infer<typeof messagesBody>;

export interface ModelRequest {
  model: string;
  effort?: string;
  system: string;
  /** The tools' names. */
  tools: string[];
  /** All text of the first user message. */
  prompt: string;
  /** The number of assistant messages so far in this conversation. */
  turn: number;
  /** The text of each tool result and user text block since the last assistant message. */
  replies: string[];
  bytes: number;
  body: unknown;
  headers: IncomingHttpHeaders;
}

/** Throws if `raw` is not a Messages API request. */
export function readRequest(raw: Buffer, headers: IncomingHttpHeaders): { request: ModelRequest; body: MessagesBody } {
  const sent: unknown = JSON.parse(raw.toString());
  const body = messagesBody.parse(sent);
  const { messages } = body;
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const request = {
    model: body.model,
    effort: body.output_config?.effort,
    system: texts(body.system).join("\n"),
    tools: body.tools.map(({ name }) => name),
    prompt: texts(messages.find(({ role }) => role === "user")?.content ?? []).join("\n"),
    turn: messages.filter(({ role }) => role === "assistant").length,
    replies: unanswered.filter(({ role }) => role === "user").flatMap(({ content }) => texts(content)),
    bytes: raw.length,
    body: sent,
    headers,
  };
  return { request, body };
}

function texts(blocks: z.infer<typeof block>[]): string[] {
  return blocks.flatMap(({ type, text, content }) =>
    type === "tool_result" ? texts(content ?? []).join("\n") : (text ?? []),
  );
}
