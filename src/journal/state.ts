import type { Conclusion } from "../domain/conclusion.ts";
import type { Entry, Event, JobStarted, Landing, Started, Status, Stop, TaskStatus, Turning } from "../domain/event.ts";
import { ANSWERING } from "../domain/flows.ts";
import { type Commit, NO_TOKENS, type Tokens, type Work } from "../domain/job.ts";
import type { Plan, Ruling } from "../domain/plan.ts";
import { addTokens } from "../domain/prices.ts";
import type { Checkpoint, Promised, Verdict } from "../domain/verdict.ts";

export interface JobState extends JobStarted {
  startedAt: number;
  /** When the agent began its current turn; absent while it waits for a verdict. */
  workingSince?: number;
  /** When its latest turn began. */
  turnAt: number;
  /** Seconds in finished turns. */
  seconds: number;
  ended: boolean;
  /** Its latest use of a tool, where the driver can see that. */
  doing?: string;
  /** Absent where the agent reports no dollars. */
  usd?: number;
  tokens: Tokens;
}

export interface TaskState {
  status: TaskStatus;
  reason?: string;
  jobs: JobState[];
  /** The latest verdict of each gate. */
  verdicts: Map<string, Verdict>;
}

/** A run, as its journal tells it. */
export interface RunState extends Started {
  status: Status;
  reason?: string;
  startedAt: number;
  /** Seconds spent running, before `runningSince`. */
  seconds: number;
  runningSince?: number;
  lastAt: number;
  /** The flow that resuming starts from. `flow` is the one that this has led to. */
  entry: string;
  /** The flows that it has turned to. */
  turnings: string[];
  /** Work of a smaller flow that the run goes on from. */
  carried?: Commit;
  promised?: Promised;
  /** Why the run follows its flow, unless the user chose it. */
  why?: string;
  stop?: Stop;
  plan?: Plan;
  critical: string[];
  rulings: Map<string, Ruling & { by: string }>;
  notes: Set<string>;
  steps: Map<string, unknown>;
  /** What unfinished jobs left, by step. */
  saved: Map<string, { work: Work; result?: unknown }>;
  /** Unusable replies, by step. */
  strikes: Map<string, string[]>;
  tasks: Map<string, TaskState>;
  jobs: Map<string, JobState>;
  checkpoints: Map<string, Checkpoint>;
  /** All checkpoints so far, merged. */
  combined?: Commit;
  proof?: Extract<Event, { type: "proof" }>;
  /** By title. */
  conclusions: Map<string, Conclusion>;
  landing?: Landing;
  usd?: number;
  /** The tokens for which no dollars were reported. */
  unpriced?: Tokens;
  notional: boolean;
}

export function begin({ at, type: _, ...started }: Extract<Entry, { type: "started" }>): RunState {
  return {
    ...started,
    entry: started.flow,
    turnings: [],
    promised: started.parent?.promised,
    status: "running",
    startedAt: at,
    seconds: 0,
    runningSince: at,
    lastAt: at,
    critical: [],
    rulings: new Map(),
    notes: new Set(),
    steps: new Map(),
    saved: new Map(),
    strikes: new Map(),
    tasks: new Map(),
    jobs: new Map(),
    checkpoints: new Map(),
    conclusions: new Map(),
    notional: false,
  };
}

function endTurn(job: JobState | undefined, at: number): void {
  if (job?.workingSince === undefined) return;
  job.seconds += (at - job.workingSince) / 1000;
  job.workingSince = undefined;
}

function markBuilding(state: RunState, job: JobState | undefined): void {
  if (job?.role === "builder")
    Object.assign(state.tasks.get(job.task ?? "") ?? {}, { status: "building", reason: undefined });
}

function turn(state: RunState, { flow, why, carried, sdd, request }: Turning): void {
  Object.assign(state, { flow, why }, sdd && { sdd, request });
  state.turnings.push(flow);
  if (!carried) return;
  Object.assign(state, { carried, entry: flow, plan: undefined, combined: undefined });
  for (const old of [state.steps, state.saved, state.strikes, state.tasks, state.checkpoints]) old.clear();
}

