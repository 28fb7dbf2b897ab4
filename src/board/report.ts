import { homedir } from "node:os";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import PQueue from "p-queue";
import type { Evidence, Verdict } from "../domain/verdict.ts";
import type { RunState } from "../journal/state.ts";
import type { Location } from "../workspace/location.ts";
import { pageHtml } from "./html.ts";
import { keyOf, type RunView, type TaskView } from "./resources.ts";
import { type NextCommand, type RunKind, runSource } from "./run-source.ts";

/** Characters of diffs, logs and screenshots. Past this a report is hard to send, so the page says what is left out. */
const ROOM = 20_000_000;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Rewrites paths of this machine: those in a checkout or a workspace as relative ones, the rest from `~`. */
function withoutPlaces(location: Location, state: RunState): (text: string) => string {
  const spelled = (...paths: string[]): string =>
    paths
      .filter((path) => path?.length > 1)
      .flatMap((path) => [pathToFileURL(path).href, path].map(escaped))
      .join("|") || "(?!)";
  const whole = (pattern: string): RegExp => new RegExp(`(?<![\\w.-])(?:${pattern})(?![\\w-])`, "g");
  const pools = new Set([...state.jobs.values()].map(({ workspace = "" }) => dirname(dirname(workspace))));
  const workspaces = `(?:${spelled(`${location.cache}/workspaces`, ...pools)})/[\\w.-]+/[\\w.-]+`;
  const places = [
    [whole(`${workspaces}|${spelled(location.root, state.root)}`), "."],
    [whole(spelled(location.commonDir)), ".git"],
    [whole(spelled(location.cache)), "~/.cache/slipway"],
    [whole(spelled(homedir())), "~"],
  ] as const;
  return (text) => places.reduce((rest, [place, name]) => rest.replace(place, name), text);
}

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

  const clean = withoutPlaces(location, source.read().state);
  const text = JSON.stringify(resources, (key, value) =>
    typeof value === "string" && !key.startsWith(keyOf("screenshot")) ? clean(value) : value,
  );
  return pageHtml({ run: id, madeAt: Date.now(), resources: JSON.parse(text) });
}
