import { isGlob, matcher } from "../domain/paths.ts";
import type { Task } from "../domain/plan.ts";

/** Finds the tasks that own a path, in plan order, without trying every task's paths. */
export function ownersIn(tasks: readonly Task[]): (path: string) => Task[] {
  const named = new Map<string, number[]>();
  const globbed: { index: number; matches: (path: string) => boolean }[] = [];
  tasks.forEach((task, index) => {
    for (const path of task.owns) named.getOrInsert(path, []).push(index);
    if (task.owns.some(isGlob)) globbed.push({ index, matches: matcher(task.owns) });
  });
  return (path) => {
    const parts = path.split("/");
    const enclosing = [".", ...parts.map((_, depth) => parts.slice(0, depth + 1).join("/"))];
    const indexes = new Set([
      ...enclosing.flatMap((prefix) => named.get(prefix) ?? []),
      ...globbed.filter(({ matches }) => matches(path)).map(({ index }) => index),
    ]);
    return [...indexes].sort((a, b) => a - b).map((index) => tasks[index] as Task);
  };
}