/** Folds one more entry into the state. */
export function apply(state: RunState, entry: Entry): void {
  const job = "job" in entry ? state.jobs.get(entry.job) : undefined;
  switch (entry.type) {
    case "settings":
      state.settings = entry.settings;
      break;
    case "status": {
      // A run that is taken over was last known to be running at its last entry, not now.
      const until = entry.status === "running" ? state.lastAt : entry.at;
      if (state.runningSince !== undefined) state.seconds += (until - state.runningSince) / 1000;
      state.runningSince = entry.status === "running" ? entry.at : undefined;
      state.status = entry.status;
      state.reason = entry.reason;
      break;
    }
    case "flow":
      turn(state, entry);
      break;
    case "promised":
      state.promised = entry.promised;
      break;
    case "attached":
      state.attachments = [...state.attachments, entry.file];
      break;
    case "step":
      state.steps.set(entry.key, entry.value);
      if (state.stop?.key === entry.key) state.stop = undefined;
      break;
    case "stop":
      state.stop = entry.stop;
      break;
    case "planned":
      state.plan = entry.plan;
      state.critical = entry.critical;
      state.tasks = new Map(
        entry.plan.tasks.map(({ id }) => [
          id,
          state.tasks.get(id) ?? { status: "pending", jobs: [], verdicts: new Map() },
        ]),
      );
      break;
    case "ruling":
      state.rulings.set(`${entry.by} ${entry.ruling.question}`, { ...entry.ruling, by: entry.by });
      break;
    case "note":
      state.notes.add(entry.text);
      break;
    case "task":
      Object.assign(state.tasks.get(entry.task) ?? {}, { status: entry.status, reason: entry.reason });
      break;
    case "job-started": {
      const started = {
        ...entry,
        startedAt: entry.at,
        workingSince: entry.at,
        turnAt: entry.at,
        seconds: 0,
        ended: false,
        tokens: { ...NO_TOKENS },
      };
      state.jobs.set(entry.job, started);
      state.tasks.get(entry.task ?? "")?.jobs.push(started);
      markBuilding(state, started);
      break;
    }
    case "job-turn":
      Object.assign(job ?? {}, { key: entry.key, start: entry.start, workingSince: entry.at, turnAt: entry.at });
      markBuilding(state, job);
      break;
    case "doing":
      if (job) job.doing = entry.text;
      break;
    case "job-handed":
      endTurn(job, entry.at);
      break;
    case "job-ended":
      endTurn(job, state.lastAt);
      if (job) job.ended = true;
      break;
    case "saved":
      state.saved.set(entry.key, entry);
      break;
    case "strike":
      state.strikes.set(entry.key, [...(state.strikes.get(entry.key) ?? []), entry.problem]);
      break;
    case "spend":
      for (const payer of [state, job]) if (payer && entry.usd !== undefined) payer.usd = (payer.usd ?? 0) + entry.usd;
      state.notional ||= entry.notional ?? false;
      if (entry.usd === undefined) state.unpriced = addTokens(state.unpriced ?? NO_TOKENS, entry.tokens);
      if (job) job.tokens = addTokens(job.tokens, entry.tokens);
      break;
    case "verdicts":
      for (const verdict of entry.verdicts) state.tasks.get(verdict.task ?? "")?.verdicts.set(verdict.gate, verdict);
      break;
    case "checkpoint":
      state.checkpoints.set(entry.checkpoint.task, entry.checkpoint);
      state.combined = entry.combined;
      Object.assign(state.tasks.get(entry.checkpoint.task) ?? {}, { status: "done", reason: undefined });
      break;
    case "proof":
      state.proof = entry;
      break;
    case "conclusion":
      state.conclusions.set(entry.conclusion.title, entry.conclusion);
      break;
    case "landing":
      state.landing = entry.landing;
      break;
  }
  state.lastAt = entry.at;
}

/** Whether the run's work is an answer or a change's artifacts, so that it never has anything to accept. */
export const buildsNothing = ({ sdd, flow }: RunState): boolean =>
  sdd ? sdd.kind !== "apply" : ANSWERING.includes(flow);

/** Whether the run still holds work that the user has neither taken nor dropped. */
export const isOpen = (state: RunState): boolean =>
  !["accepted", "discarded", ...(buildsNothing(state) ? ["verified", "failed"] : [])].includes(state.status);

/** The latest files of each task that was begun and not finished. */
export function unfinishedWork(state: RunState): Record<string, Commit> {
  const latest = new Map(Object.entries(state.parent?.unfinished ?? {}));
  for (const { role, task = "", key } of state.jobs.values()) {
    const work = (state.steps.get(key) as Work | undefined) ?? state.saved.get(key)?.work;
    if (role === "builder" && work) latest.set(task, work.commit);
  }
  return Object.fromEntries([...latest].filter(([task]) => !state.checkpoints.has(task)));
}

/** Every choice made for the user, with who made it. */
export const rulingsOf = (state: RunState): (Ruling & { by: string })[] => [
  ...(state.plan?.rulings ?? []).map((ruling) => ({ ...ruling, by: "plan" })),
  ...state.rulings.values(),
];

export const refOf = (run: string, name = "result"): string => `refs/slipway/${run}/${name}`;
