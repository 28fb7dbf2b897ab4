import { spawn } from "node:child_process";
import { openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Halt } from "../domain/errors.ts";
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

/** Resumes a run in a process of its own, and returns once that owns it or has finished. */
export async function startOwner(location: Location, id: string): Promise<void> {
  const runs = new Runs(location.store);
  const log = openSync(join(runs.folder(id), "owner.log"), "a");
  const child = spawn(process.execPath, [MAIN, "resume", id], {
    cwd: location.root,
    detached: true,
    stdio: ["ignore", log, log],
  });
  while (
    child.exitCode === null &&
    child.signalCode === null &&
    !(liveOwner(runs.folder(id)) && runs.read(id).status === "running")
  )
    await sleep(20);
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
