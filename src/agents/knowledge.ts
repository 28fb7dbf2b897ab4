import { posix } from "node:path";
import { parse } from "yaml";
import type { Commit } from "../domain/job.ts";
import { isEnvFile } from "../domain/paths.ts";
import { bullets, clip, paragraphs, section } from "../domain/wording.ts";
import type { Repository } from "../workspace/git/repository.ts";

const INSTRUCTIONS = /(^|\/)(AGENTS|CLAUDE)\.md$|^\.claude\/rules\/.+\.md$/;
const SKILL = /^\.(claude|agents)\/skills\/.+\/SKILL\.md$/;
const IMPORT_DEPTH = 5;

/** The paths that a file imports with `@path`. One inside code is not an import. */
async function importsOf(path: string, text: string): Promise<string[]> {
  if (!text.includes("@")) return [];
  const { fromMarkdown } = await import("mdast-util-from-markdown");
  type Node = { type: string; value?: string; children?: Node[] };
  const prose = (node: Node): string =>
    node.type === "text" ? (node.value ?? "") : (node.children ?? []).map(prose).join(" ");
  return [...prose(fromMarkdown(text)).matchAll(/(?<=^|[\s(])@([\w.][^\s)]*[^\s).,;:])/g)].map(([, target]) =>
    posix.join(posix.dirname(path), target as string),
  );
}

function describeSkill(path: string, text: string): string {
  try {
    return `${path}: ${clip(String(parse(/^---\r?\n(.*?)^---/ms.exec(text)?.[1] ?? "").description), 400)}`;
  } catch {
    return path;
  }
}

/** What a project tells its agents: instruction files with their imports, and skills to read on demand. */
export class Knowledge {
  readonly #repository: Repository;
  readonly #commit: Commit;
  readonly #files: ReadonlySet<string>;
  readonly #instructions: string[];
  #general: Promise<string> | undefined;

  constructor(repository: Repository, commit: Commit, files: ReadonlySet<string>) {
    this.#repository = repository;
    this.#commit = commit;
    this.#files = files;
    this.#instructions = [...files].filter((path) => INSTRUCTIONS.test(path));
  }

  async #withImports(paths: string[]): Promise<string> {
    const texts = new Map<string, string>();
    for (let depth = 0, next = paths; depth <= IMPORT_DEPTH && next.length; depth++) {
      const read = [...(await this.#repository.read(this.#commit, next))];
      for (const [path, text] of read) if (![...texts.values()].includes(text)) texts.set(path, text);
      const imports = await Promise.all(read.map(([path, text]) => importsOf(path, text)));
      next = imports.flat().filter((path) => this.#files.has(path) && !texts.has(path) && !isEnvFile(path));
    }
    return paragraphs(
      ...[...texts].map(([path, text]) =>
        section(`The project's instructions in ${path}`, text.replaceAll("\r\n", "\n").trim()),
      ),
    );
  }

  /** What holds for the whole project. */
  general(): Promise<string> {
    this.#general ??= (async () => {
      const skills = await this.#repository.read(
        this.#commit,
        [...this.#files].filter((path) => SKILL.test(path)),
      );
      return paragraphs(
        await this.#withImports(
          this.#instructions.filter((path) => !path.includes("/") || path.startsWith(".claude/")),
        ),
        section(
          "The project's skills",
          skills.size > 0 &&
            `Read one only when your job calls for it.\n\n${bullets([...skills].map(([path, text]) => describeSkill(path, text)))}`,
        ),
      );
    })();
    return this.#general;
  }

  /** The instruction files in the folders above these paths, or inside them. */
  #around(paths: readonly string[]): string[] {
    const applies = (folder: string): boolean =>
      paths
        .map((path) => `${path.replace(/\/?[^/]*[*?{].*/, "")}/`.replace(/^\.?\//, ""))
        .some((path) => path.startsWith(folder) || folder.startsWith(path));
    return this.#instructions.filter(
      (path) => path.includes("/") && !path.startsWith(".claude/") && applies(`${posix.dirname(path)}/`),
    );
  }

  /** The instructions for the paths that a job may change: in full for the `likely` ones, the rest by name. */
  async near(paths: readonly string[], likely: readonly string[]): Promise<string> {
    const shown = this.#around(likely);
    const others = this.#around(paths).filter((path) => !shown.includes(path));
    return paragraphs(
      await this.#withImports(shown),
      section("Instructions to read before you change anything in their folders", bullets(others)),
    );
  }
}
