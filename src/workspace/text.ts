import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { BadInput } from "../domain/errors.ts";
import { LARGEST, tooLarge } from "../domain/limits.ts";

/** The text of a file that a person or an agent saved, with plain line endings. */
export function decodeText(bytes: Uint8Array, name: string, kind: keyof typeof LARGEST): string {
  if (bytes.length > LARGEST[kind]) throw new BadInput(`${name} can't be used: ${tooLarge(kind)}.`);
  const text = legacyHookDecode(bytes, "utf-8");
  const lost = text.search(/[\0\uFFFD]/);
  if (lost >= 0 && (text[lost] === "\0" || !Buffer.from(bytes).includes("\uFFFD"))) {
    throw new BadInput(`${name}, line ${text.slice(0, lost).split("\n").length}, is not UTF-8 text. Save it as UTF-8.`);
  }
  return text.replace(/\r\n?/g, "\n");
}

/** Throws unless `file` is a file of an allowed size. */
export function checkFile(file: string, kind: keyof typeof LARGEST): void {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found || found.isDirectory())
    throw new BadInput(`The ${kind} ${file} ${found ? "is a folder, not a file" : "doesn't exist"}.`);
  if (found.size > LARGEST[kind]) throw new BadInput(`${file} can't be used: ${tooLarge(kind)}.`);
}

export function readText(file: string, kind: keyof typeof LARGEST): string {
  checkFile(file, kind);
  return decodeText(readFileSync(file), file, kind);
}

/** Standard input, read no further than the limit, so that an endless pipe is refused too. */
export async function readInput(kind: keyof typeof LARGEST): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST[kind]) break;
  }
  return decodeText(Buffer.concat(chunks), `The ${kind}`, kind);
}
