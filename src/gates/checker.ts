import { existsSync, mkdirSync, statfsSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import PQueue from "p-queue";
import { Halt } from "../domain/errors.ts";
import type { Commit } from "../domain/job.ts";
import { tooLarge } from "../domain/limits.ts";
import type { Settings } from "../domain/settings.ts";
import type { TestResult } from "../domain/tests.ts";
import type { Evidence } from "../domain/verdict.ts";
import { clip, duration } from "../domain/wording.ts";
import { openDatabase } from "../workspace/database.ts";
import { digest } from "../workspace/location.ts";
import { SetupError } from "../workspace/packages/installs.ts";
import type { Commands } from "../workspace/packages/toolchains.ts";
import type { Site } from "../workspace/site.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { instrument, narrow, readResults } from "./runners/index.ts";

/** What came of running one command on one tree. */
export interface Execution {
  evidence: Evidence;
  /** The two ends of the output; the log has all of it. */
  output: string;
  /** Absent where the command made no report. */
  tests?: TestResult[];
  /** Why the command did not run to its own end. */
  broken?: string;
  /** The build that ran first, if one was asked for. */
  built?: Execution;
}

export interface Conditions {
  /** A command to run first, in the same workspace. */
  build?: string;
  /** Files to write over the tree that must stay out of git. */
  lay?: Record<string, string>;
  /** Distinguishes a deliberate repeat from a result that can be remembered. */
  repeat?: number;
  timeout?: number;
  /** Starts only when no check is waiting, and ends at this signal. */
  spare?: AbortSignal;
  /** Keeps it from the user's own services. */
  sealed?: boolean;
  /** Takes files from the workspace once the command has ended. */
  after?(workspace: Workspace): void;
}

interface CheckerParts {
  site: Site;
  /** The commit whose commands and test results everything is compared with. */
  base: Commit;
  settings: () => Settings;
  /** The test command that the plan gives. */
  planned: () => string | undefined;
  logs: string;
  note: (text: string) => void;
  signal: AbortSignal;
}

const PORT_TAKEN = /EADDRINUSE|address already in use/i;
const PORT_ROUNDS = 4;

const lostPort = ({ evidence, output, tests = [] }: Execution): boolean =>
  evidence.exit !== 0 && [output, ...tests.map(({ message }) => message ?? "")].some((text) => PORT_TAKEN.test(text));

/** Runs commands on clean checkouts, a few at a time, and remembers each result by tree and command. */
export class Checker {
  readonly site: Site;
  readonly base: Commit;
  readonly parts: CheckerParts;
  readonly #results = new Map<string, Promise<Execution>>();
  readonly #slots = new PQueue({ concurrency: Math.max(3, Math.floor(availableParallelism() / 2)) });
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #running = new Set<Promise<unknown>>();

  constructor(parts: CheckerParts) {
    this.parts = parts;
    this.site = parts.site;
    this.base = parts.base;
    mkdirSync(parts.logs, { recursive: true });
  }

  /** The project's commands. The base's come before a later tree's, so a change can't choose how it is judged. */
  async commands(commit: Commit): Promise<Commands> {
    const settings = this.parts.settings();
    const [{ toolchain: before }, { toolchain: after }] = await Promise.all([
      this.site.projects.of(this.base),
      this.site.projects.of(commit),
    ]);
    const pick = (purpose: keyof Commands, planned?: string): string | undefined =>
      settings[purpose] ?? before[purpose] ?? planned ?? after[purpose];
    return {
      test: pick("test", this.parts.planned()),
      build: pick("build"),
      lint: pick("lint"),
      typecheck: pick("typecheck"),
    };
  }

  /** A command that runs only these test files, if its runner allows that. */
  async narrow(commit: Commit, command: string, files: string[]): Promise<string | undefined> {
    return files.length && !files.includes("")
      ? narrow(command, files, (await this.site.projects.of(commit)).scripts)
      : undefined;
  }

  /** Runs just these test files if the runner allows that, and else the whole command. */
  async runFiles(commit: Commit, command: string, files: string[], conditions?: Conditions): Promise<Execution> {
    return this.run(commit, (await this.narrow(commit, command, files)) ?? command, conditions);
  }

  async run(commit: Commit, command: string, conditions: Conditions = {}): Promise<Execution> {
    const tree = await this.site.repository.treeOf(commit);
    const key = digest(tree, command, conditions.build, conditions.lay, conditions.repeat);
    return this.#results.getOrInsertComputed(key, () =>
      this.#schedule(() => this.#execute(commit, tree, command, conditions, key), conditions),
    );
  }

  /** Resolves when no command is running, for a clean end after the signal. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#running);
  }

  async #schedule(execute: () => Promise<Execution>, { spare }: Conditions): Promise<Execution> {
    const tracked = async (): Promise<Execution> => {
      const running = execute();
      this.#running.add(running);
      return running.finally(() => this.#running.delete(running));
    };
    const { grants, database, sandbox } = this.parts.settings();
    if (grants.allow.ports.length && !database) return this.#turns.add(tracked);
    let result = await (spare ? this.#slots.onEmpty().then(tracked) : this.#slots.add(tracked));
    // Outside the sandbox all checks share one loopback. One that lost a port tries again when the others are done.
    for (let round = 0; !sandbox && !spare && lostPort(result) && round < PORT_ROUNDS; round++) {
      result = await this.#alone(async () => {
        await sleep(round * 1000, undefined, { signal: this.parts.signal });
        return tracked();
      });
    }
    return result;
  }

  /** Runs when no other check is running, and holds back those that have yet to start. */
  #alone(execute: () => Promise<Execution>): Promise<Execution> {
    return this.#turns.add(async () => {
      this.#slots.pause();
      try {
        await this.idle();
        return await execute();
      } finally {
        this.#slots.start();
      }
    });
  }

  async #execute(
    commit: Commit,
    tree: string,
    command: string,
    conditions: Conditions,
    key: string,
  ): Promise<Execution> {
    const { pool, shell } = this.site;
    (conditions.spare ?? this.parts.signal).throwIfAborted();
    return pool.with(commit, async (workspace) => {
      try {
        await pool.install(workspace, commit);
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
        const evidence = { tree, command, exit: 1, seconds: 0, log: this.#log(key, error.message) };
        return { evidence, output: error.message, broken: "could not start, because the set-up failed" };
      }
      await workspace.lay(conditions.lay ?? {});
      const database = await openDatabase(shell, workspace, this.parts.settings().database);
      if (conditions.sealed) shell.seal(workspace);
      const launch = (script: string, name: string): Promise<Execution> =>
        this.#launch(workspace, { tree, command: script, name, env: database.env }, conditions);
      try {
        const built = conditions.build ? await launch(conditions.build, `${key}-build`) : undefined;
        const execution = await launch(command, key);
        conditions.after?.(workspace);
        return { ...execution, built };
      } finally {
        await database.drop();
      }
    });
  }

  async #launch(
    workspace: Workspace,
    what: { tree: string; command: string; name: string; env: Record<string, string> },
    conditions: Conditions,
  ): Promise<Execution> {
    const { tree, command, name } = what;
    const { shell, secrets } = this.site;
    const reports = join(workspace.tmp, `reports-${name}`);
    mkdirSync(reports, { recursive: true });
    const instrumented = instrument(command, reports, process.env);
    const { exit, output, seconds, cut } = await shell.run({
      script: instrumented.command,
      workspace,
      party: "check",
      env: { CI: "true", SLIPWAY_BASE: this.base, ...what.env, ...instrumented.env },
      timeout: Math.min(conditions.timeout ?? Infinity, this.parts.settings().timeout),
      signal: conditions.spare ?? this.parts.signal,
      onIdle: conditions.spare
        ? undefined
        : (idle) =>
            this.parts.note(
              `\`${clip(command, 200)}\` may hang: its output, CPU time and children were flat for ${duration(idle)}. The timeout will end it.`,
            ),
    });
    if (exit && existsSync(workspace.home) && statfsSync(workspace.home).bavail < 256)
      throw new Halt("interrupted", "The disk is full. Free some space, then resume.");
    const read = await readResults({ root: workspace.dir, reports, output });
    const tests = secrets.redact(read.tests);
    const log = stripVTControlCharacters(read.log);
    const counted = (status: TestResult["status"]): number =>
      tests?.filter((test) => test.status === status).length ?? 0;
    const counts = tests && { pass: counted("pass"), fail: counted("fail"), skip: counted("skip") };
    const broken = cut && (cut === "output" ? `was ended: ${tooLarge("log")}` : `timed out after ${duration(seconds)}`);
    const evidence = { tree, command, exit: exit || (broken ? 1 : 0), seconds, counts, log: this.#log(name, log) };
    return { evidence, output: clip(log.replaceAll(`${workspace.dir}/`, ""), 16_000), tests, broken };
  }

  #log(name: string, text: string): string {
    const file = join(this.parts.logs, `${name}.log`);
    writeFileSync(file, text);
    return file;
  }
}

/** "`npm test` exited 1", or how else it ended. */
export const ending = ({ evidence, broken }: Execution): string =>
  `\`${clip(evidence.command, 300)}\` ${broken ?? `exited ${evidence.exit}`}`;

/**
 * The timeout for running the same command on code that is wrong on purpose. A test that fails before it closes its
 * server never ends, and must not hold the run up for the whole of the project's timeout.
 */
export const patienceAfter = ({ evidence, built }: Execution): number =>
  10 + 5 * Math.max(evidence.seconds, built?.evidence.seconds ?? 0);

/** The program that the shell could not find, if that is why the command failed. */
export const missingProgram = ({ evidence, output }: Execution): string | undefined =>
  evidence.exit === 127 ? /([^\s:]+): (?:command )?not found/.exec(output)?.[1] : undefined;
