import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import type { Settings } from "../../domain/settings.ts";
import { cacheHome, type Location } from "../location.ts";
import type { Workspace } from "../workspace.ts";
import { KNOWN_AGENTS } from "./hosts.ts";
import { real } from "./links.ts";

/** Who runs a command: a check or an agent's tool, an agent's own program, a package manager, or packages' scripts. */
export type Party = "check" | "agent" | "install" | "install-script";

export interface Access {
  allowWrite: string[];
  denyWrite: string[];
  denyRead: string[];
  allowRead: string[];
}

const words = (text: string): string[] => text.trim().split(/\s+/);

const REGISTRY_LOGINS = words(`
  .npmrc .yarnrc .yarnrc.yml .config/pnpm .netrc .config/pip .pip .config/uv .cargo/credentials .cargo/credentials.toml
  .bunfig.toml .local/share/uv/credentials
`);

const CREDENTIALS = words(`
  .ssh .gnupg .aws .azure .kube .docker .oci .terraform.d .terraformrc .s3cfg .boto .databrickscfg .fly .netlify .pulumi
  .pypirc .pgpass .pg_service.conf .my.cnf .gem/credentials .m2/settings.xml .gradle/gradle.properties .composer/auth.json
  .bashrc .bash_profile .zshrc .zshenv .zprofile .profile .mozilla .thunderbird .pki
  .config .local/share/keyrings .local/share/opencode .local/share/fish .cache/huggingface/token
  Library/Keychains Library/Cookies
`);

/** Any other entry of the home folder whose name gives it away. */
const TELLING_NAME = /^\.env|^\..*(history|token|passw|secret|credential)|^(secrets?|credentials?)(\.|$)|\.(pem|key)$/i;

/** Variables that move a login out of its usual place. */
const MOVED_CREDENTIALS = words(`
  XDG_CONFIG_HOME XDG_RUNTIME_DIR CLAUDE_CONFIG_DIR CODEX_HOME GH_CONFIG_DIR DOCKER_CONFIG GNUPGHOME KUBECONFIG PGPASSFILE
  GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AZURE_CONFIG_DIR CLOUDSDK_CONFIG
`);
const MOVED_LOGINS = words("NPM_CONFIG_USERCONFIG npm_config_userconfig NETRC PIP_CONFIG_FILE UV_CONFIG_FILE");

/** What tools need from `.config`, which is otherwise hidden whole since any program may keep a token there. */
const TOOL_SETTINGS = words(`
  .config/git/config .config/git/ignore .config/git/attributes .config/go/env .config/nvm .config/mise
`);

const inHome = (path: string): string => resolve(homedir(), path.replace(/^~\/?/, ""));

/** The start of a path in the home folder that each variable stands in for. */
const MOVED_FOLDERS = {
  XDG_CONFIG_HOME: /^\.config\//,
  XDG_DATA_HOME: /^\.local\/share\//,
  CARGO_HOME: /^\.cargo\//,
  GRADLE_USER_HOME: /^\.gradle\//,
  HF_HOME: /^\.cache\/huggingface\//,
  GEMINI_CLI_HOME: /^(?=\.gemini$)/,
  ZDOTDIR: /^(?=\.z)/,
};

/** Where a file of the home folder may be: programs follow those variables, or don't. */
function placesOf(path: string): string[] {
  const moved = Object.entries(MOVED_FOLDERS).flatMap(([name, start]) => {
    const folder = process.env[name];
    return folder && start.test(path) ? join(folder, path.replace(start, "")) : [];
  });
  return [path, ...moved].map(inHome);
}

const namedBy = (variables: string[]): string[] =>
  variables.flatMap((name) => process.env[name]?.split(delimiter).filter(Boolean) ?? []);

/** A token in an address or a header, as is usual for private Go modules, or as a setting of its own. */
const GIT_LOGIN = /https?:\/\/[^\s/]+@|^\s*(extraheader|[\w-]*token|(smtp)?pass(word)?)\s*=/im;

