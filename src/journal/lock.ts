import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The process that owns a run, and how to send it a message. */
export interface Owner {
  pid: number;
  /** Tells the owner from a later process with the same pid. */
  startedAt?: string;
  port: number;
  token: string;
}

/** When a live process began. */
export function startTime(pid: number): string | undefined {
  try {
    if (process.platform !== "linux")
      return execFileSync("ps", ["-o", "lstart=", "-p", `${pid}`], {
        encoding: "utf8",
        env: { ...process.env, TZ: "UTC", LC_ALL: "C" },
      });
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // Linux counts from the boot, so after another one the same count can come again.
    return fields[0] === "Z"
      ? undefined
      : `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${fields[19]}`;
  } catch {
    return undefined;
  }
}

const lockFile = (folder: string, turn: number): string => join(folder, `owner.${turn}`);

/** A lock that was given up is empty, and one that a crash cut short is as good. */
function readOwner(file: string): Owner | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

function latest(folder: string): { turn: number; owner?: Owner } {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const turn = Math.max(0, ...names.map((name) => Number(/^owner\.(\d+)$/.exec(name)?.[1] ?? 0)));
  const owner = readOwner(lockFile(folder, turn));
  return { turn, owner: owner?.startedAt && startTime(owner.pid) === owner.startedAt ? owner : undefined };
}

export const liveOwner = (folder: string): Owner | undefined => latest(folder).owner;

/**
 * Takes the run, unless a live process has it. Each owner links the next numbered file, which only one can do, so two
 * processes that both find a dead owner can't both take over.
 */
export function takeLock(folder: string, port: number): { token: string; release: () => void } | undefined {
  const { turn, owner } = latest(folder);
  if (owner) return undefined;
  const token = randomBytes(16).toString("hex");
  const draft = join(folder, `draft.${process.pid}`);
  const mine: Owner = { pid: process.pid, startedAt: startTime(process.pid), port, token };
  writeFileSync(draft, JSON.stringify(mine), { mode: 0o600 });
  try {
    linkSync(draft, lockFile(folder, turn + 1));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return undefined;
    throw error;
  } finally {
    rmSync(draft);
  }
  return { token, release: () => truncateSync(lockFile(folder, turn + 1)) };
}
