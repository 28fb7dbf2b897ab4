import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";
import type { Run } from "../run.ts";

const TRUNKS = ["origin/HEAD", "main", "master"];
const BEFORE_A_BASE = /^(against|since|from|onto|into|vs|versus|with|to)$/i;

export interface Target {
  base: Commit;
  commit: Commit;
  description: string;
}

/** The branch to review and the one that it left, as far as the request's words name them. */
async function namedIn({ repository, state }: Run): Promise<{ base?: string; tip?: string }> {
  const refs = await repository.git([
    "for-each-ref",
    "--format=%(refname:short)",
    "refs/heads",
    "refs/remotes",
    "refs/tags",
  ]);
  const known = new Set(refs.split("\n"));
  const isRef = (word = ""): boolean => known.has(word) || /^(HEAD([~^]\d*)*|(?=.*\d)[0-9a-f]{7,40})$/.test(word);
  const words = (state.request ?? "").split(/[\s`'"(),]+/, 200).map((word) => word.replace(/[.:;!?]+$/, ""));
  const [base, tip] =
    words.map((word) => word.split(/\.{2,3}/)).find((ends) => ends.length === 2 && ends.every(isRef)) ?? [];
  const isBase = (i: number): boolean => BEFORE_A_BASE.test(words[i - 1] ?? "");
  return {
    base: base ?? words.find((word, i) => isRef(word) && isBase(i)),
    tip: tip ?? words.find((word, i) => isRef(word) && !isBase(i) && !TRUNKS.includes(word)),
  };
}

/** What a review is of: the branch that the request names; else the uncommitted work; else the current branch. */
export async function targetOf(run: Run): Promise<Target> {
  const { repository } = run;
  const { head, snapshot } = run.state;
  const named = await namedIn(run);
  if (!named.tip && !named.base && head !== snapshot && (!head || (await repository.changes(head, snapshot)).length))
    return { base: head ?? (await repository.empty()), commit: snapshot, description: "the uncommitted work" };
  const commit = named.tip ? await repository.resolve(named.tip) : snapshot;
  const what = named.tip ?? "the current branch";
  for (const name of named.base ? [named.base] : TRUNKS) {
    const other = await repository.resolve(name);
    const base = commit && other && (await repository.git(["merge-base", other, commit], { allow: [1] }));
    if (base && (await repository.changes(base, commit)).length)
      return { base, commit, description: `${what} against ${name}` };
  }
  throw new Failure(
    `There is nothing to review: ${what} adds nothing to ${named.base ?? "main or master"}. Name a branch and its base, as in "review my-branch against develop".`,
  );
}
