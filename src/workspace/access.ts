import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { Settings } from "../domain/settings.ts";
import { KNOWN_AGENTS } from "./hosts.ts";
import { cacheHome, type Location } from "./location.ts";
import type { Workspace } from "./workspace.ts";

/** Who runs a command: a check or an agent's tool, a command agent itself, or an install. */
export type Party = "check" | "agent" | "install";

export interface Access {
  allowWrite: string[];
  denyWrite: string[];
  denyRead: string[];
  allowRead: string[];
}

const REGISTRY_LOGINS = [
  ".npmrc",
  ".yarnrc",
  ".yarnrc.yml",
  ".config/pnpm",
  ".netrc",
  ".config/pip",
  ".pip",
  ".config/uv",
  ".cargo/credentials",
  ".cargo/credentials.toml",
];

const CREDENTIALS = [
  ...[
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".oci",
    ".password-store",
    ".terraform.d",
    ".vault-token",
  ],
  ...[
    ".git-credentials",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".env",
    ".gem/credentials",
    ".m2/settings.xml",
    ".gradle/gradle.properties",
  ],
  ...[
    ".bash_history",
    ".zsh_history",
    ".bashrc",
    ".bash_profile",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".profile",
    ".mozilla",
  ],
  ...[
    ".config",
    ".local/share/keyrings",
    ".local/share/opencode",
    ".cache/huggingface/token",
    "Library/Keychains",
    "Library/Cookies",
  ],
  ...Object.values(KNOWN_AGENTS).flatMap(({ login }) => login),
];

/** What tools need from `.config`, which is otherwise hidden whole since any program may keep a token there. */
const TOOL_SETTINGS = [
  ".config/git/config",
  ".config/git/ignore",
  ".config/git/attributes",
  ".config/go/env",
  ".config/nvm",
  ".config/mise",
];

const inHome = (path: string): string => resolve(homedir(), path.replace(/^~\/?/, ""));

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

export const isInside = (path: string, folder: string): boolean =>
  [folder, real(folder)].some((one) => `${path}/`.startsWith(`${one}/`));

/** `/proc` would show the reader's own variables, with the provider's key. */
export const mayRead = ({ allowRead, denyRead }: Access, path: string): boolean =>
  allowRead.some((folder) => isInside(path, folder)) ||
  ![...denyRead, "/proc"].some((folder) => isInside(path, folder));

/** The caches that `go mod download` and `cargo fetch` add to. Neither runs a package's code. */
export const moduleCaches = (): Record<string, string[]> => ({
  go: [process.env.GOMODCACHE || join(process.env.GOPATH?.split(":")[0] || inHome("go"), "pkg")],
  cargo: ["registry", "git"].map((name) => join(process.env.CARGO_HOME || inHome(".cargo"), name)),
});

/** Shared by all of a repository's workspaces: compilers' caches, and package managers' downloads. */
export const sharedCache = (location: Location, kind: "build" | "packages"): string => join(location.cache, kind);

/** What a command in a workspace may read and write. The sandbox and the agent's file tools both follow it. */
export function accessFor(party: Party, workspace: Workspace, location: Location, { agent, grants }: Settings): Access {
  const installing = party === "install";
  const program = party === "agent" && typeof agent === "object" ? basename(agent.command[0] ?? "") : "";
  const allowWrite = [
    workspace.dir,
    workspace.tmp,
    sharedCache(location, "build"),
    ...(installing ? [sharedCache(location, "packages"), ...Object.values(moduleCaches()).flat()] : []),
    ...grants.allow.write.map(inHome),
  ];
  const opened = [
    ...TOOL_SETTINGS,
    ...grants.allow.read,
    ...(KNOWN_AGENTS[program]?.login ?? []),
    ...(installing ? REGISTRY_LOGINS : []),
  ].map(inHome);
  const elsewhere = [
    process.env.CLAUDE_CONFIG_DIR,
    process.env.CODEX_HOME,
    process.env.XDG_RUNTIME_DIR,
    process.env.GOOGLE_APPLICATION_CREDENTIALS,
  ];
  const hidden = [...CREDENTIALS, ...REGISTRY_LOGINS, ...elsewhere.filter((path): path is string => Boolean(path))].map(
    inHome,
  );
  return {
    allowWrite,
    denyWrite: ["config", "hooks"].map((name) => join(workspace.dir, ".git", name)),
    // The journal and other workspaces hold the hidden tests.
    denyRead: [...hidden.filter((path) => !opened.includes(path)), location.store, cacheHome()].filter(existsSync),
    allowRead: [...allowWrite, ...opened, join(location.commonDir, "objects")].filter(existsSync),
  };
}
