import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { getDefaultWritePaths, type SandboxAskCallback, SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { quote } from "shell-quote";
import { BadInput, messageOf } from "../../domain/errors.ts";
import { agentsOf, programOf, type Settings } from "../../domain/settings.ts";
import { cacheHome } from "../location.ts";
import type { Access, Party } from "./access.ts";
import { configuredRegistries, isLocal, KNOWN_AGENTS, PACKAGE_HOSTS, portOf } from "./hosts.ts";
import { real } from "./links.ts";

const LINUX = process.platform === "linux";

const CURE = LINUX
  ? "Install bubblewrap, socat and ripgrep (Debian, Ubuntu: sudo apt-get install bubblewrap socat ripgrep) and allow unprivileged user namespaces"
  : "Install ripgrep (brew install ripgrep)";

/** Why the sandbox can't start on this machine, with the cure, or undefined if it can. */
export async function sandboxProblem(): Promise<string | undefined> {
  const trial = ["--ro-bind", "/", "/", "--unshare-net", "--unshare-pid", "--unshare-user", "--proc", "/proc", "true"];
  const cause = !SandboxManager.isSupportedPlatform()
    ? "this platform has none"
    : SandboxManager.checkDependencies().errors.join(", ") ||
      (LINUX &&
        (await promisify(execFile)("bwrap", trial).then(
          () => "",
          (error) => error.stderr?.trim() || messageOf(error),
        )));
  return cause ? `The sandbox can't start: ${cause}. ${CURE}, or run with --no-sandbox.` : undefined;
}

/** The lasting folder above Claude Code's socket, or above the one for an ACP agent's tools. */
const JOB_SOCKET = /^.*\/(cc-socks[^/]*(?=\/[^/]+$)|slipway-\w{6}(?=\/\w{8}\/tools\.sock$))/;

/**
 * Test tools talk to themselves over Unix sockets, which the library can only allow all at once. So the sockets that
 * are open outside, such as Docker's and ssh-agent's, are hidden one by one.
 */
function outsideSockets(): string[] {
  if (!LINUX) return [];
  const listening = readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.*$/gm) ?? [];
  const own = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
  const isSocket = (path: string): boolean =>
    existsSync(path) && statSync(path, { throwIfNoEntry: false })?.isSocket() === true;
  const all = new Set([...listening, "/run/docker.sock", "/run/podman/podman.sock", process.env.SSH_AUTH_SOCK ?? ""]);
  // Other sandboxes' proxies come and go, and answer only to their own token.
  const found = [...all].filter(
    (path) => !own.includes(path) && !/\/(claude-(http|socks)|srt-mux)-[\w-]+\.sock$/.test(path) && isSocket(path),
  );
  // An agent's socket goes with its job, and the sandbox can't start if a path to hide has just gone.
  return [...new Set(found.map((path) => JOB_SOCKET.exec(path)?.[0] ?? path))];
}

/** Shell that waits until something in the sandbox listens on a port. The library waits only 0.3 s for its proxy. */
const untilListening = (port: string | number): string =>
  `for _ in {1..5000}; do [[ $(cat /proc/net/tcp*) =~ :$(printf %04X ${port})\\ [0-9A-F]+:0000\\ 0A ]] && break; sleep 0.004; done`;

/**
 * Shell that connects a command to the outside. It has a loopback of its own, so each allowed port is relayed through
 * the sandbox's proxy. It has no other network either, so private addresses must go through the proxy too.
 */
function connections(ports: readonly number[], needsProxy: boolean): string[] {
  if (!LINUX) return [];
  const proxyPort = `\${HTTP_PROXY##*:}`;
  const proxy = `proxyport=${proxyPort},proxyauth=srt:${SandboxManager.getProxyAuthToken()}`;
  const relay = (port: number): string =>
    `(socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=128,nodelay PROXY:127.0.0.1:127.0.0.1:${port},${proxy} &>/dev/null &)`;
  return [
    "export {NO_PROXY,no_proxy}=localhost,127.0.0.1,::1",
    // Since version 2, Yarn reads only variables of its own.
    "export YARN_HTTPS_PROXY=$HTTPS_PROXY",
    ...ports.map(relay),
    ...(needsProxy || ports.length ? [proxyPort, ...ports] : []).map(untilListening),
  ];
}

/**
 * Shell that gives a command a home in which it can make new files, as nyc and others do, and that links to all that
 * the real one shows. It lies where the sandbox hides our cache, so it is private and goes with the command.
 */
function standInHome(): string[] {
  const home = quote([join(cacheHome(), "home")]);
  const links = `(shopt -s dotglob; ln -s "$HOME"/* ${home})`;
  return LINUX ? [`[[ ! -w $HOME ]] && mkdir ${home} 2>/dev/null && ${links} && export HOME=${home}`] : [];
}

/**
 * On Linux the library hides a file under `/dev/null`, which then can't even be opened. Yarn and others crash on a
 * settings file that they can't open, so an empty file takes its place.
 */
