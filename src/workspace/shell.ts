import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quote } from "shell-quote";
import type { Settings } from "../domain/settings.ts";
import { type Access, accessFor, type Party, sharedCache } from "./access.ts";
import { inherited } from "./git.ts";
import { digest, type Location } from "./location.ts";
import { type Exit, type Launch, runProcess } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";
import { isProviderKey, isSecretName, type Secrets } from "./secrets.ts";
import type { Workspace } from "./workspace.ts";

/** Set by whatever started slipway (an agent, a test runner, an npm script), and wrong for what slipway starts. */
const CALLER =
  /^(CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID)|NODE_TEST_CONTEXT|VITEST.*|JEST_WORKER_ID|PYTEST_CURRENT_TEST|npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD|FORCE_COLOR|BASH_ENV|SLIPWAY_(ROLE|TASK|RESULT|REPORTS))$/;
const REGISTRY_LOGIN = /^(NPM_|NODE_AUTH_|YARN_|PNPM_|PIP_|UV_|CARGO_|GITHUB_TOKEN$|CODEARTIFACT_)/i;

/** The user's variables, less those of whatever started slipway. */
export const userEnvironment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(inherited).filter(([name]) => !CALLER.test(name)));

/** The start of every mark in a run, the same for each of its owners. */
export const runMark = (folder: string): string => `SLIPWAY_MARK_${digest(folder)}_`;

export interface Command extends Pick<Launch, "input" | "isDone" | "onIdle" | "signal"> {
  script: string;
  workspace: Workspace;
  party: Party;
  env?: Record<string, string>;
  timeout?: number;
}

interface ShellParts {
  location: Location;
  settings: () => Settings;
  secrets: Secrets;
  mark: string;
  sandbox: () => Promise<Sandbox | undefined>;
}

/** Runs commands in workspaces, with the right variables and, unless it is off, in the sandbox. */
export class Shell {
  readonly #parts: ShellParts;

  constructor(parts: ShellParts) {
    this.#parts = parts;
    for (const kind of ["build", "packages"] as const)
      mkdirSync(sharedCache(parts.location, kind), { recursive: true });
  }

  newMark(): string {
    return this.#parts.mark + randomBytes(6).toString("hex");
  }

  access(party: Party, workspace: Workspace): Access {
    return accessFor(party, workspace, this.#parts.location, this.#parts.settings());
  }

  #isHidden(name: string, party: Party): boolean {
    const { sandbox, grants } = this.#parts.settings();
    if (isProviderKey(name)) return party !== "agent";
    if (!sandbox || grants.allow.env.includes(name) || (party === "install" && REGISTRY_LOGIN.test(name))) return false;
    return isSecretName(name);
  }

  /** Variables that point tools at the workspace, where the user's point at their checkout or their caches. */
  #aimed({ dir, tmp }: Workspace, party: Party): Record<string, string> {
    const { location } = this.#parts;
    const moved = (name: string, ...first: string[]): string => {
      const entries = (inherited[name] ?? "").split(delimiter).filter(Boolean);
      const inside = (entry: string): boolean => `${entry}/`.startsWith(`${location.root}/`);
      // Programs that only the checkout has must still be found; its modules must not be.
      const kept = name === "PATH" ? entries : entries.filter((entry) => !inside(entry));
      return [
        ...first,
        ...entries.filter(inside).map((entry) => dir + entry.slice(location.root.length)),
        ...kept,
      ].join(delimiter);
    };
    const downloads = party === "install" ? sharedCache(location, "packages") : join(tmp, "cache");
    return {
      PATH: moved("PATH", join(dir, "node_modules", ".bin"), join(dir, ".venv", "bin")),
      PYTHONPATH: [moved("PYTHONPATH"), dir, join(dir, "src")].filter(Boolean).join(delimiter),
      NODE_PATH: moved("NODE_PATH"),
      PYTHONDONTWRITEBYTECODE: "1",
      TMPDIR: tmp,
      // With the workspace's own .git deleted, git would otherwise find a repository above it, such as a home's.
      GIT_CEILING_DIRECTORIES: join(dir, ".."),
      GOCACHE: join(sharedCache(location, "build"), "go"),
      CARGO_TARGET_DIR: join(tmp, "target"),
      XDG_CACHE_HOME: downloads,
      COREPACK_HOME:
        inherited.COREPACK_HOME ??
        join(inherited.XDG_CACHE_HOME || join(inherited.HOME ?? "", ".cache"), "node", "corepack"),
      npm_config_cache: join(downloads, "npm"),
      npm_config_update_notifier: "false",
      ...(party === "install" && {
        XDG_DATA_HOME: downloads,
        YARN_GLOBAL_FOLDER: join(downloads, "yarn"),
        UV_LINK_MODE: "copy",
      }),
    };
  }

  /** One shell command that runs `script` as `party` would, for a process with the user's variables and `others`. */
  async wrap(
    { script, workspace, party, env }: Omit<Command, "signal">,
    others: readonly string[] = [],
  ): Promise<string> {
    const variables = Object.entries({ ...this.#aimed(workspace, party), ...env }).map(
      ([name, value]) => `${name}=${quote([value])}`,
    );
    const inner = `export ${variables.join(" ")}\ncd ${quote([workspace.dir])} || exit\n${script}`;
    const hidden = [...Object.keys(inherited), ...others].filter(
      (name) => /^\w+$/.test(name) && this.#isHidden(name, party),
    );
    const sandbox = await this.#parts.sandbox();
    return `unset VIRTUAL_ENV ${hidden.join(" ")}\n${sandbox ? await sandbox.wrap(inner, this.access(party, workspace), party === "agent") : inner}`;
  }

  /** `output` has its secrets hidden; `raw` is for reading values from, never for showing. */
  async run(command: Command): Promise<Exit & { raw: string }> {
    const { workspace, party } = command;
    const mark = this.newMark();
    const output = join(workspace.home, `${mark}.out`);
    try {
      const exit = await runProcess({
        ...command,
        script: await this.wrap(command),
        cwd: workspace.dir,
        env: Object.fromEntries(Object.entries(userEnvironment()).filter(([name]) => !this.#isHidden(name, party))),
        mark,
        output,
        timeout: command.timeout ?? this.#parts.settings().timeout,
      });
      return { ...exit, raw: exit.output, output: this.#parts.secrets.redact(exit.output) };
    } finally {
      rmSync(output, { force: true });
    }
  }
}
