import type { Commit } from "../domain/job.ts";
import type { Outcome, Promises, Verdict } from "../domain/verdict.ts";
import type { FileChange } from "../workspace/git/repository.ts";
import type { Checker } from "./checker.ts";

/** What a gate judges: a change, and the promises that it is held to. */
export interface Subject {
  checker: Checker;
  base: Commit;
  commit: Commit;
  files: FileChange[];
  /** The text of the changed files, without and with the change. */
  before: Map<string, string>;
  after: Map<string, string>;
  promises: Promises;
}

export type Gate<S extends Subject = Subject> = (subject: S) => Promise<Outcome>;

export const NO_PROMISES: Promises = {
  retests: [],
  contracts: [],
  stubs: {},
  checkpoints: [],
  claims: [],
  regressions: [],
};

export async function subjectOf(checker: Checker, base: Commit, commit: Commit, promises: Promises): Promise<Subject> {
  const { repository } = checker.site;
  const files = await repository.changes(base, commit);
  const side = (at: Commit, which: "before" | "after"): Promise<Map<string, string>> =>
    repository.read(
      at,
      files.flatMap((file) => (file[which] ? file.path : [])),
    );
  const [before, after] = await Promise.all([side(base, "before"), side(commit, "after")]);
  return { checker, base, commit, files, before, after, promises };
}

/** The lines of a changed file that it did not have before. */
export function addedText({ before, after }: Pick<Subject, "before" | "after">, path: string): string {
  const older = new Set(before.get(path)?.split("\n"));
  return (after.get(path) ?? "")
    .split("\n")
    .filter((line) => !older.has(line))
    .join("\n");
}

/** Runs gates side by side. */
export async function judge<S extends Subject>(
  gates: Record<string, Gate<S>>,
  subject: S,
  task?: string,
): Promise<Verdict[]> {
  const tree = await subject.checker.site.repository.treeOf(subject.commit);
  return Promise.all(Object.entries(gates).map(async ([gate, run]) => ({ gate, task, tree, ...(await run(subject)) })));
}

export const skip = (summary: string): Outcome => ({ status: "skip", summary });
