import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** CPU time used so far, in any unit. */
  cpu: string;
  environment: string;
}

function readProcess(pid: string): ProcessInfo[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [, parent, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [
      {
        pid: Number(pid),
        parent: Number(parent),
        cpu: rest.slice(9, 13).join(),
        environment: readFileSync(`/proc/${pid}/environ`, "latin1"),
      },
    ];
  } catch {
    // It has ended, or is another user's.
    return [];
  }
}

function allProcesses(): ProcessInfo[] {
  if (process.platform === "linux")
    return readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .flatMap(readProcess);
  const listing = execFileSync("ps", ["-xEww", "-o", "pid=,ppid=,time=,command="], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return [...listing.matchAll(/^ *(\d+) +(\d+) +(\S+) (.*)$/gm)].map(([, pid, parent, cpu = "", environment = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    cpu,
    environment,
  }));
}

/** The processes with a variable whose name starts with `mark`, and their descendants. A daemon keeps its variables. */
export function marked(mark: string): ProcessInfo[] {
  const all = allProcesses().filter(({ pid }) => pid !== process.pid);
  const found = new Set(all.filter(({ environment }) => environment.includes(mark)));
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
export function endMarked(mark: string): void {
  for (let round = 0, found = marked(mark); found.length && round < 20; round++, found = marked(mark)) {
    for (const { pid } of found) end(pid);
  }
}
