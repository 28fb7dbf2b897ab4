import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { quote } from "shell-quote";
import type { Commit } from "../../domain/job.ts";
import { fields } from "../../workspace/git/git.ts";
import { SetupError } from "../../workspace/packages/installs.ts";
import { isManifest, packageFields } from "../../workspace/packages/project.ts";
import { isLockfile } from "../../workspace/packages/toolchains.ts";
import type { Owned } from "../run.ts";

export interface Merged {
  commit: Commit;
  /** Files that hold conflict markers. */
  conflicts: string[];
}

const CLASH = Symbol("clash");
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Two tasks that each add a dependency touch neighbouring lines, yet don't disagree. */
function mergeJson(base: unknown, ours: unknown, theirs: unknown): unknown {
  if (isDeepStrictEqual(base, ours) || isDeepStrictEqual(ours, theirs)) return theirs;
  if (isDeepStrictEqual(base, theirs)) return ours;
  if (!isObject(ours) || !isObject(theirs)) return CLASH;
  const keys = Object.keys({ ...ours, ...theirs });
  const isSorted = (one: object): boolean => isDeepStrictEqual(Object.keys(one), Object.keys(one).sort());
  const entries = (isSorted(ours) && isSorted(theirs) ? keys.sort() : keys).map((key) => [
    key,
    mergeJson(isObject(base) ? base[key] : undefined, ours[key], theirs[key]),
  ]);
  return entries.some(([, value]) => value === CLASH) ? CLASH : Object.fromEntries(entries);
}

async function mergePackages(
  { repository }: Owned,
  ours: Commit,
  theirs: Commit,
  paths: string[],
): Promise<[string, string][]> {
  if (!paths.length) return [];
  const base = await repository.git(["merge-base", ours, theirs]);
  const texts = await Promise.all([base, ours, theirs].map((commit) => repository.read(commit, paths)));
  return paths.flatMap((path): [string, string][] => {
    const [before, mine, other] = texts.map((text) => packageFields(text.get(path)));
    const merged =
      Object.keys(mine ?? {}).length && Object.keys(other ?? {}).length ? mergeJson(before, mine, other) : CLASH;
    return merged === CLASH
      ? []
      : [[path, `${JSON.stringify(merged, null, /^[ \t]+/m.exec(texts[1]?.get(path) ?? "")?.[0] ?? 2)}\n`]];
  });
}

/** The command that generates the lockfiles in a folder, if slipway knows one. */
async function relockCommand({ projects }: Owned, commit: Commit, folder: string): Promise<string | undefined> {
  const { relock: command } = (await projects.of(commit, folder)).toolchain;
  return command && (folder === "." ? command : `( cd ${quote([`./${folder}`])} && ${command} )`);
}

/** The commit with its lockfiles made to fit its manifests. If that fails, the gates will say why the install does. */
async function relock(run: Owned, commit: Commit, commands: (string | undefined)[]): Promise<Commit> {
  const command = [...new Set(commands)].filter(Boolean).join(" && ");
  if (!command) return commit;
  return run.journal.step(`relock/${commit}`, () =>
    run.pool.with(commit, async (workspace) => {
      try {
        await run.pool.installs.setUp(workspace, command);
      } catch (error) {
        if (error instanceof SetupError) return commit;
        throw error;
      }
      const changes = await run.repository.changes(commit, await workspace.capture(commit, "Lockfiles"));
      return run.repository.edit(
        commit,
        changes.flatMap(({ path, after }) => (isManifest(path) ? [[path, after] as const] : [])),
        "Lockfiles",
      );
    }),
  );
}

/** An agent's work, with the lockfile brought up to date if it changed the dependencies. */
export async function withLockfiles(run: Owned, start: Commit, commit: Commit): Promise<Commit> {
  const [before, after] = await Promise.all([run.projects.of(start), run.projects.of(commit)]);
  return before.dependencies === after.dependencies ? commit : relock(run, commit, [after.toolchain.relock]);
}

/** Merges two lines of work. A lockfile that both changed is generated again, since a text merge can be silently wrong. */
export async function combine(run: Owned, ours: Commit, theirs: Commit, base?: Commit): Promise<Merged> {
  const { repository } = run;
  if (ours === theirs) return { commit: ours, conflicts: [] };
  const merged = await repository.merge(ours, theirs, base);
  const packages = await mergePackages(
    run,
    ours,
    theirs,
    merged.conflicts.filter((path) => basename(path) === "package.json"),
  );
  const changedByBoth = await repository.git([
    "diff-tree",
    "-c",
    "-r",
    "-z",
    "--name-only",
    "--no-commit-id",
    merged.commit,
  ]);
  const relocks = new Map<string, string>();
  for (const path of fields(changedByBoth).filter(isLockfile)) {
    const command = await relockCommand(run, theirs, dirname(path));
    if (command) relocks.set(path, command);
  }
  const ourFiles = relocks.size ? await repository.files(ours) : undefined;
  const edits = [...packages, ...[...relocks.keys()].map((path) => [path, ourFiles?.get(path)] as const)];
  const commit = await repository.edit(merged.commit, edits, "Merge manifests");
  const conflicts = merged.conflicts.filter((path) => !edits.some(([mended]) => mended === path));
  return { commit: conflicts.length ? commit : await relock(run, commit, [...relocks.values()]), conflicts };
}

/** Merges checkpoints, which are known to fit together. All descend from `root`. */
export async function combineAll(run: Owned, root: Commit, commits: readonly Commit[]): Promise<Commit> {
  let all = root;
  for (const commit of new Set(commits))
    if (commit !== root) all = all === root ? commit : (await combine(run, all, commit)).commit;
  return all;
}
