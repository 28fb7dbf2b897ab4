import type { Parent } from "../domain/event.ts";
import type { Commit } from "../domain/job.ts";
import type { Layout } from "../plan/lint.ts";
import { type Repository, SUBMODULE } from "../workspace/git/repository.ts";

export const NO_LAYOUT: Layout = { files: new Set(), submodules: [] };

/** The files that an amended plan's own stubs became don't count: to that plan they are still new. */
export async function layoutOf(repository: Repository, commit: Commit, parent?: Parent): Promise<Layout> {
  const files = await repository.files(commit);
  for (const { stubs } of parent?.plan?.tasks ?? []) for (const path of Object.keys(stubs)) files.delete(path);
  return {
    files: new Set(files.keys()),
    submodules: [...files].flatMap(([path, { mode }]) => (mode === SUBMODULE ? path : [])),
  };
}
