import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { BadInput } from "../domain/errors.ts";
import { filesUnder } from "../specs/stores/files.ts";
import { digest } from "../workspace/location.ts";
import { bytesOf, type Change } from "./files.ts";
import type { Installed, Intent } from "./ledger.ts";
import { PROGRAM } from "./list.ts";

const SOURCE = fileURLToPath(new URL("../../plugin", import.meta.url));
const MANIFEST = ".claude-plugin/plugin.json";

const digestOf = (bytes: Buffer): string => digest(bytes.toString("hex"));

/** The copy is away from the package, so its options say where Node and slipway are. */
function withPaths(bytes: Buffer): Buffer {
  const manifest = JSON.parse(bytes.toString());
  for (const [option, path] of Object.entries(PROGRAM)) manifest.userConfig[option].default = path;
  return Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`);
}

function filesFor(folder: string): Change[] {
  return readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
    .sort()
    .flatMap((path) => {
      const found = statSync(join(SOURCE, path));
      if (!found.isFile()) return [];
      const bytes = readFileSync(join(SOURCE, path));
      return { file: join(folder, path), after: path === MANIFEST ? withPaths(bytes) : bytes, mode: found.mode };
    });
}

/** Brings the copy to `wanted`. A file that is not as slipway wrote it is the user's, and stays. */
function bringTo(wanted: readonly Change[], written: Record<string, string>): Intent {
  const gone = Object.keys(written).flatMap((file) => (wanted.some((one) => one.file === file) ? [] : { file }));
  const differing = [...wanted, ...gone]
    .map((change): Change => ({ ...change, before: bytesOf(change.file) }))
    .filter(({ before, after }) => (before && after ? !before.equals(after) : before !== after));
  const isUsers = ({ file, before }: Change): boolean => before !== undefined && digestOf(before) !== written[file];
  return {
    changes: differing.filter((change) => !isUsers(change)),
    kept: differing.filter(isUsers).map(({ file }) => file),
  };
}

const digestsOf = (files: readonly Change[]): Record<string, string> =>
  Object.fromEntries(files.map(({ file, after }) => [file, digestOf(after as Buffer)]));

export function copyPlugin(folder: string, { plugin: written }: Installed): Intent {
  const wanted = filesFor(folder);
  const intent = bringTo(wanted, written ?? {});
  if (!written && filesUnder(folder).length && intent.changes.length + intent.kept.length)
    throw new BadInput(`${folder} holds files that slipway didn't put there. Move it away, then try again.`);
  return { ...intent, installed: { plugin: digestsOf(wanted) } };
}

/** With no record of the install, the files that are just as `install` would write them go. */
export const removePlugin = (folder: string, { plugin: written }: Installed): Intent =>
  bringTo([], written ?? digestsOf(filesFor(folder)));
