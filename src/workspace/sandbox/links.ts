import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MOST_LINKS = 40;

function follow(path: string, links: number): string {
  if (existsSync(path)) return realpathSync(path);
  const folder = follow(dirname(path), links);
  const last = join(folder, basename(path));
  const isLink = existsSync(`${folder}/.`) && lstatSync(last, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink && links < MOST_LINKS ? follow(resolve(folder, readlinkSync(last)), links + 1) : last;
}

/** Where a path really leads, even if its last parts, or a link's target, don't exist yet. */
export const real = (path: string): string => follow(resolve(path), 0);
