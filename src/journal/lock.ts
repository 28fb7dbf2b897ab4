import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { linkSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The process that owns a run, and how to send it a message. */
export interface Owner {
  pid: number;
  /** Tells the owner from a later process with the same pid. */
  startedAt?: string;
  port: number;
  token: string;
}

function startTime(pid: number): string | undefined {
  try {
    if (process.platform !== "linux")
      return execFileSync("ps", ["-o", "lstart=", "-p", `${pid}`], { encoding: "utf8" });
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

const lockFile = (folder: string, turn: number): string => join(folder, `owner.${turn}`);

function latest(folder: string): { turn: number; owner?: Owner } {
  const turn = Math.max(0, ...readdirSync(folder).map((name) => Number(/^owner\.(\d+)$/.exec(name)?.[1] ?? 0)));
  const text = turn && readFileSync(lockFile(folder, turn), "utf8");
  const owner: Owner | undefined = text ? JSON.parse(text) : undefined;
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
  const release = (): void => {
    writeFileSync(draft, "");
    renameSync(draft, lockFile(folder, turn + 1));
  };
  return { token, release };
}
