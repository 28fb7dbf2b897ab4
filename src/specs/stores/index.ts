import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { BadInput } from "../../domain/errors.ts";
import type { StoreKind } from "../../domain/sdd.ts";
import { mustLocate } from "../../workspace/location.ts";
import { isFolder } from "./files.ts";
import { FolderStore, NoStore } from "./folder.ts";
import type { Store } from "./store.ts";

/** The nearest folder, from `cwd` up to the repository's root, that holds `openspec/`. */
function openspecRoot(cwd: string): string | undefined {
  if (isFolder(join(cwd, "openspec"))) return cwd;
  return existsSync(join(cwd, ".git")) || dirname(cwd) === cwd ? undefined : openspecRoot(dirname(cwd));
}

/** The store that is asked for; else openspec where its folder exists, engram where it answers, and otherwise none. */
export async function openStore(cwd: string, asked?: StoreKind, port?: number): Promise<Store> {
  const existing = openspecRoot(cwd);
  if (asked === "openspec" || (existing && !asked)) {
    const root = existing ?? (await mustLocate(cwd)).root;
    return new FolderStore(root, join(root, "openspec")).recovered();
  }
  const { root, commonDir, store } = await mustLocate(cwd);
  if (asked !== "none") {
    const { EngramClient, engramPort } = await import("./engram-client.ts");
    // Linked worktrees are one project.
    const project = basename(basename(commonDir) === ".git" ? dirname(commonDir) : root).toLowerCase();
    const at = port ?? engramPort();
    const client = new EngramClient(at, project);
    if (await client.answers())
      return new (await import("./engram.ts")).EngramStore(root, client, join(store, "engram"));
    if (asked)
      throw new BadInput(`Engram doesn't answer on port ${at}. Start it with \`engram serve\`, or set ENGRAM_PORT.`);
  }
  return new NoStore(root, join(store, "sdd"));
}
