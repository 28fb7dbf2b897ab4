import { independenceOf } from "../../domain/hosting.ts";
import { charged, tokenCount } from "../../domain/prices.ts";
import { describeRuling } from "../../domain/rulings.ts";
import { OUTCOME, type SddOutcome } from "../../domain/sdd.ts";
import { usesHost } from "../../domain/settings.ts";
import { red } from "../../domain/verdict.ts";
import { bullets, paragraphs, some } from "../../domain/wording.ts";
import { buildsNothing, isOpen, type RunState, refOf, rulingsOf } from "../../journal/state.ts";
import { git } from "../../workspace/git/git.ts";
import type { Location } from "../../workspace/location.ts";
import { type Answer, titled } from "../output.ts";
import { conclusionSections, staleSection } from "./conclusions.ts";
import { findingsSection, gateLines, proofSections, requirementsSection, taskVerdicts } from "./gates.ts";
import { jobSeconds, jobSpend, runSeconds, taskTable, totals } from "./tasks.ts";

export const sddOutcome = ({ steps }: RunState): SddOutcome | undefined => steps.get(OUTCOME) as SddOutcome | undefined;

function nextCommand(state: RunState): string {
  const { run, status, stop, settings } = state;
  const usd = charged(state);
  const then = status === "discarded" ? undefined : sddOutcome(state)?.next;
  if (state.sdd && !isOpen(state))
    return (
      then ??
      (status === "failed" && state.sdd.change
        ? `slipway sdd continue ${state.sdd.change} --store ${state.sdd.store}`
        : "")
    );
  if (!isOpen(state)) return "";
  if (status === "verified" && then) return `slipway accept ${run}, then ${then}`;
  if (status === "verified")
    return `slipway accept ${run}    (first, if you like: slipway diff, slipway open, slipway report)`;
  if (status === "running") return usesHost(settings) ? `slipway next ${run}` : `slipway status --follow ${run}`;
  if (status === "failed")
    return state.jobs.size
      ? `slipway diff ${run}, then slipway accept --unverified ${run} or slipway discard ${run}`
      : `slipway resume ${run}, once that is mended`;
  if (stop?.questions)
    return `slipway approve ${run} --answer "…"    (once for each question; with none, the first options are taken)`;
  if (stop?.waits) return `slipway approve ${run}    (or --comment "…", or slipway discard ${run})`;
  if (stop)
    return `slipway approve ${run}    (--comment "…" sends it back; \`slipway status --plan\` prints it to edit for --plan FILE)`;
  return usd >= settings.budget ? `slipway resume ${run} --budget ${Math.ceil(usd * 2)}` : `slipway resume ${run}`;
}

export function describeStop({ stop }: Pick<RunState, "stop">): string {
  const questions =
    stop?.questions?.map(({ question, options }, i) => `${i + 1}. ${question}\n${bullets(options)}`) ?? [];
  return stop?.page ?? paragraphs(...questions);
}

/** The documented fields of `--json`. */
export function runJson(state: RunState): Record<string, unknown> {
  const { run, status, reason, flow, proof } = state;
  const conclusions = [...state.conclusions.values()];
  return {
    run,
    status,
    ref: refOf(run),
    reason,
    flow,
    why: state.why,
    amends: state.parent?.run,
    sdd: state.sdd && { change: state.sdd.change, store: state.sdd.store, ...sddOutcome(state) },
    goal: state.plan?.goal,
    seconds: runSeconds(state),
    usd: state.usd ?? null,
    unpriced: state.unpriced && { tokens: tokenCount(state.unpriced), charged: charged({ unpriced: state.unpriced }) },
    notional: state.notional,
    budget: state.settings.budget,
    jobs: state.jobs.size,
    tasks: [...state.tasks].map(([id, task]) => ({
      id,
      status: task.status,
      reason: task.reason,
      model: task.jobs.findLast(({ role }) => role === "builder")?.model,
      seconds: jobSeconds(task.jobs, state),
      usd: jobSpend(task.jobs) ?? null,
      unplanned: state.checkpoints.get(id)?.unplanned,
      gates: [...task.verdicts.values()].map(({ gate, status: outcome, summary, notes }) => ({
        gate,
        status: outcome,
        summary,
        notes,
      })),
    })),
    critical: state.critical,
    rulings: rulingsOf(state),
    notes: [...state.notes],
    independence: independenceOf(state.settings),
    stop: state.stop && { ...state.stop, key: undefined },
    conclusions,
    gates: [...(proof?.verdicts ?? []), ...conclusions.flatMap(({ verdicts }) => verdicts)],
    requirements: proof?.requirements ?? [],
    findings: [...(proof?.findings ?? []), ...conclusions.flatMap(({ findings = [] }) => findings)],
    landed: status === "accepted" ? state.landing : undefined,
    next: nextCommand(state) || undefined,
  };
}

/** What changed, what was proved, the rulings, the cost and the next command. `full` makes it the receipt. */
export async function summaryText(location: Location, state: RunState, full = false): Promise<string> {
  const { run, status, reason, proof } = state;
  const head = `Run ${run} is ${status}.${reason ? ` ${reason}` : ""}`;
  const next = nextCommand(state) && `Next: ${nextCommand(state)}`;
  if (state.stop) return paragraphs(describeStop(state), head, next);
  const concluded = conclusionSections(location, state, full);
  if (buildsNothing(state))
    return paragraphs(
      sddOutcome(state)?.text,
      concluded,
      await staleSection(location, state),
      status !== "verified" && head,
      `Cost: ${totals(state)}.`,
      next,
    );
  const changed = await git(
    ["diff-tree", "-r", "-M", "--stat=100", `--stat-count=${full ? 1000 : 20}`, state.snapshot, refOf(run)],
    { cwd: location.root, allow: "any" },
  );
  const ofTasks = taskVerdicts(state);
  const unplanned = [...state.checkpoints.values()].flatMap(({ task, unplanned: files }) =>
    files.length ? `${task}: ${some(files)}` : [],
  );
  return paragraphs(
    head,
    state.why && `Flow: ${state.flow}. ${state.why}`,
    concluded,
    (full || !proof) && titled("Tasks", taskTable(state, full ? Infinity : 30)),
    titled("Changed", changed.replace(/^ /gm, "")),
    titled("Unplanned edits", some(unplanned, full ? Infinity : 10, "\n")),
    ...(proof || full
      ? proofSections(proof?.verdicts ?? [], ofTasks, full)
      : [titled("Gates", gateLines(red(ofTasks).slice(0, 5), true))]),
    requirementsSection(proof?.requirements ?? []),
    findingsSection(proof?.findings ?? []),
    proof && independenceOf(state.settings),
    sddOutcome(state)?.text,
    titled("Rulings made for you", bullets(rulingsOf(state).map(describeRuling))),
    full && titled("Notes", bullets([...state.notes])),
    `Cost: ${totals(state)}.${state.settings.sandbox ? "" : " The sandbox was off."}`,
    next,
  );
}

export const runAnswer = async (
  location: Location,
  state: RunState,
  json: boolean | undefined,
  exit = 0,
): Promise<Answer> =>
  json ? { json: runJson(state), text: "", exit } : { json: undefined, text: await summaryText(location, state), exit };
