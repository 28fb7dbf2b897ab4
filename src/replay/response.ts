import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { countTokens, type InputTokens } from "./cache.ts";
import type { ModelRequest } from "./request.ts";

/** `seconds` is the time spent streaming the block, so that a client sees earlier blocks end first. */
export type Block = ({ text: string } | { tool: string; input: unknown }) & { seconds?: number };

export interface Answer {
  blocks: Block[];
  /** The time before the response begins. */
  waitSeconds?: number;
  /** By default, counted from the size of the blocks. */
  outputTokens?: number;
}

export interface Failure {
  error: { status: number; type: string; message: string; headers?: Record<string, string> };
}

export type Tokens = InputTokens & { output: number };

type Content = { type: "text"; text: string } | { type: "tool_use"; id: string; name: string; input: unknown };

/** An answer in the provider's terms. `text` is what streams for a block. */
interface Message {
  model: string;
  blocks: { content: Content; text: string; seconds: number }[];
  tokens: Tokens;
}

/** Waits for scripted seconds, and rejects once the client has gone. */
type Pause = (seconds: number) => Promise<void>;

/** Throws if the answer calls `submit` and the request offers no such tool. */
export function composeMessage(answer: Answer, request: ModelRequest, input: InputTokens): Message {
  const blocks = answer.blocks.map((block) => {
    const content = contentOf(block, request.tools);
    const text = content.type === "text" ? content.text : JSON.stringify(content.input);
    return { content, text, seconds: block.seconds ?? 0 };
  });
  const output = answer.outputTokens ?? countTokens(Buffer.byteLength(blocks.map(({ text }) => text).join("")));
  return { model: request.model, blocks, tokens: { ...input, output } };
}

export async function streamMessage(response: ServerResponse, message: Message, pause: Pause): Promise<void> {
  const send = (type: string, fields: object = {}): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  const usage = usageOf({ ...message.tokens, output: 0 });
  send("message_start", { message: { ...wholeMessage(message), content: [], stop_reason: null, usage } });
  for (const [index, { content, text, seconds }] of message.blocks.entries()) {
    const isText = content.type === "text";
    send("content_block_start", { index, content_block: { ...content, ...(isText ? { text: "" } : { input: {} }) } });
    // A delta for each second, since clients give up on a stream that stays silent.
    const pieces = split(text, Math.max(1, Math.ceil(seconds)));
    for (const piece of pieces) {
      await pause(seconds / pieces.length);
      const delta = isText ? { type: "text_delta", text: piece } : { type: "input_json_delta", partial_json: piece };
      send("content_block_delta", { index, delta });
    }
    send("content_block_stop", { index });
  }
  const delta = { stop_reason: stopReason(message), stop_sequence: null };
  send("message_delta", { delta, usage: { output_tokens: message.tokens.output } });
  send("message_stop");
  response.end();
}

export async function sendMessage(response: ServerResponse, message: Message, pause: Pause): Promise<void> {
  for (const { seconds } of message.blocks) await pause(seconds);
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(wholeMessage(message)));
}

export function sendError(response: ServerResponse, { status, type, message, headers }: Failure["error"]): void {
  response
    .writeHead(status, { "content-type": "application/json", ...headers })
    .end(JSON.stringify({ type: "error", error: { type, message } }));
}

function contentOf(block: Block, tools: string[]): Content {
  if ("text" in block) return { type: "text", text: block.text };
  const name = block.tool === "submit" ? tools.find((tool) => /(^|__)submit$/.test(tool)) : block.tool;
  if (!name) throw new Error(`The script calls submit, but the request's tools are: ${tools.join(", ") || "none"}`);
  return { type: "tool_use", id: newId("toolu"), name, input: block.input ?? {} };
}

function wholeMessage(message: Message): object {
  return {
    id: newId("msg"),
    type: "message",
    role: "assistant",
    model: message.model,
    content: message.blocks.map(({ content }) => content),
    stop_reason: stopReason(message),
    stop_sequence: null,
    usage: usageOf(message.tokens),
  };
}

function stopReason({ blocks }: Message): string {
  return blocks.some(({ content }) => content.type === "tool_use") ? "tool_use" : "end_turn";
}

function usageOf({ input, output, cacheRead, cacheWrite5m, cacheWrite1h }: Tokens): object {
  return {
    input_tokens: input,
    output_tokens: output,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite5m + cacheWrite1h,
    cache_creation: { ephemeral_5m_input_tokens: cacheWrite5m, ephemeral_1h_input_tokens: cacheWrite1h },
  };
}

function split(text: string, count: number): string[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / count);
  return Array.from({ length: count }, (_, index) => characters.slice(index * size, (index + 1) * size).join(""));
}

function newId(kind: string): string {
  return `${kind}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
}
