import { statSync } from "node:fs";
import { join } from "node:path";
import { runGit } from "../../workspace/git/git.ts";
import type { Evidence } from "../bases.ts";
import { type Delta, parseDelta } from "../delta.ts";
import { parseMainSpec } from "../main-spec.ts";
import { folded } from "../markdown.ts";
import type { Replacement } from "../merge.ts";
import { entriesOf, readExact } from "./files.ts";
import { dayOf } from "./store.ts";

/** A delta in an openspec folder. */
export interface Whereabouts {
  folder: string;
  change: string;
  capability: string;
  /** The day on which the change says it was opened. */
  created?: string;
}

interface Version {
  commit: string;
  writtenAt: number;
  delta: Delta;
  main: string;
}

const MOST_VERSIONS = "30";
/** A copy or a checkout makes a folder and its files within this many milliseconds. */
const AT_ONCE = 150;

/** The delta and the main spec at each commit that changed the delta, the newest first. */
async function versionsOf(folder: string, delta: string, main: string): Promise<Version[]> {
  const ask = (args: string[], input?: string): Promise<Buffer> =>
    runGit(args, { cwd: folder, input, allow: "any", env: { GIT_LITERAL_PATHSPECS: "1" } }).then(
      ({ stdout }) => stdout,
    );
  const log = await ask([
    "log",
    "--no-show-signature",
    "--no-follow",
    "-n",
    MOST_VERSIONS,
    "--format=%H %at",
    "--",
    delta,
  ]);
  const commits = [...log.toString().matchAll(/^(\w+) (\d+)$/gm)];
  if (!commits.length) return [];
  const blobs = await ask(
    ["cat-file", "--batch"],
    commits.map(([, id]) => `${id}:./${delta}\n${id}:./${main}\n`).join(""),
  );
  let at = 0;
  const next = (): string => {
    const start = blobs.indexOf("\n", at) + 1;
    const size = / blob (\d+)\n$/.exec(blobs.toString("utf8", at, start))?.[1];
    at = size ? start + Number(size) + 1 : start;
    return size ? blobs.toString("utf8", start, at - 1) : "";
  };
  return commits.map(([, commit = "", time]) => ({
    commit,
    writtenAt: Number(time) * 1000,
    delta: parseDelta({ file: delta, text: next() }),
    main: next(),
  }));
}

function entryIn({ modified, removed }: Delta, name: string): string | undefined {
  const block = modified.find((one) => one.name === name);
  return block ? folded(block.text) : removed.find((one) => one.name === name)?.name;
}

/** The archived changes that hold a delta for this capability, the newest first. */
function archivedDeltas({ folder, capability }: Whereabouts): { name: string; delta: Delta; movedAt: number }[] {
  const archive = join(folder, "changes", "archive");
  return entriesOf(archive)
    .toReversed()
    .flatMap((name) => {
      const file = join(archive, name, "specs", capability, "spec.md");
      const text = readExact(file);
      if (text === undefined) return [];
      // A move changes the folder's own status time, and nothing else about it or in it.
      const { ctimeMs, mtimeMs } = statSync(join(archive, name));
      const moved = ctimeMs - Math.max(mtimeMs, statSync(file).ctimeMs) > AT_ONCE;
      return { name, delta: parseDelta({ file, text }), movedAt: moved ? ctimeMs : 0 };
    });
}

/** What git, and the changes archived since, say about the text that a delta's entries were written against. */
export async function findEvidence(
  where: Whereabouts,
  delta: Delta,
  entries: readonly Replacement[],
): Promise<Map<Replacement, Evidence>> {
  const main = `specs/${where.capability}/spec.md`;
  const path = `changes/${where.change}/${main}`;
  const versions = await versionsOf(where.folder, path, main);
  const savedAt = statSync(join(where.folder, path)).mtimeMs;
  const archived = archivedDeltas(where);
  const found = new Map<Replacement, Evidence>();

  for (const replacement of entries) {
    const { entry, before } = replacement;
    const changed = versions.findIndex((version) => entryIn(version.delta, entry.name) !== entryIn(delta, entry.name));
    const written = (changed < 0 ? versions : versions.slice(0, changed)).at(-1);
    const then =
      written &&
      parseMainSpec({ file: main, text: written.main }).requirements.find(({ name }) => name === before.name);
    if (written && then && folded(then.text) !== folded(before.text)) {
      found.set(replacement, {
        text: then.text,
        since: `this entry was written (commit ${written.commit.slice(0, 10)})`,
      });
      continue;
    }
    const rival = archived.find((one) => entryIn(one.delta, before.name) === folded(before.text));
    if (!rival) continue;
    const day = /^\d{4}-\d\d-\d\d/.exec(rival.name)?.[0] ?? "";
    const later = rival.movedAt > savedAt || (written !== undefined && day > dayOf(written.writtenAt));
    if (later) found.set(replacement, { since: `this entry was written (by ${rival.name})` });
    else if (where.created && day > where.created)
      found.set(replacement, { since: `this change was opened (by ${rival.name})`, weak: true });
  }
  return found;
}
