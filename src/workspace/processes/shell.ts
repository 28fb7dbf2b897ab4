import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quote } from "shell-quote";
import type { Settings } from "../../domain/settings.ts";
import { inherited } from "../git/git.ts";
import { digest, type Location } from "../location.ts";
import { type Access, accessFor, type Party, type Place, sharedCache } from "../sandbox/access.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { isProviderKey, isSecretName, type Secrets } from "../sandbox/secrets.ts";
import { variablesFor } from "../sandbox/variables.ts";
import type { Workspace } from "../workspace.ts";
import { newMark, takeMark } from "./marks.ts";
import { type Exit, type Launch, runProcess } from "./process.ts";

/** Set by whatever started slipway (an agent, a test runner, an npm script), and wrong for what slipway starts. */
const CALLER =
  /^(CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID)|NODE_TEST_CONTEXT|VITEST.*|JEST_WORKER_ID|PYTEST_CURRENT_TEST|npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD|FORCE_COLOR|BASH_ENV|SLIPWAY_(ROLE|TASK|RESULT|REPORTS))$/;
const REGISTRY_LOGIN = /^(NPM_|NODE_AUTH_|YARN_|PNPM_|PIP_|UV_|CARGO_|GITHUB_TOKEN$|CODEARTIFACT_)/i;

/** The user's variables, less those of whatever started slipway. */
export const userEnvironment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(inherited).filter(([name]) => !CALLER.test(name)));

/** All that is printed when bubblewrap can't set the sandbox up, so that the command never started. */
const SANDBOX_FAILED = /^bwrap: .*\n$/;
const MOST_STARTS = 3;

/** A test may leave a folder that can't be emptied; that is no reason to stop. */
const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true }).catch(() => {});

export interface Command extends Pick<Launch, "input" | "isDone" | "onIdle" | "signal"> {
  script: string;
  workspace: Workspace;
  party: Party;
  /** For an agent: its program, which may read its own login. */
  program?: string;
  env?: Record<string, string>;
  timeout?: number;
}

interface ShellParts {
  location: Location;
  settings: () => Settings;
  secrets: Secrets;
  markPrefix: string;
  sandbox: () => Promise<Sandbox | undefined>;
}

/** Runs commands in workspaces, with the right variables and, unless it is off, in the sandbox. */
export class Shell {
  readonly #parts: ShellParts;
  readonly #pythonPaths = new WeakMap<Workspace, readonly string[]>();
  readonly #sealed = new WeakSet<Workspace>();
  #temporaries: string | undefined;

  constructor(parts: ShellParts) {
    this.#parts = parts;
    for (const kind of ["build", "packages"] as const)
      mkdirSync(sharedCache(parts.location, kind), { recursive: true });
  }

  newMark(): string {
    return newMark(this.#parts.markPrefix);
  }

  /** `TMPDIR` is not in the workspace, whose path is so long that no Unix socket's address would fit under it. */
  #place(workspace: Workspace): Place {
    this.#temporaries ??= realpathSync(mkdtempSync(join(tmpdir(), "slipway-")));
    const temporary = join(this.#temporaries, digest(workspace.home).slice(0, 8));
    mkdirSync(temporary, { recursive: true, mode: 0o700 });
    return { workspace, temporary, location: this.#parts.location };
  }

  /** Readies a workspace for its next user. */
  async renew(workspace: Workspace, pythonPath: readonly string[]): Promise<void> {
    this.#pythonPaths.set(workspace, pythonPath);
    this.#sealed.delete(workspace);
    await remove(this.#place(workspace).temporary);
  }

  /** Until it is renewed, the allowed ports stay closed to this workspace, unless a throwaway database needs them. */
  seal(workspace: Workspace): void {
    if (!this.#parts.settings().database) this.#sealed.add(workspace);
  }

  async close(): Promise<void> {
    if (this.#temporaries) await remove(this.#temporaries);
  }

  access(party: Party, workspace: Workspace, program?: string): Access {
    return accessFor(party, this.#place(workspace), this.#parts.settings(), program);
  }

  /** The address for a socket that can be reached from this workspace, and from no other. */
  socketFor(workspace: Workspace): string {
    return join(this.#place(workspace).temporary, "tools.sock");
  }

  #isHidden(name: string, party: Party): boolean {
    const { sandbox, grants } = this.#parts.settings();
    if (isProviderKey(name)) return party !== "agent";
    if (!sandbox || grants.allow.env.includes(name) || (party === "install" && REGISTRY_LOGIN.test(name))) return false;
    return isSecretName(name);
  }

  #environment(party: Party): NodeJS.ProcessEnv {
    return Object.fromEntries(Object.entries(userEnvironment()).filter(([name]) => !this.#isHidden(name, party)));
  }

  /** One shell command that runs `script` as `party` would. */
  async #wrap({ script, workspace, party, program, env }: Command): Promise<string> {
    const place = this.#place(workspace);
    const sandbox = await this.#parts.sandbox();
    const aimed = variablesFor(party, place, this.#pythonPaths.get(workspace) ?? ["."]);
    // The sandbox hides the user's own. With none, pnpm puts its locks in /tmp, which is read-only.
    if (sandbox) aimed.XDG_RUNTIME_DIR = place.temporary;
    const variables = Object.entries({ ...aimed, ...env }).map(([name, value]) => `${name}=${quote([value])}`);
    const inner = `export ${variables.join(" ")}\ncd ${quote([workspace.dir])} || exit\n${script}`;
    return [
      takeMark(this.#parts.markPrefix),
      "unset VIRTUAL_ENV UV_PROJECT_ENVIRONMENT",
      sandbox
        ? await sandbox.wrap(inner, this.access(party, workspace, program), party, this.#sealed.has(workspace))
        : inner,
    ].join("\n");
  }

  /** `output` has its secrets hidden; `raw` is for reading values from, never for showing. */
  async run(command: Command): Promise<Exit & { raw: string }> {
    // A socket that the sandbox was to hide can go away just before it starts.
    for (let starts = 1; ; starts++) {
      const exit = await this.#start(command);
      if (!(exit.exit === 1 && this.#parts.settings().sandbox && SANDBOX_FAILED.test(exit.output)))
        return { ...exit, raw: exit.output, output: this.#parts.secrets.redact(exit.output) };
      if (starts === MOST_STARTS) throw new Error(`The sandbox could not start a command. ${exit.output.trim()}`);
    }
  }

  /** Starts a command to talk to over pipes. The caller ends it, by its mark. */
  async open(command: Command, mark: string): Promise<ChildProcessWithoutNullStreams> {
    const env = { ...this.#environment(command.party), [mark]: "1" };
    const script = await this.#wrap(command);
    command.signal.throwIfAborted();
    return spawn("bash", ["--norc", "-c", script], { cwd: command.workspace.dir, env, detached: true });
  }

  async #start(command: Command): Promise<Exit> {
    const { workspace, party } = command;
    const mark = this.newMark();
    const output = join(workspace.home, `${mark}.out`);
    try {
      return await runProcess({
        ...command,
        script: await this.#wrap(command),
        cwd: workspace.dir,
        env: this.#environment(party),
        mark,
        output,
        timeout: command.timeout ?? this.#parts.settings().timeout,
      });
    } finally {
      rmSync(output, { force: true });
    }
  }
}
