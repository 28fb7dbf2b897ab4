import type { Work } from "../domain/job.ts";
import { isTestSide } from "../domain/paths.ts";
import type { Run } from "./run.ts";

type Files = [path: string, text: string][];

/** The files that a job added. A command that fails because its author edited the code shows nothing. */
export async function newFiles({ repository }: Run, { start, apart = {} }: Work): Promise<Files> {
  const existing = await repository.files(start);
  return Object.entries(apart).filter(([path]) => !existing.has(path));
}

/** The files that were named for a command or are named in it, and failing that all tests. */
export function neededBy(files: Files, named: readonly string[], command = ""): Files {
  const needed = files.filter(([path]) => named.includes(path) || command.includes(path));
  return needed.length ? needed : files.filter(([path]) => isTestSide(path));
}
