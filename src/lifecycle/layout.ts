import type { Commit } from "../domain/job.ts";
import type { Layout } from "../plan/lint.ts";
import { type Repository, SUBMODULE } from "../workspace/repository.ts";

export const NO_LAYOUT: Layout = { files: new Set(), submodules: [] };

export async function layoutOf(repository: Repository, commit: Commit): Promise<Layout> {
  const files = await repository.files(commit);
  return {
    files: new Set(files.keys()),
    submodules: [...files].flatMap(([path, { mode }]) => (mode === SUBMODULE ? path : [])),
  };
}
