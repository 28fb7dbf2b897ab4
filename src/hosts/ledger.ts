import { existsSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../domain/errors.ts";
import { isEmptyFolder } from "../workspace/disk.ts";
import type { Addition } from "./entry.ts";
import { bytesOf, type Change, missingFolders, write } from "./files.ts";
import { configHome } from "./list.ts";

/** What one install did. */
export interface Installed {
  settings?: Addition & { file: string; madeFile: boolean };
  /** The digest of each file of the plugin. */
  plugin?: Record<string, string>;
}

/** What `install` intends: the changes, and what will then be installed. */
export interface Intent {
  changes: Change[];
  installed?: Installed;
  /** Files of the plugin that the user has edited, and that stay as they are. */
  kept: string[];
}

interface Ledger {
  /** By the host's folder, so that each of a user's profiles has its own. */
  installs: Record<string, Installed>;
  /** Made by any install. Hosts share some, so the last undo removes them. */
  folders: string[];
}

/** Beside the user's own settings, which the sandbox hides. */
export const ledgerFile = (): string => join(configHome(), "slipway", "installs.json");

export function readLedger(): Ledger {
  const text = bytesOf(ledgerFile())?.toString() ?? "{}";
  try {
    return { installs: {}, folders: [], ...JSON.parse(text) };
  } catch {
    throw new BadInput(`${ledgerFile()}, slipway's record of its installs, is damaged. Remove it, then try again.`);
  }
}

const save = (ledger: Ledger): void =>
  write({
    file: ledgerFile(),
    after: Object.keys(ledger.installs).length ? Buffer.from(JSON.stringify(ledger)) : undefined,
  });

/** Makes the changes. The ledger knows of them first and forgets them last, so a killed command can still be undone. */
export function carryOut(folder: string, { changes, installed }: Intent): void {
  const moved = changes.find(({ file, before }) => bytesOf(file)?.toString("hex") !== before?.toString("hex"));
  if (moved) throw new BadInput(`${moved.file} has changed in the meantime. Nothing was changed: try again.`);
  const { installs: all, folders: known } = readLedger();
  const { [folder]: _, ...others } = all;
  const needed = installed ? [ledgerFile(), ...changes.map(({ file }) => file)].flatMap(missingFolders) : [];
  const folders = [...new Set([...known, ...needed])];
  if (installed) save({ installs: { ...others, [folder]: installed }, folders });
  for (const change of changes) write(change);
  if (installed) return;
  if (!Object.keys(others).length) save({ installs: others, folders });
  for (const made of folders.toSorted((a, b) => b.length - a.length)) if (isEmptyFolder(made)) rmdirSync(made);
  save({ installs: others, folders: folders.filter(existsSync) });
}
