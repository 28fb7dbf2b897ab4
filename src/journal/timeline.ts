import type { Entry, JobStarted, TaskStatus } from "../domain/event.ts";
import type { PastRun } from "../domain/plan.ts";
import { slotsOf } from "../domain/settings.ts";
import { readEntries } from "./journal.ts";
import type { Runs } from "./runs.ts";

const RECENT_RUNS = 10;

/** A stretch in which one agent worked. */
export interface Turn {
  job: JobStarted;
  from: number;
  to: number;
  /** How many agents were at work as it ended, itself included. */
  among: number;
}

/** A stretch in which a task's gates ran, or it waited for another task's work. */
export interface Hold {
  /** The builder whose work it was. */
  job: string;
  status: "checking" | "waiting";
  from: number;
  to: number;
}

/** Times are seconds on a clock that stands still while the run is stopped, or waits for the user. */
export interface Timeline {
  seconds: number;
  /** In the order in which they ended. */
  turns: Turn[];
  holds: Hold[];
}

export function timelineOf(entries: readonly Entry[]): Timeline {
  const jobs = new Map<string, JobStarted>();
  const working = new Map<string, number>();
  const turns: Turn[] = [];
  const builders = new Map<string, string>();
  const holding = new Map<string, Omit<Hold, "to">>();
  const holds: Hold[] = [];
  let [seconds, lastAt, running] = [0, 0, false];
  let stop: string | undefined;
  const endTurn = (id: string): void => {
    const [job, from] = [jobs.get(id), working.get(id)];
    if (job && from !== undefined) turns.push({ job, from, to: seconds, among: working.size });
    working.delete(id);
  };
  const hold = (task: string, status?: TaskStatus): void => {
    const [held, job] = [holding.get(task), builders.get(task)];
    if (held) holds.push({ ...held, to: seconds });
    holding.delete(task);
    if (job && (status === "checking" || status === "waiting")) holding.set(task, { job, status, from: seconds });
  };

  for (const entry of entries) {
    // An owner that was killed recorded no end, so the time until the next one takes over is not the run's.
    const takesOver = entry.type === "status" && entry.status === "running";
    if (running && !stop && !takesOver) seconds += Math.max(0, entry.at - lastAt) / 1000;
    lastAt = entry.at;
    if (entry.type === "status") running = takesOver;
    else if (entry.type === "stop") stop = entry.stop.key;
    else if (entry.type === "step" && entry.key === stop) stop = undefined;
    else if (entry.type === "task") hold(entry.task, entry.status);
    else if (entry.type === "checkpoint") hold(entry.checkpoint.task);
    else if (entry.type === "job-handed" || entry.type === "job-ended") endTurn(entry.job);
    else if (entry.type === "job-started" || entry.type === "job-turn") {
      if (entry.type === "job-started") jobs.set(entry.job, entry);
      working.set(entry.job, seconds);
      const { role, task } = jobs.get(entry.job) ?? {};
      if (role !== "builder" || !task) continue;
      hold(task);
      builders.set(task, entry.job);
    }
  }
  for (const id of working.keys()) endTurn(id);
  for (const task of holding.keys()) hold(task);
  return { seconds, turns, holds };
}

/** The latest runs that built a whole plan and proved it. An amendment builds a part, and the small flow has no plan of its own. */
export function pastRuns(runs: Runs): PastRun[] {
  return runs
    .all()
    .filter(
      ({ status, landing, flow, parent }) =>
        (status === "verified" || landing?.verified) && flow !== "small" && !parent,
    )
    .slice(-RECENT_RUNS)
    .flatMap(({ run, plan, settings, notional, jobs, usd }) => {
      const { seconds, turns } = timelineOf(readEntries(runs.folder(run)).entries);
      if (!plan) return [];
      const begun = turns.reduce(
        (first, { job, from }) => (job.role === "builder" ? Math.min(first, from) : first),
        seconds,
      );
      const planning = [...jobs.values()].reduce((sum, job) => sum + (job.role === "planner" ? (job.usd ?? 0) : 0), 0);
      return { plan, jobs: slotsOf(settings, notional), seconds: seconds - begun, usd: usd && usd - planning };
    });
}
