import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Halt } from "../domain/errors.ts";
import { readEntries } from "../journal/journal.ts";
import { liveOwner } from "../journal/lock.ts";
import { send } from "../journal/mailbox.ts";
import { Runs } from "../journal/runs.ts";
import type { Location } from "../workspace/location.ts";

export const MAIN = fileURLToPath(new URL("main.js", import.meta.url));

/** Aborted by Ctrl-C, after which work is saved. A second Ctrl-C leaves at once, and the next owner saves it. */
export function interruption(): AbortController {
  const stop = new AbortController();
  let interrupted = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (interrupted) process.exit(130);
      interrupted = true;
      stop.abort(new Halt("interrupted", "It was interrupted."));
    });
  }
  return stop;
}

/** Resumes a run in a process of its own, and returns once that has set it running or has ended. */
export async function startOwner(location: Location, id: string): Promise<void> {
  const folder = new Runs(location.store).folder(id);
  const { end } = readEntries(folder);
  const log = openSync(join(folder, "owner.log"), "a");
  const child = spawn(process.execPath, [MAIN, "resume", id], {
    cwd: location.root,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  // A new run reads as running from its first line, so only a later entry shows that the process has taken it.
  const hasBegun = (): boolean => readEntries(folder, end).entries.some(({ type }) => type === "status");
  while (child.exitCode === null && child.signalCode === null && !hasBegun()) await sleep(20);
  child.unref();
}

/** Interrupts the run's owner, if it has one, and waits until it has saved its work. */
export async function stopOwner(location: Location, id: string): Promise<void> {
  const folder = new Runs(location.store).folder(id);
  for (let owner = liveOwner(folder); owner; owner = liveOwner(folder)) {
    await send(owner, "stop");
    await sleep(50);
  }
}
