import PQueue from "p-queue";
import type { Evidence, Verdict } from "../domain/verdict.ts";
import { withoutPlaces } from "../lifecycle/places.ts";
import type { Location } from "../workspace/location.ts";
import { pageHtml } from "./html.ts";
import { keyOf, type RunView, type TaskView } from "./resources.ts";
import { type NextCommand, type RunKind, runSource } from "./run-source.ts";

/** Characters of diffs, logs and screenshots. Past this a report is hard to send, so the page says what is left out. */
const ROOM = 20_000_000;

/** A stop's page and the notes tell of the user's login and settings, so they stay behind. */
const shareable = (view: RunView): RunView => ({
  ...view,
  version: "",
  notes: [],
  stop: view.stop && { ...view.stop, page: undefined },
});

/** The logs of a run, those of red gates first. */
function logsOf(view: RunView, tasks: readonly TaskView[]): string[] {
  const verdicts: Verdict[] = [
    ...view.gates,
    ...view.earlier,
    ...view.conclusions.flatMap((conclusion) => conclusion.verdicts),
    ...tasks.flatMap(({ gates, attempts }) => [...gates, ...attempts.flatMap((attempt) => attempt.verdicts)]),
  ];
  const evidence = (red: boolean): Evidence[] =>
    verdicts.flatMap((verdict) => ((verdict.status === "fail") === red ? (verdict.evidence ?? []) : []));
  const trials = view.conclusions.flatMap(({ trials: all = [] }) => all.flatMap((trial) => trial.evidence ?? []));
  return [...new Set([...evidence(true), ...trials, ...evidence(false)].map(({ log }) => log))];
}

/** One run as a page that needs nothing else. */
export async function reportHtml(location: Location, id: string, next: NextCommand): Promise<string> {
  const source = runSource(location, id, next);
  const view = (await source.get("run")) as RunView;
  const ids = view.rows.map((row) => row.id);
  const tasks = (await Promise.all(ids.map((task) => source.get("task", task)))) as TaskView[];
  const resources: Record<string, unknown> = {
    [keyOf("run")]: shareable(view),
    [keyOf("time")]: await source.get("time"),
    [keyOf("files")]: await source.get("files"),
    ...Object.fromEntries(ids.map((task, i) => [keyOf("task", task), tasks[i]])),
  };

  const screenshots = view.conclusions.flatMap(({ trials = [] }) => trials.flatMap((trial) => trial.screenshots));
  const bulky: [RunKind, string[]][] = [
    ["diff", [""]],
    ["screenshot", screenshots],
    ["log", logsOf(view, tasks)],
    ["diff", ids],
  ];
  let room = ROOM;
  await new PQueue({ concurrency: 4 }).addAll(
    bulky.flatMap(([kind, names]) =>
      names.map((name) => async () => {
        const value = await source.get(kind, name);
        const size = JSON.stringify(value ?? "").length;
        if (size > room) return;
        room -= size;
        resources[keyOf(kind, name)] = value;
      }),
    ),
  );

  const pictures = Object.entries(resources).filter(([key]) => key.startsWith(keyOf("screenshot")));
  const shared = { ...withoutPlaces(resources, location, source.read().state), ...Object.fromEntries(pictures) };
  return pageHtml({ run: id, madeAt: Date.now(), resources: shared });
}
