import type { Task } from "../domain/plan.ts";

const SIGNS = {
  security:
    /\b(auth(n|z|entic\w*|ori[sz]\w*)?|login|passwords?|secrets?|credentials?|crypto\w*|encrypt\w*|permissions?|sanitis\w*|sanitiz\w*|csrf|xss|oauth|jwt|payments?)\b/i,
  data: /\b(migrations?|migrate|sql|database|backups?|backfill)\b/i,
  concurrency: /\b(concurren\w*|mutex|race|deadlock|threads?|semaphore|transactions?)\b/i,
};

/** The areas where a mistake is costly that a task touches, by the plan's word or by its title and paths. */
export function sensitiveAreas(task: Task, files: readonly string[]): string[] {
  const words = [task.title, ...files].join(" ").replaceAll("_", " ");
  return [
    ...new Set([...task.risk, ...Object.entries(SIGNS).flatMap(([area, sign]) => (sign.test(words) ? area : []))]),
  ];
}
