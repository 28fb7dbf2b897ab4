import type { Conclusion } from "../domain/conclusion.ts";
import { independenceOf } from "../domain/hosting.ts";
import type { Plan } from "../domain/plan.ts";
import { charged } from "../domain/prices.ts";
import { OUTCOME, type SddOutcome } from "../domain/sdd.ts";
import { type Compliance, type Evidence, red, type Verdict } from "../domain/verdict.ts";
import { headline } from "../domain/wording.ts";
import { cost, jobSeconds, runSeconds, spendOf } from "../journal/spend.ts";
import { buildsNothing, isOpen, type RunState, rulingsOf } from "../journal/state.ts";
import { onlyOfTasks, taskVerdicts } from "../journal/verdicts.ts";
import { graphOf, predecessors, sortGraph, waitsFor } from "../plan/graph.ts";
import type { Reading } from "./reader.ts";
import type { Activity, RunRow, RunView, TaskRow } from "./resources.ts";

const MOST_REFUSALS = 5;

/** A log may be another run's: a baseline is shared, and an amendment takes over verdicts. */
const withLogName = (evidence: Evidence): Evidence => ({
  ...evidence,
  log: /[^/]+\/logs\/[^/]+$/.exec(evidence.log)?.[0] ?? "",
});

export const shown = (verdict: Verdict): Verdict => ({ ...verdict, evidence: verdict.evidence?.map(withLogName) });

export function runRow(state: RunState): RunRow {
  return {
    run: state.run,
    title: headline(state.plan?.goal ?? state.request ?? state.sdd?.change ?? state.run),
    status: state.status,
    asks: state.stop !== undefined && isOpen(state),
    startedAt: state.startedAt,
    done: state.checkpoints.size,
    tasks: state.tasks.size,
    spend: spendOf([...state.jobs.values()], state),
    seconds: runSeconds(state),
  };
}

type Placed = Pick<TaskRow, "id" | "title" | "needs" | "waits" | "stage">;

/** A large graph takes longer to work out than all the rest of a view, and changes only with the plan. */
const placings = new WeakMap<Plan, Placed[]>();

function placed(plan: Plan): Placed[] {
  const known = placings.get(plan);
  if (known) return known;
  const graph = graphOf(plan.tasks);
  const stages = new Map<string, number>();
  for (const id of sortGraph(graph).order)
    stages.set(id, Math.max(0, ...predecessors(graph, id).map((from) => (stages.get(from) ?? 0) + 1)));
  const tasks = plan.tasks.map(({ id, title }) => ({
    id,
    title,
    needs: predecessors(graph, id),
    waits: waitsFor(graph, id),
    stage: stages.get(id) ?? 0,
  }));
  placings.set(plan, tasks);
  return tasks;
}

function taskRows(state: RunState): TaskRow[] {
  return (state.plan ? placed(state.plan) : []).map((task) => {
    const { status = "pending", reason, jobs = [] } = state.tasks.get(task.id) ?? {};
    return {
      ...task,
      status,
      reason,
      model: jobs.findLast(({ role }) => role === "builder")?.model,
      seconds: jobSeconds(jobs, state),
      cost: cost(spendOf(jobs, state)),
    };
  });
}

const working = (state: RunState): Activity[] =>
  [...state.jobs.values()]
    .filter(({ workingSince }) => workingSince !== undefined && state.status === "running")
    .map((one) => {
      const { job, role, task, model, doing } = one;
      return { job, role, task, model, doing, seconds: jobSeconds([one], state) };
    });

function conclusionsOf(state: RunState, outcome: SddOutcome | undefined): Conclusion[] {
  const own = [...state.conclusions.values()].map((conclusion) => ({
    ...conclusion,
    verdicts: conclusion.verdicts.map(shown),
    trials: conclusion.trials?.map((trial) => ({ ...trial, evidence: trial.evidence && withLogName(trial.evidence) })),
  }));
  return outcome?.text ? [...own, { title: "Outcome", text: outcome.text, verdicts: [] }] : own;
}

export function runView({ state, entries, version }: Reading, next: string | undefined): RunView {
  const { proof, settings, landing, stop } = state;
  const outcome = state.steps.get(OUTCOME) as SddOutcome | undefined;
  const ofTasks = taskVerdicts(state);
  const gates = proof ? [...proof.verdicts, ...onlyOfTasks(ofTasks)] : [];
  const row = runRow(state);
  return {
    ...row,
    title: state.plan?.goal ?? row.title,
    version,
    reason: state.reason,
    flow: state.flow,
    why: state.why,
    request: state.parent?.words ?? state.request,
    amends: state.parent?.run,
    buildsNothing: buildsNothing(state),
    next,
    landed:
      landing && state.status === "accepted"
        ? { commit: landing.commit, branch: landing.branch, verified: landing.verified }
        : undefined,
    stop: stop && row.asks ? { ...stop, prototype: stop.prototype && {} } : undefined,
    rows: taskRows(state),
    critical: state.tasks.size > 1 ? state.critical : [],
    working: working(state),
    gates: gates.map(shown),
    refusals: red(ofTasks)
      .filter(({ task = "" }) => !state.checkpoints.has(task))
      .slice(0, MOST_REFUSALS)
      .map(shown),
    earlier: entries
      .flatMap((entry) => (entry.type === "proof" && entry.commit !== proof?.commit ? red(entry.verdicts) : []))
      .map(shown),
    requirements: proof?.requirements ?? (outcome?.matrix as Compliance[] | undefined) ?? [],
    findings: proof?.findings ?? [],
    rulings: rulingsOf(state),
    conclusions: conclusionsOf(state, outcome),
    unplanned: [...state.checkpoints.values()].flatMap(({ unplanned }) => unplanned),
    notes: [...state.notes],
    caveats: [
      independenceOf(settings),
      settings.sandbox === false && "The sandbox was off.",
      settings.narrowed && "--test took the place of the project's own test command.",
    ].flatMap((caveat) => caveat || []),
    budget: settings.budget,
    charged: charged(state),
    notional: state.notional,
  };
}
