import type { Role } from "../domain/job.ts";
import { matcher } from "../domain/paths.ts";
import { bullets, paragraphs, section } from "../domain/wording.ts";

/** Advice for one kind of work. One with no `paths` and no `words` is for all work. */
export interface Guide {
  name: string;
  text: string;
  paths: string[];
  words: string[];
  /** Where a job can read it in its workspace, if it is the project's own. */
  file?: string;
}

/** Our guides and the project's, and the project's own prompts. */
export interface Guidance {
  guides: Guide[];
  prompts: Partial<Record<Role, string>>;
}

const spaced = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;

/** The guides for work on these paths, which `about` describes. The path "." stands for files not yet known. */
export function guidesFor({ guides }: Guidance, paths: readonly string[], about: string): string {
  const said = spaced([about, ...paths].join(" "));
  // A task may own a folder or a glob, and so all the files that a guide is for.
  const isOwned = (pattern: string): boolean => matcher(paths.filter((path) => path !== "."))(pattern);
  const applies = (guide: Guide): boolean =>
    !(guide.paths.length + guide.words.length) ||
    paths.some(matcher(guide.paths)) ||
    guide.paths.some(isOwned) ||
    guide.words.some((word) => said.includes(spaced(word)));
  const maybe = paths.includes(".")
    ? guides.filter((guide) => guide.file && guide.paths.length && !applies(guide))
    : [];
  return paragraphs(
    ...guides.filter(applies).map(({ name, text }) => section(`Guide: ${name}`, text)),
    section(
      "Guides to read before you change these paths",
      bullets(maybe.map(({ file, paths: covered }) => `${covered.join(", ")}: ${file}`)),
    ),
  );
}
