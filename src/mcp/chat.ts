import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, relative } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { BadInput } from "../domain/errors.ts";
import { paragraphs, some } from "../domain/wording.ts";
import { Runs } from "../journal/runs.ts";
import type { RunState } from "../journal/state.ts";
import { surroundingsOf } from "../workspace/git/checkout.ts";
import { type Location, locate, originOf } from "../workspace/location.ts";
import type { User } from "./user.ts";

const NAME_IT = "Give `folder`, the absolute path of the project.";

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** A root that is no folder on this machine, such as one on another host, is left out. */
function folderAt(uri: string): string[] {
  try {
    return [fileURLToPath(uri)].filter(isFolder);
  } catch {
    return [];
  }
}

/** The checkout that a folder is in, or that it is a workspace of. */
async function checkoutOf(folder: string): Promise<string | undefined> {
  const location = await locate(folder);
  return location && (originOf(location) ?? location.root);
}

/** The folder that a call means: the one that it names, else the client's root, else where the server was started. */
export async function projectOf(folder: string | undefined, roots: () => Promise<string[]>): Promise<string> {
  if (folder !== undefined) {
    if (!isAbsolute(folder) || !isFolder(folder)) throw new BadInput(`There is no folder "${folder}". ${NAME_IT}`);
    return (await checkoutOf(folder)) ?? folder;
  }
  const open = (await roots()).flatMap(folderAt);
  const repositories = [...new Set(await Promise.all(open.map(checkoutOf)))].filter((root) => root !== undefined);
  const choices = repositories.length ? repositories : open;
  if (choices.length > 1) throw new BadInput(`Several folders are open: ${some(choices)}. ${NAME_IT}`);
  if (choices[0]) return choices[0];
  // Some hosts start servers in the home folder, which may be a repository of dotfiles.
  const here = await checkoutOf(process.cwd());
  if (here && relative(here, homedir())) return here;
  throw new BadInput(`The server was started in ${process.cwd()}, which is not a project. ${NAME_IT}`);
}

/** One tool call's view of a project and of the person in the chat. Runs are changed only through the CLI. */
export class Chat {
  readonly root: string;
  readonly user: User;
  /** Aborted if the client gives up on the call. */
  readonly signal: AbortSignal;
  readonly #main: string;

  constructor(main: string, root: string, user: User, signal: AbortSignal) {
    this.#main = main;
    this.root = root;
    this.user = user;
    this.signal = signal;
  }

  async #location(): Promise<Location> {
    const location = await locate(this.root);
    if (!location) throw new BadInput(`${this.root} is not in a git repository. ${NAME_IT}`);
    return location;
  }

  async runs(): Promise<Runs> {
    return new Runs((await this.#location()).store);
  }

  /** For text from a run's commits, which unlike its journal were never redacted. */
  async redact(run: string, text: string): Promise<string> {
    // It brings all the gates with it, which would slow the server's start.
    const { repositoryOf } = await import("../lifecycle/own.ts");
    const repository = await repositoryOf(await this.#location(), await this.find(run, "read"));
    return (await surroundingsOf(repository)).secrets.redact(text);
  }

  async find(id: string | undefined, purpose: Parameters<Runs["find"]>[1]): Promise<RunState> {
    return (await this.runs()).find(id, purpose);
  }

  /** The command has a process group of its own, so that closing the chat never cuts an `accept` short. */
  async #command(args: readonly string[], input = ""): Promise<{ out: string; warnings: string }> {
    const child = spawn(process.execPath, [this.#main, ...args], { cwd: this.root, detached: true });
    child.stdin.on("error", () => {}).end(input);
    const [out, said] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    if (!out) throw new BadInput(said.trim() || "The command was ended before it answered.");
    return { out: out.trimEnd(), warnings: said.trim() };
  }

  /** What a command prints at a terminal. */
  async text(args: readonly string[]): Promise<string> {
    const { out, warnings } = await this.#command(args);
    return paragraphs(warnings, out);
  }

  async json<T>(args: readonly string[], input?: string): Promise<T & { warnings: string }> {
    const { out, warnings } = await this.#command(["--json", ...args], input);
    const reply = JSON.parse(out);
    if (reply.error) throw new BadInput(reply.error);
    return { ...reply, warnings };
  }
}

/** An option with its value in one word, so that no value is ever read as another option. */
export const option = (name: string, value: string | number | undefined): string[] =>
  value === undefined ? [] : [`--${name}=${value}`];
