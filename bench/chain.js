// A replay on paper: the length of its longest chain of model time, if slipway itself took none.
import { reviewGroups } from "../dist/build/tasks/task-reviews.js";
import { DEFAULT_JOBS } from "../dist/domain/settings.js";
import { most, sum } from "./figures.js";
import { OUTLINE_SHARE, planOf, THINK_SECONDS } from "./product.js";
import { briefOrder, FIRST_TOKEN_SECONDS, reviewParts } from "./script.js";

const secondsOf = (parts) => sum(parts, ({ seconds }) => seconds);

/**
 * Starts each job once `ready` gives a time and a slot is free, and gives the time at which the last one ends. With
 * `stagger`, a job also waits for the first response to its prime.
 */
function play(jobs, slots, stagger) {
  const free = Array(Math.min(slots, jobs.length)).fill(0);
  const primed = new Map();
  for (const waiting = new Set(jobs); waiting.size;) {
    const [job] = [...waiting].sort((a, b) => Math.min(a.ready(), 1e9) - Math.min(b.ready(), 1e9));
    free.sort((a, b) => a - b);
    const start = Math.max(job.ready(), free[0], primed.get(job.prime) ?? 0);
    if (stagger && !primed.has(job.prime)) primed.set(job.prime, start + FIRST_TOKEN_SECONDS);
    job.end = free[0] = start + job.seconds;
    waiting.delete(job);
  }
  return most(jobs, ({ end }) => end);
}

/** `reviews` are the task reviewers, each with the tasks that it waits for. */
function chainOf(workload, { reviews, finals, slots, stagger, streamed = true, overlapped = true }) {
  const { tasks, writeSeconds } = workload;
  const job = (prime, seconds, ready) => ({ prime, seconds, ready, end: Infinity });
  const order = briefOrder(planOf(workload)).map(({ id }) => id);
  const written = (briefs) =>
    THINK_SECONDS + writeSeconds * (streamed ? OUTLINE_SHARE + ((1 - OUTLINE_SHARE) * briefs) / order.length : 1);

  const builders = new Map();
  const done = (id) => Math.max(builders.get(id).end, most(builders.get(id).consumes, done));
  for (const { id, small, part, consumes, after } of tasks) {
    const ready = () => Math.max(written(order.indexOf(id) + 1), most(after, done));
    builders.set(id, { ...job(`builder ${small}`, part.seconds, ready), consumes });
  }
  const built = () => most(order, done);
  const beside = [
    job("tester", workload.tester.seconds, overlapped ? () => written(0) : built),
    ...reviews.map(({ waits, parts }) => job("review", secondsOf(parts), overlapped ? () => most(waits, done) : built)),
  ];
  const last = overlapped ? built : () => most(beside, ({ end }) => end);
  const jobs = [
    job("planner", written(order.length), () => 0),
    ...builders.values(),
    ...beside,
    job("verifier", workload.verifier.seconds, last),
    ...Array.from({ length: finals }, () => job("final", workload.final.seconds, last)),
  ];
  return play(jobs, slots, stagger);
}

/** What no coordinator could avoid: an agent for every job at once, and each recorded review right after its task. */
export const floorOf = (workload) =>
  chainOf(workload, {
    reviews: workload.tasks.flatMap(({ id, review }) => (review ? { waits: [id], parts: review } : [])),
    finals: 1,
    slots: Infinity,
  });

/** The chain of the jobs that a replay really had, with slipway's slots, its stagger and its shared reviewers. */
export function modelSeconds(workload, conversations, { grouping = reviewGroups, ...levers } = {}) {
  const reviewed = conversations.flatMap(({ role, tasks }) => (role === "task-reviewer" ? tasks : []));
  const reviews = grouping(planOf(workload).tasks).flatMap((group) => {
    const waits = group.map(({ id }) => id);
    const tasks = reviewed.filter(({ id }) => waits.includes(id));
    return tasks.length ? { waits, parts: reviewParts(workload, tasks) } : [];
  });
  const finals = conversations.filter(({ role }) => role === "reviewer").length;
  return chainOf(workload, { reviews, finals, slots: DEFAULT_JOBS, stagger: true, ...levers });
}
