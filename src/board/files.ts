import { readFile, realpath, stat } from "node:fs/promises";
import { extname, join, relative, sep } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { isInside } from "../workspace/sandbox/access.ts";

const LARGEST = 50 * 1024 * 1024;
const PICTURES = [".png", ".jpg", ".jpeg", ".webp"];

/**
 * A file's bytes, if it lies inside the folder once links are followed. Names that begin with a dot are never given:
 * a prototype's folder can be a checkout, with `.env` and `.git` in it.
 */
export async function readInside(folder: string, path: string): Promise<Buffer | undefined> {
  const [top, file] = await Promise.all([realpath(folder), realpath(join(folder, path))]).catch(() => []);
  if (!top || !file || !isInside(file, top)) return undefined;
  const isHidden = relative(top, file)
    .split(sep)
    .some((name) => name.startsWith("."));
  const about = await stat(file);
  return isHidden || !about.isFile() || about.size > LARGEST ? undefined : readFile(file);
}

export async function pictureInside(folder: string, path: string): Promise<string | undefined> {
  const bytes = PICTURES.includes(extname(path)) ? await readInside(folder, path) : undefined;
  return bytes && `data:${getMimeType(path)};base64,${bytes.toString("base64")}`;
}
