import type { Commit, Work } from "../domain/job.ts";
import type { Verdict } from "../domain/verdict.ts";
import { type RunState, refOf } from "../journal/state.ts";
import { taskVerdicts } from "../journal/verdicts.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { ChangedFile } from "./resources.ts";

const LARGEST_PATCH = 200_000;
const LARGEST_DIFF = 5_000_000;

export type Range = readonly [from: Commit, to: Commit];

/** The two commits of the run's change, or of one task's: its checkpoint, or else the last files that it left. */
export async function rangeOf(repository: Repository, state: RunState, task?: string): Promise<Range | undefined> {
  if (!task) {
    const result = await repository.resolve(refOf(state.run));
    return result ? [state.snapshot, result] : undefined;
  }
  const checkpoint = state.checkpoints.get(task);
  if (checkpoint) return [checkpoint.basis, checkpoint.commit];
  // A job's key moves on with each turn, so its earlier turns are found by their steps.
  const works = [
    ...[...state.saved].map(([key, { work }]) => [key, work] as const),
    ...(state.steps as Map<string, Work>),
  ].filter(([key]) => key.replace(/\/\d+$/, "") === `build/${task}`);
  const [, work] = works.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true })).at(-1) ?? [];
  return work && [work.start, work.commit];
}

export async function changedFiles(repository: Repository, range: Range): Promise<ChangedFile[]> {
  const listing = await repository.git(["diff-tree", "-r", "-M", "-z", "--numstat", ...range]);
  return [...listing.matchAll(/(\S+)\t(\S+)\t(?:\0([^\0]*)\0)?([^\0]*)\0/g)].map(
    ([, added, removed, from, path = ""]) => ({
      path,
      from,
      binary: added === "-",
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }),
  );
}

/** The secret may have come from the run's environment, which this process can't know and so can't redact. */
function holdsSecret(state: RunState, task: string | undefined): boolean {
  const verdicts = [...taskVerdicts(state), ...(state.proof?.verdicts ?? [])];
  const applies = (verdict: Verdict): boolean => !task || verdict.task === task;
  return verdicts.some((one) => one.gate === "change" && applies(one) && one.summary.includes("the secret value of"));
}

export async function diffOf(
  repository: Repository,
  range: Range,
  state: RunState,
  task?: string,
): Promise<ChangedFile[]> {
  const files = await changedFiles(repository, range);
  if (holdsSecret(state, task))
    return files.map((file) => ({ ...file, withheld: "Not shown, since a gate found a secret in this change." }));
  const text = await repository.git(["diff-tree", "-r", "-M", "-p", ...range]);
  // A file that becomes a link, or the reverse, has two patches under one heading.
  const patches = new Map<string, string>();
  for (const part of text.split(/(?<=\n)(?=diff --git )/)) {
    const heading = part.slice(0, part.indexOf("\n"));
    const start = part.indexOf("\n@@ ");
    const modes = /^old mode (\d+)\nnew mode (\d+)$/m.exec(start < 0 ? part : part.slice(0, start));
    const mode = modes ? `\\ Mode ${modes[1]} became ${modes[2]}\n` : "";
    patches.set(heading, (patches.get(heading) ?? "") + mode + (start < 0 ? "" : part.slice(start + 1)));
  }
  let room = LARGEST_DIFF;
  const ordered = [...patches.values()];
  return files.map((file, i) => {
    const patch = ordered[i] ?? "";
    if (patch.length > Math.min(room, LARGEST_PATCH))
      return { ...file, withheld: "Too large to show here. `slipway diff` prints it." };
    room -= patch.length;
    return { ...file, patch };
  });
}
