import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { inherited } from "../git/git.ts";
import { isInside, type Party, type Place, sharedCache } from "./access.ts";

/** The folders in which a project keeps its installed programs. */
const PROGRAMS = ["node_modules/.bin", ".venv/bin", "venv/bin"];

/** Variables that point tools at the workspace, where the user's point at their checkout or their caches. */
export function variablesFor(party: Party, place: Place, pythonPath: readonly string[]): Record<string, string> {
  const { location, temporary } = place;
  const { dir, tmp } = place.workspace;
  const searchPath = (name: string, first: readonly string[] = []): string => {
    const entries = (inherited[name] ?? "").split(delimiter).filter(Boolean);
    const inCheckout = (entry: string): boolean => isInside(entry, location.root);
    // Programs that only the checkout has must still be found; its modules must not be.
    const kept = name === "PATH" ? entries : entries.filter((entry) => !inCheckout(entry));
    const moved = entries.filter(inCheckout).map((entry) => dir + entry.slice(location.root.length));
    return [...first.map((path) => join(dir, path)), ...moved, ...kept].join(delimiter);
  };
  const packages = sharedCache(location, "packages");
  const downloads = party.startsWith("install") ? packages : join(tmp, "cache");
  return {
    PATH: searchPath("PATH", PROGRAMS),
    PYTHONPATH: searchPath("PYTHONPATH", pythonPath),
    NODE_PATH: searchPath("NODE_PATH"),
    PYTHONDONTWRITEBYTECODE: "1",
    TMPDIR: temporary,
    // With the workspace's own .git deleted, git would otherwise find a repository above it, such as a home's.
    GIT_CEILING_DIRECTORIES: join(dir, ".."),
    GOCACHE: join(sharedCache(location, "build"), "go"),
    CARGO_TARGET_DIR: join(tmp, "target"),
    XDG_CACHE_HOME: downloads,
    COREPACK_HOME:
      inherited.COREPACK_HOME ?? join(inherited.XDG_CACHE_HOME || join(homedir(), ".cache"), "node", "corepack"),
    npm_config_cache: join(downloads, "npm"),
    npm_config_update_notifier: "false",
    // pnpm refuses to add to an install that came from another store. In the sandbox, agents see an empty one here.
    PNPM_HOME: join(packages, "pnpm"),
    // With Plug'n'Play, only a command that Yarn starts finds its packages, and only in a cache that checks can't read.
    YARN_NODE_LINKER: "node-modules",
    YARN_GLOBAL_FOLDER: join(downloads, "yarn"),
    UV_LINK_MODE: "copy",
  };
}
