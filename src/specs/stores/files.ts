import { isUtf8 } from "node:buffer";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { checkFile, decodeText } from "../../workspace/text.ts";

function statOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|ELOOP)$/.test((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

/** A file's text with its own line endings and byte order mark, or undefined if there is none. */
export function readExact(file: string): string | undefined {
  if (!statOf(file)) return undefined;
  checkFile(file, "artifact");
  const bytes = readFileSync(file);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : decodeText(bytes, file, "artifact");
}

/** A folder's entries in code-unit order, without dot-entries. */
export const entriesOf = (folder: string): string[] =>
  isFolder(folder)
    ? readdirSync(folder)
        .filter((name) => !name.startsWith("."))
        .sort()
    : [];

/** The paths of the files under a folder. A link back to a folder above is not followed. */
export function filesUnder(folder: string, above: readonly string[] = []): string[] {
  const real = isFolder(folder) ? realpathSync(folder) : undefined;
  if (!real || above.includes(real)) return [];
  return entriesOf(folder).flatMap((name) =>
    isFolder(join(folder, name))
      ? filesUnder(join(folder, name), [...above, real]).map((path) => `${name}/${path}`)
      : name,
  );
}

/** Where a path leads once links are followed, whether or not its last parts exist. */
export const resolved = (path: string): string =>
  statOf(path) ? realpathSync(path) : join(resolved(dirname(path)), basename(path));

/** Writes a file that is to take `target`'s place, with its mode. */
export function writeDraft(draft: string, content: string | Buffer, target: string): void {
  const mode = statOf(target)?.mode;
  writeFileSync(draft, content, { mode: mode === undefined ? undefined : Number(mode), flush: true });
}

/** Replaces a file in one step, so that nobody reads half of it. */
export function writeWhole(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = join(dirname(file), `.slipway-draft.${process.pid}`);
  try {
    writeDraft(draft, text, file);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Removes `folder` and those above it, short of `top`, as far as they are empty. */
export function pruneFolders(folder: string, top: string): void {
  try {
    for (let at = folder; at.startsWith(`${top}/`); at = dirname(at)) if (isFolder(at)) rmdirSync(at);
  } catch {
    // It holds something else.
  }
}
