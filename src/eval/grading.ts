import { cpSync, existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { quote } from "shell-quote";
import { BadInput } from "../domain/errors.ts";
import type { Commit } from "../domain/job.ts";
import type { Settings } from "../domain/settings.ts";
import type { Outcome } from "../domain/verdict.ts";
import { baselineOf, setupFault } from "../gates/baseline.ts";
import { type Checker, ending } from "../gates/checker.ts";
import { NO_PROMISES, subjectOf } from "../gates/gate.ts";
import { hidden } from "../gates/hidden.ts";
import { checkerFor, siteFor } from "../lifecycle/own.ts";
import { remove } from "../workspace/disk.ts";
import { snapshot } from "../workspace/git/checkout.ts";
import { git } from "../workspace/git/git.ts";
import { Repository } from "../workspace/git/repository.ts";
import { mustLocate } from "../workspace/location.ts";
import { SetupError } from "../workspace/packages/installs.ts";
import type { Task } from "./tasks.ts";

/** A new repository whose one commit holds a task's project. */
export interface Fresh {
  repository: Repository;
  start: Commit;
}

/** Lends `use` a fresh repository, which then goes with all its workspaces. */
export async function withFresh<T>({ project }: Task, use: (fresh: Fresh) => Promise<T>): Promise<T> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "slipway-eval-")));
  const made = [root];
  try {
    const filter = (path: string): boolean => basename(path) !== ".git";
    if (existsSync(project)) cpSync(realpathSync(project), root, { recursive: true, verbatimSymlinks: true, filter });
    await git(["init", "--quiet", "--template="], { cwd: root });
    const repository = new Repository(await mustLocate(root));
    made.push(repository.location.cache);
    const start = await repository.commit(await repository.treeOf((await snapshot(repository)).snapshot), [], "Start");
    await repository.git(["reset", "--quiet", start]);
    return await use({ repository, start });
  } finally {
    await Promise.all(made.map(remove));
  }
}

/** Lends `use` a checker, at a time when no agent is at work. */
export async function withChecker<T>(
  { repository, start }: Fresh,
  settings: () => Settings,
  signal: AbortSignal,
  use: (checker: Checker) => Promise<T>,
): Promise<T> {
  const logs = join(repository.location.store, "grading");
  const terms = { settings, signal, logs, plan: () => undefined, note: () => {} };
  const site = await siteFor(repository, "grading", start, terms);
  try {
    return await use(checkerFor(site, start, terms));
  } finally {
    await site.close();
  }
}

/** The hidden tests on a clean checkout. Beyond the gate's own rules, their command must exit 0. */
export async function grade(checker: Checker, task: Task, commit: Commit): Promise<Outcome> {
  const promises = { ...NO_PROMISES, hidden: { files: task.hidden, command: task.check, dropped: [] } };
  const outcome = await hidden(await subjectOf(checker, checker.base, commit, promises));
  const exit = outcome.evidence?.[0]?.exit;
  return exit && outcome.status === "pass"
    ? { ...outcome, status: "fail", summary: `\`${task.check}\` exited ${exit}.` }
    : outcome;
}

/** Why no agent could pass the task on this machine just now, if that is so. */
export async function groundFault(checker: Checker): Promise<string | undefined> {
  try {
    await checker.site.pool.installs.of(checker.base);
  } catch (error) {
    if (error instanceof SetupError) return `The project's set-up fails. ${error.message}`;
    throw error;
  }
  const { test } = await checker.commands(checker.base);
  return test ? setupFault(checker, await baselineOf(checker, test)) : undefined;
}

/** Tries to read each hidden file from where an agent works. */
async function readable({ site, base, parts }: Checker, task: Task): Promise<string | undefined> {
  const files = Object.keys(task.hidden).map((path) => realpathSync(join(task.folder, "hidden", path)));
  const script = `for file in ${quote(files)}; do if [[ -s $file && -r $file ]]; then echo "$file"; break; fi; done`;
  const { output } = await site.pool.with(base, (workspace) =>
    site.shell.run({ script, workspace, party: "agent", signal: parts.signal }),
  );
  return files.find((file) => output.includes(file));
}

/** Throws unless the task can tell good work from none, under each of these settings. It spends nothing. */
export function vet(task: Task, settings: readonly [Settings, Settings], signal: AbortSignal): Promise<void> {
  const refuse = (why: string | undefined): void => {
    if (why) throw new BadInput(`The task ${task.name} can't be used. ${why}`);
  };
  let [current] = settings;
  const check = async (checker: Checker): Promise<void> => {
    for (current of settings) {
      const file = await readable(checker, task);
      refuse(file && `Agents could read ${file}. Keep it inside the task's folder, and out of \`allow\`.`);
    }
    refuse(await groundFault(checker));
    const before = await grade(checker, task, checker.base);
    if (before.status === "pass") refuse("Its hidden tests pass before any change.");
    if (before.status === "skip") refuse(`Its hidden tests did not run. ${before.summary}`);
    const run = await checker.run(checker.base, task.check, { lay: task.hidden });
    refuse(run.broken && `Before any change ${ending(run)}.`);
  };
  return withFresh(task, (fresh) => withChecker(fresh, () => current, signal, check));
}
