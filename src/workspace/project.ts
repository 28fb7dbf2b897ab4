import { basename } from "node:path";
import picomatch from "picomatch";
import type { Commit } from "../domain/job.ts";
import { digest } from "./location.ts";
import { type Repository, SUBMODULE } from "./repository.ts";
import { detectToolchain, MANIFESTS, type Toolchain } from "./toolchains.ts";

/** What a commit's files say about how to install and test it. */
export interface Project {
  toolchain: Toolchain;
  /** The root package.json's scripts. */
  scripts: Record<string, string>;
  /** Equal for two commits that need the same install. */
  dependencies: string;
  /** The text of the manifests at the root. */
  manifests: string;
  submodules: string[];
}

const isManifestName = picomatch(MANIFESTS, { dot: true });
export const isManifest = (path: string): boolean => isManifestName(basename(path));

const ROOT_FILES = [
  "package.json",
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "requirements.txt",
  "go.mod",
  "Makefile",
];
const INSTALL_FIELDS = /ependencies|^(name|bin|workspaces|overrides|resolutions|pnpm|packageManager)$/;

/** A package.json's fields. A broken one has none here: the package manager says what is wrong with it. */
export function packageFields(text = ""): Record<string, unknown> & { scripts?: Record<string, string> } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

export class Projects {
  readonly #repository: Repository;
  readonly #byTree = new Map<string, Promise<Project>>();
  readonly #texts = new Map<string, Promise<Map<string, string>>>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  async of(commit: Commit): Promise<Project> {
    const tree = await this.#repository.treeOf(commit);
    if (!this.#byTree.has(tree)) this.#byTree.set(tree, this.#describe(commit));
    return this.#byTree.get(tree) as Promise<Project>;
  }

  async #describe(commit: Commit): Promise<Project> {
    const files = await this.#repository.files(commit);
    const paths = [...files.keys()];
    const manifests = paths.filter(isManifest);
    const read = [...new Set([...ROOT_FILES, ...manifests.filter((path) => basename(path) === "package.json")])].filter(
      (path) => files.has(path),
    );
    const key = digest(read.map((path) => [path, files.get(path)?.id]));
    if (!this.#texts.has(key)) this.#texts.set(key, this.#repository.read(commit, read));
    const texts = await (this.#texts.get(key) as Promise<Map<string, string>>);

    const scripts = packageFields(texts.get("package.json")).scripts ?? {};
    const relevant = (path: string): unknown =>
      basename(path) === "package.json"
        ? Object.entries(packageFields(texts.get(path))).filter(([name]) => INSTALL_FIELDS.test(name))
        : files.get(path)?.id;
    return {
      toolchain: detectToolchain({
        has: (path) => files.has(path),
        text: (path) => texts.get(path) ?? "",
        some: (pattern) => paths.some((path) => pattern.test(path)),
        scripts,
      }),
      scripts,
      dependencies: digest(manifests.map((path) => [path, relevant(path)])),
      manifests: ROOT_FILES.map((path) => texts.get(path) ?? "").join("\n"),
      submodules: paths.filter((path) => files.get(path)?.mode === SUBMODULE),
    };
  }
}