/** The user's git settings, which stay open unless they hold a login. */
function gitLogins(): string[] {
  const holdsLogin = (file: string): boolean => {
    try {
      return GIT_LOGIN.test(readFileSync(file, "utf8"));
    } catch {
      return false;
    }
  };
  return [".gitconfig", ".config/git/config", ...namedBy(["GIT_CONFIG_GLOBAL"])].flatMap(placesOf).filter(holdsLogin);
}

export const isInside = (path: string, folder: string): boolean =>
  [folder, real(folder)].some((one) => `${path}/`.startsWith(`${one}/`));

/** The nearest rule decides. `/proc` would show the reader's own variables, with the provider's key. */
export function mayRead({ allowRead, denyRead }: Access, path: string): boolean {
  const nearest = (folders: string[]): number =>
    Math.max(0, ...folders.filter((folder) => isInside(path, folder)).map((folder) => real(folder).length));
  return nearest(allowRead) >= nearest([...denyRead, "/proc"]);
}

/** The caches that `go mod download` and `cargo fetch` add to. Neither runs a package's code. */
export const moduleCaches = (): Record<string, string[]> => ({
  go: [process.env.GOMODCACHE || join(process.env.GOPATH?.split(":")[0] || inHome("go"), "pkg")],
  cargo: ["registry", "git"].map((name) => join(process.env.CARGO_HOME || inHome(".cargo"), name)),
});

/** Shared by all of a repository's workspaces: compilers' caches, and package managers' downloads. */
export const sharedCache = (location: Location, kind: "build" | "packages"): string => join(location.cache, kind);

/** A known coding program's own login. A script in the repository doesn't get it by taking that program's name. */
function loginOf(program: string, { root }: Location): string[] {
  const isProjects = program.includes("/") && isInside(resolve(root, program), root);
  return isProjects ? [] : (KNOWN_AGENTS[basename(program)]?.login ?? []);
}

/** Where one command works. */
export interface Place {
  workspace: Workspace;
  /** Its `TMPDIR`, in a folder that also holds those of other workspaces. */
  temporary: string;
  location: Location;
}

/** What a command in a workspace may read and write. The sandbox and the agent's file tools both follow it. */
export function accessFor(
  party: Party,
  { workspace, temporary, location }: Place,
  settings: Settings,
  program = "",
): Access {
  const { allow } = settings.grants;
  const packages = sharedCache(location, "packages");
  const logins = [...REGISTRY_LOGINS, ...namedBy(MOVED_LOGINS), ...gitLogins()];
  const allowWrite = [
    workspace.dir,
    workspace.tmp,
    temporary,
    sharedCache(location, "build"),
    ...(party.startsWith("install") ? [packages] : []),
    ...(party === "install" ? Object.values(moduleCaches()).flat() : []),
    ...allow.write.map(inHome),
  ];
  const opened = [
    ...TOOL_SETTINGS.flatMap(placesOf).filter((path) => !logins.includes(path)),
    ...allow.read,
    ...(party === "agent" ? loginOf(program, location) : []),
    ...(party === "install" ? logins : []),
    // pnpm keeps here the version of itself that a project asks for.
    ...[".tools", "package-manager-store"].map((name) => join(packages, "pnpm", name)),
    join(location.commonDir, "objects"),
  ].flatMap(placesOf);
  const hidden = [
    ...CREDENTIALS,
    ...logins,
    ...Object.values(KNOWN_AGENTS).flatMap(({ login }) => login),
    ...(existsSync(homedir()) ? readdirSync(homedir()) : []).filter((name) => TELLING_NAME.test(name)),
    ...namedBy(MOVED_CREDENTIALS),
    // A remote's address may hold a token, a submodule's too.
    ...["config", "modules"].map((name) => join(location.commonDir, name)),
  ].flatMap(placesOf);
  // The journal and other workspaces hold the hidden tests.
  const ours = [location.store, cacheHome(), dirname(temporary), ...(settings.unseen ?? [])];
  const present = (paths: string[]): string[] => [...new Set(paths)].filter(existsSync);
  return {
    allowWrite,
    denyWrite: ["config", "hooks"].map((name) => join(workspace.dir, ".git", name)),
    denyRead: present([...hidden.filter((path) => !opened.includes(path) && !isInside(homedir(), path)), ...ours]),
    allowRead: present([...allowWrite, ...opened]),
  };
}
