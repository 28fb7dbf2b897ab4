import { spawn } from "node:child_process";
import { BadInput } from "../domain/errors.ts";

export interface GitOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  /** Exit statuses besides 0 that are answers, not errors. */
  allow?: readonly number[] | "any";
  /** Keeps the terminal, for hooks and signing that may ask the user something. */
  attached?: boolean;
}

export interface GitOutput {
  status: number;
  stdout: Buffer;
  stderr: string;
}

/** Inside a git hook these would aim every git command, ours and the agents', at the caller's repository. */
const AIMING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX|\w+_PATHSPECS)$/;

export const inherited: NodeJS.ProcessEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !AIMING.test(name)),
);

export function runGit(
  args: readonly string[],
  { cwd, env, input, allow = [], attached }: GitOptions,
): Promise<GitOutput> {
  return new Promise((resolve, reject) => {
    // In a session of its own, git isn't ended half-way by Ctrl-C, a closed terminal or the end of slipway.
    const child = spawn("git", args, { cwd, env: { ...inherited, ...env }, detached: !attached });
    const [out, err]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on("data", (chunk) => out.push(chunk));
    child.stderr.on("data", (chunk) => err.push(chunk));
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (error) =>
      reject(new BadInput(`git can't be started in ${cwd} (${error.message}). Is git 2.38 or later installed?`)),
    );
    // A hook may leave a process in the background, which would hold the pipes open.
    if (attached)
      child.on("exit", () => setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], 1000).unref());
    child.on("close", (code, signal) => {
      const output = { status: code ?? -1, stdout: Buffer.concat(out), stderr: Buffer.concat(err).toString() };
      if (code === 0 || allow === "any" || allow.includes(output.status)) resolve(output);
      else reject(new Error(`git failed: ${output.stderr.trim() || (signal ?? `exit ${code}`)}`));
    });
  });
}

export const git = async (args: readonly string[], options: GitOptions): Promise<string> =>
  (await runGit(args, options)).stdout.toString().replace(/\n$/, "");

/** The fields of git's `-z` output. */
export const fields = (output: string): string[] => output.split("\0").filter(Boolean);