function withBlanks(command: string, blank: string): string {
  const mountsEnd = Math.max(0, LINUX ? command.indexOf(" --dev /dev ") : 0);
  const mounts = command.slice(0, mountsEnd).replaceAll(" --ro-bind /dev/null ", () => ` --ro-bind ${quote([blank])} `);
  return mounts + command.slice(mountsEnd);
}

/**
 * Access as the library must be told it. It ignores a writable path with a link in it, and takes a path with brackets
 * for a glob, which then matches nothing. It has no escape, but `?` matches any character.
 */
function rulesOf({ allowWrite, denyWrite, allowRead, denyRead }: Access): Access {
  const literal = (path: string): string => path.replace(/[*[\]]/g, "?");
  const conveniences = getDefaultWritePaths().filter((path) => !path.startsWith("/dev/") && existsSync(path));
  return {
    allowWrite: allowWrite.map(real),
    denyWrite: [...denyWrite, ...conveniences],
    allowRead: allowRead.map(literal),
    denyRead: [...new Set([...denyRead, ...outsideSockets()])].map(literal),
  };
}

function agentHosts(settings: Settings): { hosts: string[]; ports: number[] } {
  if (!agentsOf(settings).some((agent) => programOf(agent).length)) return { hosts: [], ports: [] };
  const urls = Object.entries(process.env).flatMap(([name, url = ""]) =>
    /^(ANTHROPIC|OPENAI|GOOGLE_GEMINI)_BASE_URL$/.test(name) && URL.canParse(url) ? new URL(url) : [],
  );
  return {
    hosts: [
      ...Object.values(KNOWN_AGENTS).flatMap(({ hosts }) => hosts),
      ...urls.filter((url) => !isLocal(url)).map(({ host }) => host),
    ],
    ports: urls.filter(isLocal).map(portOf),
  };
}

export interface Sandbox {
  /** A shell command that runs `script` in the sandbox. */
  wrap(script: string, access: Access, party: Party, sealed: boolean): Promise<string>;
  close(): Promise<void>;
}

/** Starts this process's sandbox. `settings` is asked each time, since an approval can widen it. */
export async function startSandbox(settings: () => Settings, mark: string): Promise<Sandbox> {
  const problem = await sandboxProblem();
  if (problem) throw new BadInput(problem);

  // The library drops placeholder files in the working directory, unless that is outside all writable paths.
  const empty = join(cacheHome(), "empty");
  mkdirSync(empty, { recursive: true });
  process.chdir(empty);
  const blank = join(empty, "blank");
  writeFileSync(blank, "");

  const provider = agentHosts(settings());
  const config = (): Parameters<typeof SandboxManager.initialize>[0] => {
    const { hosts, ports } = settings().grants.allow;
    const local = [...ports, ...provider.ports].map((port) => `127.0.0.1:${port}`);
    return {
      network: {
        allowedDomains: [...PACKAGE_HOSTS, ...provider.hosts, ...hosts, ...local],
        deniedDomains: [],
        allowAllUnixSockets: LINUX,
        allowLocalBinding: true,
      },
      filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    };
  };
  let asked: Promise<URL[]> | undefined;
  const registries = (): Promise<URL[]> => (asked ??= configuredRegistries(empty));
  // The library's bridge outlives a killed owner; the mark lets the next owner end it.
  process.env[mark] = "1";
  const socatPath = LINUX ? fileURLToPath(new URL("../../../runtime/socat", import.meta.url)) : undefined;
  const isRegistry: SandboxAskCallback = async ({ host, port }) =>
    (await registries()).some((url) => portOf(url) === port && (isLocal(url) ? "127.0.0.1" : url.hostname) === host);
  const start = (): Promise<void> => SandboxManager.initialize({ ...config(), socatPath }, isRegistry);
  // The library gives its bridge one second to start, which a busy machine can miss.
  await start().catch(() => SandboxManager.reset().then(start));
  delete process.env[mark];
  // Commands use the plain socat: our own files may be hidden from them.
  SandboxManager.updateConfig(config());

  let current = settings();
  const wrappers = new Map<string, string>();
  return {
    async wrap(script, access, party, sealed) {
      if (current !== settings()) SandboxManager.updateConfig(config());
      current = settings();
      const ports = new Set([
        ...(sealed ? [] : current.grants.allow.ports),
        ...(party === "agent" ? provider.ports : []),
        ...(party === "install" ? (await registries()).filter(isLocal).map(portOf) : []),
      ]);
      const filesystem = rulesOf(access);
      const whole = [
        ...connections([...ports], party === "install"),
        ...(party === "check" || party === "install-script" ? standInHome() : []),
        script,
      ].join("\n");
      // Wrapping starts two programs, so it is done once for a workspace, with the script passed in a variable.
      const key = JSON.stringify(filesystem);
      const wrapper =
        wrappers.get(key) ??
        withBlanks(await SandboxManager.wrapWithSandbox('eval "$SLIPWAY_SCRIPT"', undefined, { filesystem }), blank);
      wrappers.set(key, wrapper);
      return `export SLIPWAY_SCRIPT=${quote([`unset SLIPWAY_SCRIPT\n${whole}`])}\n${wrapper}`;
    },
    close: () => SandboxManager.reset(),
  };
}
