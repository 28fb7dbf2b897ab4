import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import type { Commit } from "../../domain/job.ts";
import { type Repository, SUBMODULE } from "../git/repository.ts";
import { digest } from "../location.ts";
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
  /** The folders from which Python must import the project's own packages. */
  pythonPath: string[];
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

/** The files and folders that a package.json depends on with `file:`. */
const localPackages = (path: string, text: string): string[] =>
  [...text.matchAll(/"file:([^"]+?)\/?"/g)].map(([, target = ""]) => join(dirname(path), target));

/** An editable install outside the checkout points at the checkout, so these must come ahead of it. */
function pythonPath(paths: string[]): string[] {
  const packaged = paths.filter(
    (path) =>
      /(^|\/)(pyproject\.toml|setup\.py)$/.test(path) && !/(^|\/)(tests?|examples?|fixtures?|docs?)\//.test(path),
  );
  return [...new Set([".", ...packaged.map(dirname)])].flatMap((root) => {
    const sources = join(root, "src");
    // A `src` that is itself a package may have modules with the names of Python's own.
    const isRoot = paths.some((path) => path.startsWith(`${sources}/`)) && !paths.includes(`${sources}/__init__.py`);
    return isRoot ? [root, sources] : [root];
  });
}

export class Projects {
  readonly #repository: Repository;
  readonly #known = new Map<string, Promise<Project>>();
  readonly #texts = new Map<string, Promise<Map<string, string>>>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** The project at the commit's root, or the one in a folder of it. */
  async of(commit: Commit, folder = "."): Promise<Project> {
    const key = `${await this.#repository.treeOf(commit)}:${folder}`;
    return this.#known.getOrInsertComputed(key, () => this.#describe(commit, folder === "." ? "" : `${folder}/`));
  }

  async #describe(commit: Commit, prefix: string): Promise<Project> {
    const files = await this.#repository.files(commit);
    const paths = [...files.keys()].flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []));
    const has = (path: string): boolean => files.has(prefix + path);
    const idOf = (path: string): string | undefined => files.get(prefix + path)?.id;
    const manifests = paths.filter(isManifest);
    const packages = manifests.filter((path) => basename(path) === "package.json");

    const read = [...new Set([...ROOT_FILES, ...packages])].filter(has).map((path) => prefix + path);
    const key = digest(read.map((path) => [path, files.get(path)?.id]));
    const texts = await this.#texts.getOrInsertComputed(key, () => this.#repository.read(commit, read));
    const text = (path: string): string => texts.get(prefix + path) ?? "";
    const scriptsOf = (path: string): Record<string, string> => packageFields(text(path)).scripts ?? {};

    // npm links a local folder. pnpm and yarn copy it, so a change to it needs a new install.
    const copied = packages
      .flatMap((path) => localPackages(path, text(path)))
      .flatMap((target) => {
        if (has(target)) return target;
        return ["pnpm-lock.yaml", "yarn.lock"].some(has) ? paths.filter((path) => path.startsWith(`${target}/`)) : [];
      });
    const relevant = (path: string): unknown =>
      basename(path) === "package.json"
        ? Object.entries(packageFields(text(path))).filter(([name]) => INSTALL_FIELDS.test(name))
        : idOf(path);
    const scripts = scriptsOf("package.json");
    return {
      toolchain: detectToolchain({
        has,
        text,
        some: (pattern) => paths.some((path) => pattern.test(path)),
        scripts,
        innerScripts: packages.flatMap((path) => (path === "package.json" ? [] : Object.keys(scriptsOf(path)))),
      }),
      scripts,
      dependencies: digest([...manifests, ...copied].map((path) => [path, relevant(path)])),
      manifests: ROOT_FILES.map(text).join("\n"),
      submodules: paths.filter((path) => files.get(prefix + path)?.mode === SUBMODULE),
      pythonPath: pythonPath(paths),
    };
  }
}
