import type { Reading } from "./reader.ts";
import type { Attempt, TaskView } from "./resources.ts";
import { shown } from "./run-view.ts";

/** Each thing that a builder was asked for is a step. A restart or an unusable reply goes on with the same one. */
function attemptsAt(task: string, { state, entries }: Reading): Attempt[] {
  const jobs = state.tasks.get(task)?.jobs ?? [];
  const models = new Map(jobs.flatMap(({ job, role, model }) => (role === "builder" ? [[job, model] as const] : [])));
  const attempts = new Map<string, Attempt>();
  let latest: Attempt | undefined;
  for (const entry of entries) {
    if ((entry.type === "job-started" || entry.type === "job-turn") && models.has(entry.job)) {
      const step = state.steps.get(entry.key) as { result?: { executive_summary?: string } } | undefined;
      latest = attempts.get(entry.key) ?? {
        model: models.get(entry.job) ?? "",
        said: step?.result?.executive_summary,
        strikes: state.strikes.get(entry.key) ?? [],
        verdicts: [],
      };
      attempts.set(entry.key, latest);
    } else if (latest && entry.type === "task" && entry.task === task && entry.status === "refused") {
      latest.refused = entry.reason;
    } else if (latest && entry.type === "verdicts") {
      latest.verdicts.push(...entry.verdicts.filter((one) => one.task === task && one.status === "fail").map(shown));
    }
  }
  return [...attempts.values()];
}

export function taskView(reading: Reading, id: string): TaskView | undefined {
  const { plan, tasks, checkpoints } = reading.state;
  const task = plan?.tasks.find((one) => one.id === id);
  if (!task) return undefined;
  const { brief, owns, produces, consumes, covers, check, retests } = task;
  return {
    ...{ brief, owns, produces, consumes, covers, check, retests },
    gates: [...(tasks.get(id)?.verdicts.values() ?? [])].map(shown),
    attempts: attemptsAt(id, reading),
    risks: checkpoints.get(id)?.risks ?? [],
    inherited: checkpoints.get(id)?.inherited ?? false,
  };
}
