import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BadInput } from "../../domain/errors.ts";
import { takeLock } from "../../journal/lock.ts";

/** Waits until no other live process holds this folder, and answers with the way to release it. */
export async function holdFolder(folder: string): Promise<() => void> {
  for (let tries = 0; tries < 1500; tries++) {
    try {
      mkdirSync(folder, { recursive: true });
      const lock = takeLock(folder, 0);
      if (lock) return lock.release;
    } catch (error) {
      // Its last holder has just removed it.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
    await sleep(20);
  }
  throw new BadInput(`Another slipway process holds ${folder}. Try again when it has finished.`);
}
