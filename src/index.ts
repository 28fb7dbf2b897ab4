import { fork } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { z } from "zod";
import { deferred } from "./domain/deferred.ts";
import { BadInput } from "./domain/errors.ts";
import type { Entry } from "./domain/event.ts";
import type { planSchema } from "./domain/plan.ts";
import { type RunState, refOf } from "./journal/state.ts";
import type { Reply, Request } from "./lifecycle/forked.ts";
import type { Flags } from "./lifecycle/settings.ts";

export type { Entry, RunState };
export { BadInput };

/** A plan as its author writes it. */
export type Plan = z.input<typeof planSchema>;

/** The flags of `slipway run`. Nobody is there to approve, so `--yes` always holds. */
export interface RunOptions extends Omit<Flags, "yes"> {
  /** A folder of the repository. By default the current one. */
  cwd?: string;
  /** The words that the plan answers. Hidden tests are written from them. */
  request?: string;
  /** Interrupts the run, with its work saved. */
  signal?: AbortSignal;
}

/** A run's last state, and the git ref of its latest tree. */
export type Result = RunState & { ref: string };

/** A run under way. Each loop over it gets every entry of its journal, from the first. */
export interface Run extends AsyncIterable<Entry> {
  /** Resolves however the run ends. Rejects if it could not start, or its process died. */
  result: Promise<Result>;
}

/**
 * Builds and proves a plan, given as an object or as a file's path from `cwd`. The run gets a process of its own,
 * since the sandbox takes over a process's working directory and signals, and can serve only one run.
 */
export function runPlan(plan: Plan | string, { signal, cwd = ".", ...flags }: RunOptions = {}): Run {
  signal?.throwIfAborted();
  const request: Request = { ...flags, plan, cwd: resolve(cwd) };
  const child = fork(fileURLToPath(new URL("lifecycle/forked.js", import.meta.url)), {
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    // Ctrl-C is the caller's to answer.
    detached: true,
  });
  const result = deferred<Result>();
  const entries: Entry[] = [];
  let more = deferred<boolean>();
  let last: Reply | undefined;
  let crash = "";

  // A message to a process that has gone is lost, and `close` says why it went.
  const send = (message: Request | "stop"): boolean => child.send(message, () => {});
  const stop = (): boolean => send("stop");
  child.stderr?.on("data", (chunk) => (crash += chunk));
  child.on("error", result.reject);
  child.on("message", (reply: Reply) => {
    last = reply;
    if (!("entry" in reply)) return;
    entries.push(reply.entry);
    more.resolve(true);
    more = deferred();
  });
  child.on("close", (exit, killer) => {
    signal?.removeEventListener("abort", stop);
    if (last && "state" in last) result.resolve({ ...last.state, ref: refOf(last.state.run) });
    else if (last && "error" in last) result.reject(new (last.badInput ? BadInput : Error)(last.error));
    else result.reject(new Error(`The run's process ended (${killer ?? `exit ${exit}`}). ${crash}`.trim()));
    more.resolve(false);
  });
  try {
    send(request);
  } catch (error) {
    child.kill();
    throw error;
  }
  signal?.addEventListener("abort", stop);

  return {
    result: result.promise,
    async *[Symbol.asyncIterator]() {
      for (let i = 0; i < entries.length || (await more.promise); i++) yield entries[i] as Entry;
      await result.promise;
    },
  };
}
