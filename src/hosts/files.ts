import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname } from "node:path";
import { BadInput } from "../domain/errors.ts";
import { isFolder, resolved, writeDraft } from "../specs/stores/files.ts";
import { entryAt } from "../workspace/disk.ts";
import { checkFile, decodeText } from "../workspace/text.ts";
import type { Edit } from "./format.ts";

/** What is to become of one file. No bytes means no file. */
export interface Change {
  file: string;
  before?: Buffer;
  after?: Buffer;
  /** A new file's mode. */
  mode?: number;
  /** The part of a settings file that changes. */
  edit?: Edit;
}

export function bytesOf(file: string): Buffer | undefined {
  if (!existsSync(file)) return undefined;
  checkFile(file, "settings");
  return readFileSync(file);
}

/** A file's text with its own line ends, and the way back to bytes of the same encoding and byte order mark. */
export function decoded(bytes: Buffer, file: string): { text: string; encode(text: string): Buffer } {
  decodeText(bytes, file, "settings");
  const order = (some: Buffer): Buffer => (bytes[0] === 0xfe ? Buffer.from(some).swap16() : some);
  const encoding = (bytes[0] ?? 0) >= 0xfe ? "utf16le" : "utf8";
  const [, mark = "", text = ""] = /^(\uFEFF?)(.*)/s.exec(order(bytes).toString(encoding)) ?? [];
  return { text, encode: (fresh) => order(Buffer.from(mark + fresh, encoding)) };
}

/** The folders that `file` needs and that are not there. */
export const missingFolders = (file: string): string[] =>
  entryAt(dirname(file)) ? [] : [...missingFolders(dirname(file)), dirname(file)];

/** Throws unless `file` can be written, so that an install never stops half-way for a cause that could be known. */
export function checkWritable(file: string): void {
  const refuse = (problem: string): never => {
    throw new BadInput(`${file} can't be written: ${problem}. Nothing was changed.`);
  };
  const nearest = entryAt(file) ? file : dirname(missingFolders(file)[0] ?? file);
  if (!existsSync(nearest)) refuse(`${nearest} is a link to nothing`);
  if (nearest !== file && !isFolder(nearest)) refuse(`${nearest} is not a folder`);
  for (const path of nearest === file ? [file, dirname(resolved(file))] : [nearest]) {
    try {
      accessSync(path, constants.W_OK);
    } catch {
      refuse(`${path} is read-only`);
    }
  }
}

/** Replaces a file in one step, behind any link to it and with its mode, or removes it. */
export function write({ file, after, mode = 0o600 }: Change): void {
  if (!after) {
    rmSync(file, { force: true });
    return;
  }
  mkdirSync(dirname(file), { recursive: true });
  const target = resolved(file);
  const draft = `${target}.slipway-${process.pid}`;
  try {
    writeDraft(draft, after, target);
    chmodSync(draft, statSync(target, { throwIfNoEntry: false })?.mode ?? mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
