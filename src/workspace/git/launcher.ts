import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import PQueue from "p-queue";

export interface Output {
  status: number;
  stdout: Buffer;
  stderr: string;
}

const literal = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Collects a stream up to the end mark, and the three digits of exit status after it. */
function upTo(stream: Readable, mark: Buffer): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let tail: Buffer = Buffer.alloc(0);
    const closed = (): void => reject(new Error("A program that slipway started was killed."));
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      tail = Buffer.concat([tail, chunk]).subarray(-mark.length - 3);
      if (!tail.subarray(0, -3).equals(mark)) return;
      stream.off("data", take).off("close", closed);
      resolve(Buffer.concat(chunks));
    };
    stream.on("data", take).on("close", closed);
  });
}

/**
 * Starts short programs from small shells that stay open. A task takes dozens of git commands, and Node starts each by
 * copying its whole process while everything else waits, which costs more than the command does.
 */
export class Launcher {
  readonly #env: NodeJS.ProcessEnv;
  readonly #mark = Buffer.from(randomUUID());
  readonly #idle = new Set<ChildProcessWithoutNullStreams>();
  readonly #queue = new PQueue({ concurrency: 24 });

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  #shell(): ChildProcessWithoutNullStreams {
    const [used] = this.#idle;
    if (used && this.#idle.delete(used)) return used;
    // In a session of its own, a program isn't ended half-way by Ctrl-C, a closed terminal or the end of slipway.
    const shell = spawn("/bin/sh", { cwd: "/", env: this.#env, detached: true });
    shell.stdin.on("error", () => {});
    shell.on("exit", () => this.#idle.delete(shell)).unref();
    return shell;
  }

  run(argv: readonly string[], cwd: string, env: Record<string, string>, input = ""): Promise<Output> {
    return this.#queue.add(() => this.#run(argv, cwd, env, input));
  }

  async #run(argv: readonly string[], cwd: string, env: Record<string, string>, input: string): Promise<Output> {
    const shell = this.#shell();
    const streams = [shell.stdout, shell.stderr] as Socket[];
    const variables = Object.entries(env).map(([name, value]) => `${name}=${literal(value)}`);
    const feed = input
      ? `printf %b ${literal(input.replaceAll("\\", "\\\\").replaceAll("\0", "\\0000"))} |`
      : "</dev/null";
    const ending = `printf '${this.#mark}%03d' $status`;
    for (const stream of streams) stream.ref();
    shell.stdin.write(
      `{ cd ${literal(cwd)} && ${feed} ${variables.join(" ")} ${argv.map(literal).join(" ")}; status=$?; cd /; ${ending}; ${ending} >&2; }\n`,
    );
    const [out, err] = (await Promise.all(streams.map((stream) => upTo(stream, this.#mark)))) as [Buffer, Buffer];
    for (const stream of streams) stream.unref();
    this.#idle.add(shell);
    const end = -this.#mark.length - 3;
    return { status: Number(out.subarray(-3)), stdout: out.subarray(0, end), stderr: err.subarray(0, end).toString() };
  }
}
