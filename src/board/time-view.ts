import type { Entry } from "../domain/event.ts";
import { spendBy } from "../journal/spend.ts";
import { timelineOf } from "../journal/timeline.ts";
import { criticalPath } from "../lifecycle/critical-path.ts";
import type { Reading } from "./reader.ts";
import type { Lane, TimeView } from "./resources.ts";

export function timeView({ state, entries }: Reading): TimeView {
  // The timeline's clock moves only with entries, and an agent can be silent for minutes.
  const now: Entry[] = state.status === "running" ? [{ type: "note", text: "", at: Date.now() }] : [];
  const timeline = timelineOf([...entries, ...now]);
  const lanes = new Map<string, Lane>(
    [...state.jobs].map(([job, { role, task, model }]) => [job, { role, task, model, spans: [] }]),
  );
  for (const { job, from, to } of timeline.turns) lanes.get(job.job)?.spans.push({ kind: "model", from, to });
  for (const { job, status, from, to } of timeline.holds) lanes.get(job)?.spans.push({ kind: status, from, to });
  let to = 0;
  const path = criticalPath(state, timeline).map(({ job, seconds }): TimeView["path"][number] => {
    to += seconds;
    return { kind: job ? "model" : "checking", name: job?.task ?? job?.role ?? "slipway", from: to - seconds, to };
  });
  return {
    seconds: timeline.seconds,
    lanes: [...lanes.values()],
    path,
    roles: spendBy(state, "role"),
    models: spendBy(state, "model"),
  };
}
