import { existsSync } from "node:fs";
import { cp, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Commit } from "../../domain/job.ts";
import { isEnvFile } from "../../domain/paths.ts";
import { Secrets } from "../sandbox/secrets.ts";
import { fields } from "./git.ts";
import type { Repository } from "./repository.ts";

/** Never part of a change, even where the project forgets to ignore them. */
const NEVER_TRACKED = ["node_modules", ".venv", "__pycache__/", ".pytest_cache/", "*.egg-info/"];

/** Every push is sent to an address that leads nowhere, even one that names the user's repository by its path. */
const OWN_CONFIG = '[core]\nrepositoryformatversion = 1\n[url "a-workspace-never-pushes://"]\npushInsteadOf = ""\n';

/** What workspaces need from the user's checkout besides its commit. */
export interface Surroundings {
  /** The user's global ignore rules, and ours. */
  excludes: string;
  /** Settings for a workspace's own repository, as `git config` would write them. */
  config: string;
  /** Ignored files and folders in the checkout. */
  ignored: string[];
  envFiles: string[];
  secrets: Secrets;
}

const textOrNothing = (file: string): Promise<string> => readFile(file).then(legacyHookDecode, () => "");

export async function surroundingsOf(repository: Repository): Promise<Surroundings> {
  const copied =
    "^(filter\\.|core\\.(autocrlf|eol|filemode|symlinks|ignorecase|attributesfile|excludesfile)$|extensions\\.objectformat)";
  const [settings, listing, local] = await Promise.all([
    repository.git(["config", "-z", "--get-regexp", copied], { allow: [1] }),
    repository.git([
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
      ...NEVER_TRACKED.map((p) => `--exclude=${p}`),
    ]),
    textOrNothing(join(repository.location.commonDir, "info", "exclude")),
  ]);
  const values = new Map(fields(settings).map((entry) => entry.split(/\n(.*)/s, 2) as [string, string | undefined]));
  const config = [...values].map(([key, value = "true"]) => {
    const [, group, subgroup, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
    return `[${group}${subgroup ? ` ${JSON.stringify(subgroup)}` : ""}]\n${name} = ${JSON.stringify(value)}\n`;
  });
  const globalFile =
    values.get("core.excludesfile")?.replace(/^~(?=\/)/, homedir()) ??
    join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  const ignored = fields(listing).map((path) => path.replace(/\/$/, ""));
  const envFiles = fields(listing).filter(isEnvFile);
  return {
    excludes: [
      await textOrNothing(globalFile),
      local,
      ...NEVER_TRACKED,
      ...envFiles.map((path) => `/${path}`),
      "",
    ].join("\n"),
    config: OWN_CONFIG + config.join(""),
    ignored,
    envFiles,
    secrets: new Secrets(
      await Promise.all(envFiles.map((path) => textOrNothing(join(repository.location.root, path)))),
    ),
  };
}

/** The checkout as it is now, uncommitted work included, read through a copy of its index. */
export async function snapshot(repository: Repository): Promise<{ head?: Commit; snapshot: Commit }> {
  const head = await repository.resolve("HEAD");
  const tree = await repository.withIndex(async (env) => {
    // Git trusts the index only for files older than it, so the copy keeps its time. A new repository has none.
    const index = join(repository.location.gitDir, "index");
    if (existsSync(index)) await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const listing = ["ls-files", "-z", "--others", "--exclude-standard", ...NEVER_TRACKED.map((p) => `--exclude=${p}`)];
    // A listed folder is a repository of its own.
    const untracked = fields(await repository.git(listing, { env })).filter((path) => !path.endsWith("/"));
    await repository.git(["add", "--update"], { env });
    const input = untracked.map((path) => `${path}\0`).join("");
    if (input)
      await repository.git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { env, input });
    return repository.git(["write-tree"], { env });
  });
  const message = "Uncommitted work";
  return {
    head,
    snapshot: head ? await repository.advance(head, tree, message) : await repository.commit(tree, [], message),
  };
}
