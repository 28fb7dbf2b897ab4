import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { BadInput } from "../../domain/errors.ts";
import type { Status } from "../../domain/event.ts";
import { headline } from "../../domain/wording.ts";
import { fold, readEntries } from "../../journal/journal.ts";
import { liveOwner } from "../../journal/lock.ts";
import { Runs } from "../../journal/runs.ts";
import { apply, refOf } from "../../journal/state.ts";
import { git, inherited } from "../../workspace/git/git.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, type Common, EXIT, table } from "../output.ts";
import { openProgress } from "../views/progress.ts";
import { runAnswer } from "../views/summary.ts";

/** Shows each entry as the run's owner writes it, until it has none. */
async function follow(folder: string): Promise<void> {
  let { entries, end } = readEntries(folder);
  const state = fold(folder, entries);
  const progress = await openProgress(() => state);
  progress.show({ type: "note", at: Date.now(), text: `Following ${state.run}. Ctrl-C leaves it running.` });
  for (let alive = true; alive && state.status === "running"; await sleep(100)) {
    alive = liveOwner(folder) !== undefined;
    ({ entries, end } = readEntries(folder, end));
    for (const entry of entries) {
      apply(state, entry);
      progress.show(entry);
    }
  }
  progress.clear();
}

export async function status(
  id: string | undefined,
  options: Common & { follow?: boolean; plan?: boolean },
): Promise<Answer> {
  const location = await mustLocate(process.cwd());
  const runs = new Runs(location.store);
  const state = runs.find(id, "read");
  if (options.plan) {
    if (!state.plan) throw new BadInput(`Run ${state.run} has no plan yet.`);
    return { json: state.plan, text: (await import("yaml")).default.stringify(state.plan).trimEnd() };
  }
  if (!options.follow) return runAnswer(location, state, options.json);
  if (state.status === "running") await follow(runs.folder(state.run));
  const ended = runs.read(state.run);
  return runAnswer(location, ended, options.json, EXIT[ended.status]);
}

export async function list({ status: wanted }: Common & { status?: Status[] }): Promise<Answer> {
  const runs = new Runs((await mustLocate(process.cwd())).store)
    .all()
    .filter((state) => !wanted || wanted.includes(state.status))
    .map(({ run, status: state, plan, request, startedAt }) => ({
      run,
      status: state,
      ref: refOf(run),
      goal: headline(plan?.goal ?? request ?? ""),
      started: new Date(startedAt).toISOString(),
    }));
  const none = wanted
    ? `No run has the status ${[...new Set(wanted)].join(" or ")}.`
    : "This repository has no run yet.";
  return {
    json: runs,
    text: table(runs.map(({ run, status: state, goal }) => [run, state, goal])) || none,
  };
}

export async function diff(id: string | undefined, options: Common & { stat?: boolean }): Promise<Answer> {
  const { root: cwd, store } = await mustLocate(process.cwd());
  const { run, snapshot } = new Runs(store).find(id, "read");
  const args = [
    "diff",
    "--no-ext-diff",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    ...(options.stat ? ["--stat"] : process.stdout.isTTY ? [] : ["--binary"]),
    snapshot,
    refOf(run),
    "--",
  ];
  if (options.json) return { json: { run, ref: refOf(run), diff: await git(args, { cwd }) }, text: "" };
  // git's own pager and colours, and bytes as they are, so that the output can be applied.
  spawnSync("git", args, { cwd, env: inherited, stdio: "inherit" });
  return { json: undefined, text: "" };
}
