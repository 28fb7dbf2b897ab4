import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { isCritical } from "../build/findings.ts";
import { BadInput } from "../domain/errors.ts";
import { cleanPath } from "../domain/fields.ts";
import type { Commit } from "../domain/job.ts";
import { type Plan, planSchema, type Task } from "../domain/plan.ts";
import type { Settings } from "../domain/settings.ts";
import { type Promises, red, type Verdict } from "../domain/verdict.ts";
import type { Checker } from "../gates/checker.ts";
import { judge, NO_PROMISES, subjectOf } from "../gates/gate.ts";
import { hardGates } from "../gates/index.ts";
import { redGreenOf } from "../gates/red-green.ts";
import { placeOfTest, testChanges } from "../gates/test-changes.ts";
import { buildsNothing, type RunState, refOf } from "../journal/state.ts";
import { Repository } from "../workspace/git/repository.ts";
import type { Location } from "../workspace/location.ts";
import { checkerFor, siteFor } from "./own.ts";
import { type Flags, parseProjectSettings, resolveSettings, SETTINGS_FILES, withFlags } from "./settings.ts";

export interface VerifyOptions extends Flags {
  base?: string;
  retests?: string[];
}

export interface Verification {
  status: "verified" | "failed";
  base: Commit;
  commit: Commit;
  gates: Verdict[];
  /** Existing tests that the change alters or removes, whether `--retests` allows that or not. */
  changedTests: string[];
  /** What keeps a run from being verified besides its gates. */
  open: string[];
  sandbox: boolean;
}

interface Target {
  base: Commit;
  commit: Commit;
  settings: Settings;
  promises: Promises;
  plan?: Plan;
  /** The red-green gate, which needs to know the tasks. */
  redGreen(checker: Checker): Promise<Verdict[]>;
  open: string[];
}

async function redGreenAgain(
  checker: Checker,
  task: Task,
  base: Commit,
  commit: Commit,
  id?: string,
): Promise<Verdict[]> {
  const subject = await subjectOf(checker, base, commit, { ...NO_PROMISES, stubs: task.stubs });
  return judge({ "red-green": redGreenOf(task) }, subject, id);
}

async function runTarget(repository: Repository, state: RunState, options: VerifyOptions): Promise<Target> {
  if (buildsNothing(state))
    throw new BadInput(`Run ${state.run} builds no change to verify. Name another run, or a branch with --base.`);
  const tasks = state.plan?.tasks ?? [];
  const again = (checker: Checker, task: Task): Promise<Verdict[]> | [] => {
    const done = state.checkpoints.get(task.id);
    return done && !done.excused
      ? redGreenAgain(checker, { ...task, check: task.check && done.check }, done.basis, done.commit, task.id)
      : [];
  };
  return {
    base: state.snapshot,
    commit: (await repository.resolve(refOf(state.run))) ?? state.snapshot,
    settings: withFlags(state.settings, options),
    promises: state.proof?.promises ?? { ...NO_PROMISES, retests: tasks.flatMap(({ retests }) => retests) },
    plan: state.plan,
    redGreen: async (checker) => (await Promise.all(tasks.map((task) => again(checker, task)))).flat(),
    open: [
      ...tasks.flatMap(({ id }) => (state.checkpoints.has(id) ? [] : `Task ${id} has not passed its gates.`)),
      ...(state.proof
        ? state.proof.findings.filter(isCritical).map(({ problem }) => `A critical finding is open: ${problem}`)
        : ["The run has not been reviewed."]),
    ],
  };
}

async function branchTarget(repository: Repository, name: string, options: VerifyOptions): Promise<Target> {
  if (!options.base)
    throw new BadInput(
      `"${name}" is not a run. To verify a branch, say what it is compared with: slipway verify ${name} --base main.`,
    );
  const [commit, against] = await Promise.all([repository.resolve(name), repository.resolve(options.base)]);
  if (!commit || !against)
    throw new BadInput(`"${commit ? options.base : name}" is not a branch or commit in this repository.`);
  const base = await repository.git(["merge-base", against, commit], { allow: [1] });
  if (!base)
    throw new BadInput(`${name} and ${options.base} have no history in common. In a shallow clone, fetch more of it.`);
  if (base === commit)
    throw new BadInput(`${name} has no commit that ${options.base} lacks, so there is no change to verify.`);
  // The settings come from the base: a change must not choose how it is judged.
  const [[file, text] = ["", ""]] = await repository.read(against, SETTINGS_FILES);
  const [task] = planSchema.parse({ goal: name, tasks: [{ id: name, title: name, brief: name, owns: ["."] }] }).tasks;
  return {
    base,
    commit,
    settings: resolveSettings(repository.location.root, options, parseProjectSettings(text, `${options.base}:${file}`)),
    promises: NO_PROMISES,
    // With no plan, new tests that already passed may be meant that way.
    redGreen: async (checker) =>
      (await redGreenAgain(checker, task as Task, base, commit)).map((verdict) =>
        verdict.status === "fail" ? { ...verdict, status: "skip", detail: undefined } : verdict,
      ),
    open: [],
  };
}

/** Runs the hard gates again, with no model, on a run or on a branch against a base. It changes neither. */
export async function verify(
  location: Location,
  what: RunState | string,
  options: VerifyOptions,
  signal: AbortSignal,
  note: (text: string) => void,
): Promise<Verification> {
  const repository = new Repository(location);
  const target =
    typeof what === "string"
      ? await branchTarget(repository, what, options)
      : await runTarget(repository, what, options);
  const { base, commit, open } = target;
  setMaxListeners(0, signal);
  const terms = {
    settings: () => target.settings,
    plan: () => target.plan,
    logs: join(location.store, "verify", `${Date.now()}`),
    note,
    signal,
  };
  const site = await siteFor(repository, `verify.${process.pid}`, base, terms);
  const checker = checkerFor(site, base, terms);
  try {
    const retests = [...target.promises.retests, ...(options.retests ?? []).map(cleanPath)];
    const subject = await subjectOf(checker, base, commit, { ...target.promises, retests });
    const gates = (await Promise.all([hardGates(subject), target.redGreen(checker)])).flat();
    const changedTests = testChanges({ ...subject, promises: NO_PROMISES }).lost.map(placeOfTest);
    return {
      status: red(gates).length || open.length ? "failed" : "verified",
      base,
      commit,
      gates,
      changedTests,
      open,
      sandbox: target.settings.sandbox,
    };
  } finally {
    await checker.idle();
    await site.close();
  }
}
