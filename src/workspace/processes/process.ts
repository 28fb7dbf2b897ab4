import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { LARGEST } from "../../domain/limits.ts";
import { end, endMarked, marked } from "./marks.ts";

const { O_APPEND, O_CREAT, O_RDWR, O_TRUNC } = constants;

const TICK_MS = 200;
const SHORT_MS = 3000;
const PROBE_SECONDS = 60;

export interface Launch {
  script: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The name of a variable that this command's processes, and no others, carry. */
  mark: string;
  /** A file to read as standard input. */
  input?: string;
  /** A file for standard output and error. A pipe would stay open as long as any daemon that inherited it. */
  output: string;
  timeout: number;
  signal: AbortSignal;
  /** Asked at each tick, with the seconds so far: true ends the command. */
  isDone?: (seconds: number) => boolean;
  /** Called once if output, CPU time and children all stay flat between two probes. */
  onIdle?: (seconds: number) => void;
}

export interface Exit {
  exit: number;
  output: string;
  seconds: number;
  /** Why slipway ended the command, if it did. */
  cut?: "timeout" | "output" | "done";
}

/** Runs a shell script to its end. Whatever it started is gone when this returns. */
export async function runProcess(launch: Launch): Promise<Exit> {
  launch.signal.throwIfAborted();
  const started = performance.now();
  const output = openSync(launch.output, O_RDWR | O_CREAT | O_TRUNC | O_APPEND);
  const input = launch.input ? openSync(launch.input, "r") : "ignore";
  const env = { ...launch.env, [launch.mark]: "1" };
  const child = spawn("bash", ["--norc", "-c", launch.script], {
    cwd: launch.cwd,
    env,
    stdio: [input, output, output],
    detached: true,
  });
  const stop = (): void => {
    endMarked(launch.mark, performance.now() - started < SHORT_MS ? child.pid : undefined);
    if (child.pid) end(-child.pid);
  };

  // Time is counted in ticks, so that hours in which the machine slept count as one tick.
  let ticks = 0;
  let cut: Exit["cut"];
  let activity: string | undefined;
  let { onIdle } = launch;
  const probeTicks = Math.ceil((Math.min(PROBE_SECONDS, launch.timeout / 3) * 1000) / TICK_MS);
  const watch = setInterval(() => {
    const seconds = (++ticks * TICK_MS) / 1000;
    const { size } = fstatSync(output);
    if (launch.isDone?.(seconds)) cut = "done";
    else if (size > LARGEST.log) cut = "output";
    else if (seconds >= launch.timeout) cut = "timeout";
    if (cut) return stop();
    if (!onIdle || ticks % probeTicks) return;
    const now = `${size} ${marked(launch.mark).map(({ pid, cpu }) => `${pid}:${cpu}`)}`;
    if (now === activity) {
      onIdle((probeTicks * TICK_MS) / 1000);
      onIdle = undefined;
    }
    activity = now;
  }, TICK_MS);
  launch.signal.addEventListener("abort", stop);

  try {
    const [code] = await once(child, "exit");
    stop();
    launch.signal.throwIfAborted();
    const { size } = fstatSync(output);
    const bytes = Buffer.alloc(Math.min(size, LARGEST.log));
    readSync(output, bytes, 0, bytes.length, 0);
    if (size > LARGEST.log) cut ??= "output";
    return { exit: code ?? 137, output: bytes.toString(), seconds: (performance.now() - started) / 1000, cut };
  } finally {
    clearInterval(watch);
    launch.signal.removeEventListener("abort", stop);
    closeSync(output);
    if (input !== "ignore") closeSync(input);
  }
}
