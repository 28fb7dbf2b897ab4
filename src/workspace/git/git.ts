import { spawn } from "node:child_process";
import { BadInput } from "../../domain/errors.ts";
import { Launcher, type Output } from "./launcher.ts";

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  /** Exit statuses besides 0 that are answers, not errors. */
  allow?: readonly number[] | "any";
  /** Keeps the terminal, for hooks and signing that may ask the user something. */
  attached?: boolean;
}

export type GitOutput = Output;

/** Inside a git hook these would aim every git command, ours and the agents', at the caller's repository. */
const AIMING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX|\w+_PATHSPECS)$/;

export const inherited: NodeJS.ProcessEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !AIMING.test(name)),
);

export const launcher = new Launcher(inherited);

function runAttached(args: readonly string[], { cwd, env, input }: GitOptions): Promise<GitOutput> {
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, { cwd, env: { ...inherited, ...env } });
    const [out, err]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on("data", (chunk) => out.push(chunk));
    child.stderr.on("data", (chunk) => err.push(chunk));
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject);
    // A hook may leave a process in the background, which would hold the pipes open.
    child.on("exit", () => setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], 1000).unref());
    child.on("close", (code) =>
      resolve({ status: code ?? -1, stdout: Buffer.concat(out), stderr: Buffer.concat(err).toString() }),
    );
  });
}

export async function runGit(args: readonly string[], options: GitOptions): Promise<GitOutput> {
  const { cwd, env = {}, input, allow = [], attached } = options;
  const output = await (attached ? runAttached(args, options) : launcher.run(["git", ...args], cwd, env, input));
  if (output.status === 127 && !attached) throw new BadInput("git can't be started. Install git 2.38 or later.");
  if (output.status === 0 || allow === "any" || allow.includes(output.status)) return output;
  throw new Error(`git failed: ${output.stderr.trim() || `exit ${output.status}`}`);
}

export const git = async (args: readonly string[], options: GitOptions): Promise<string> =>
  (await runGit(args, options)).stdout.toString().replace(/\n$/, "");

/** The fields of git's `-z` output. */
export const fields = (output: string): string[] => output.split("\0").filter(Boolean);
