import { cleanPath } from "../domain/fields.ts";
import type { Commit } from "../domain/job.ts";
import type { Outcome } from "../domain/verdict.ts";
import { count } from "../domain/wording.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { skip } from "./gate.ts";

export interface Place {
  file?: string;
  line?: number;
}

/** For each place, why it is not a real line of the tree, if it isn't. */
export async function misplaced(
  repository: Repository,
  commit: Commit,
  places: readonly Place[],
): Promise<(string | undefined)[]> {
  const paths = places.map(({ file }) => cleanPath(file ?? ""));
  // git ends the whole batch at a path that leaves the tree.
  const texts = await repository.read(
    commit,
    paths.filter((path) => path && !path.startsWith("../")),
  );
  return places.map(({ file, line }, i) => {
    if (!file || line === undefined) return `${file ?? "An entry"} lacks its \`${file ? "line" : "file"}\`.`;
    const lines = texts
      .get(paths[i] as string)
      ?.replace(/\n$/, "")
      .split("\n").length;
    if (lines === undefined) return `${file} is not a text file of this tree. Give a path from its root.`;
    return Number.isInteger(line) && line >= 1 && line <= lines
      ? undefined
      : `${file}:${line} doesn't exist: the file has ${count(lines, "line")}.`;
  });
}

export const faultsAmong = (faults: readonly (string | undefined)[]): string[] =>
  faults.flatMap((fault) => fault ?? []);

/** Each cited file and line exists. */
export function citations(checked: readonly (string | undefined)[]): Outcome {
  const wrong = faultsAmong(checked);
  if (wrong.length)
    return {
      status: "fail",
      summary: `${wrong.length} of ${count(checked.length, "citation")} led nowhere.`,
      notes: wrong,
    };
  return checked.length
    ? { status: "pass", summary: `${count(checked.length, "citation")} led to a real line.` }
    : skip("Nothing was cited.");
}
