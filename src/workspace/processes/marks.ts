import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { digest } from "../location.ts";

/*
 * A mark tells a job's processes from all others. It is the name of a variable, and ends in a number. On Linux that
 * number is also set as the limit on file locks, which the kernel shows and hands down but no longer enforces. So a
 * daemon keeps its mark even if it clears its variables or writes its title over them.
 */
const MARK = "SLIPWAY_MARK_";

/** The start of all the marks that are made for this name, the same for each process that owns it. */
export const markPrefix = (name: string): string =>
  MARK + (10n ** 10n + (BigInt(`0x${digest(name)}`) % (9n * 10n ** 10n)));

let made = 0;
export const newMark = (prefix: string): string => prefix + `${++made}`.padStart(7, "0");

/** Shell that gives its own process the limit for the mark, of those with this prefix, that is in its variables. */
export const takeMark = (prefix: string): string =>
  `for _mark in "\${!${prefix}@}"; do ulimit -Sx "\${_mark#${MARK}}" 2>/dev/null; done`;

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** CPU time used so far, in any unit. */
  cpu: string;
  /** Text that holds the process's marks. */
  marks: string;
}

const KERNEL_THREAD = 0x200000;

function readProcess(pid: string): ProcessInfo[] {
  const read = (file: string): string => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "utf8");
    } catch {
      // It has ended, or is another user's.
      return "";
    }
  };
  const stat = read("stat");
  const [state, parent, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!stat || state === "Z" || Number(rest[4]) & KERNEL_THREAD) return [];
  const limit = /^Max file locks +(\d{18}) /m.exec(read("limits"))?.[1];
  const marks = `${read("environ")}\0${limit ? MARK + limit : ""}`;
  return [{ pid: Number(pid), parent: Number(parent), cpu: rest.slice(9, 13).join(), marks }];
}

export function processesFrom(first: number): ProcessInfo[] {
  if (process.platform === "linux") {
    const newest = Number(readFileSync("/proc/loadavg", "utf8").split(" ").at(-1));
    const wrappedRound = !(newest >= first);
    return readdirSync("/proc")
      .filter((name) => Number(name) >= (wrappedRound ? 0 : first))
      .flatMap(readProcess);
  }
  const listing = execFileSync("ps", ["-xEww", "-o", "pid=,ppid=,time=,command="], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return [...listing.matchAll(/^ *(\d+) +(\d+) +(\S+) (.*)$/gm)].map(([, pid, parent, cpu = "", marks = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    cpu,
    marks,
  }));
}

/**
 * The processes with this mark, or with any mark that has this prefix, and their descendants. `first` is the
 * id of the oldest that can have it, for a command so short that ids can't have gone all the way round since.
 */
export function marked(mark: string, first = 0): ProcessInfo[] {
  const all = processesFrom(first).filter(({ pid }) => pid !== process.pid);
  const found = new Set(all.filter(({ marks }) => marks.includes(mark)));
  for (const { pid } of found) for (const child of all) if (child.parent === pid) found.add(child);
  return [...found];
}

/** Ends a process, or with a negative id its group, if it is still there. */
export function end(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {}
}

/** Ends all that carries the mark, and looks again for children that were started meanwhile. */
export function endMarked(mark: string, first?: number): void {
  for (let round = 0, found = marked(mark, first); found.length && round < 20; round++, found = marked(mark, first)) {
    for (const { pid } of found) end(pid);
  }
}
