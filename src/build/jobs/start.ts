import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import type { AgentEvent, Session } from "../../agents/agent.ts";
import { modelFor } from "../../agents/models.ts";
import { prompt, schemaFor } from "../../agents/roles.ts";
import { Halt } from "../../domain/errors.ts";
import type { Commit, Effort, Keep, Role, Tier, Work } from "../../domain/job.ts";
import { charged } from "../../domain/prices.ts";
import { bullets, clip, count, dollars, paragraphs, section } from "../../domain/wording.ts";
import type { JobState } from "../../journal/state.ts";
import { type Database, openDatabase } from "../../workspace/database.ts";
import { SetupError } from "../../workspace/packages/installs.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Owned, Run } from "../run.ts";

/** What stays the same through a conversation. */
export interface Assignment<R extends Role = Role> {
  /** Names its steps in the journal, so it must be the same after a restart. */
  name: string;
  role: R;
  task?: string;
  /** The file in `prompts/`, if not the role's own. */
  prompt?: string;
  /** A further file in `prompts/` for jobs of some tiers. */
  addition?(tier: Tier): string | undefined;
  /** What must be read before the role's prompt. */
  preface?(): string | undefined;
  /** Added to the prime. */
  shared?(tier: Tier): string;
  keep: Keep;
  /** The more urgent job gets a slot first. By default a job goes ahead of all builders. */
  priority?: number;
  guardWrite?(path: string): string | undefined;
}

export interface Turn {
  tier: Tier;
  effort?: Effort;
  /** The commit that the job's change is measured from. */
  start: Commit;
  /** What the workspace should hold, if more than `start`. */
  files?: Commit;
  /** Files to add that must stay out of git. */
  lay?: Record<string, string>;
  /** The whole brief, for an agent that starts now. */
  brief(): Promise<string> | string;
  /** The answer to the result before. */
  feedback?: string;
}

/** A job that has an agent and a workspace. */
export interface LiveJob {
  job: JobState;
  session: Session;
  workspace: Workspace;
  database: Database;
}

export function overBudget({ state }: Run): Halt | undefined {
  const { budget } = state.settings;
  return charged(state) >= budget ? new Halt("paused", `The budget of ${dollars(budget)} is spent.`) : undefined;
}

function hear(run: Run, job: string, event: AgentEvent): void {
  if (event.type === "spend") {
    const { closing, ...spend } = event;
    run.journal.record({ ...spend, job, notional: run.notional || undefined });
    // Only a new request is stopped: the end of a response may bring a result, which is already paid for.
    const halt =
      !closing && event.tokens.input + event.tokens.cacheRead + event.tokens.cacheWrite > 0 && overBudget(run);
    if (halt) run.halt(halt);
  } else if (event.type === "inline") {
    const { settings, jobs } = run.state;
    const { role } = jobs.get(job) as JobState;
    const { inline = [] } = settings;
    if (!inline.includes(role))
      run.journal.record({ type: "settings", settings: { ...settings, inline: [...inline, role] } });
  } else if (event.type === "doing") {
    run.journal.record({ type: "doing", job, text: clip(run.secrets.redact(event.text), 200) });
  } else {
    const size = run.slots.throttle();
    if (size)
      run.journal.note(`The provider is limiting the rate, so now at most ${count(size, "agent")} will work at once.`);
  }
}

/** A job can start without its packages: it may be there to mend the manifest, and its checks will say what is wrong. */
export async function installFor(run: Pick<Owned, "pool">, workspace: Workspace, commit: Commit): Promise<void> {
  await run.pool.install(workspace, commit).catch((error) => {
    if (!(error instanceof SetupError)) throw error;
  });
}

function attach({ state }: Run, workspace: Workspace): string {
  const copies = state.attachments.map((file) => {
    const copy = join(workspace.tmp, "attachments", basename(file));
    cpSync(file, copy);
    return copy;
  });
  return section("Files that the user attached to the request", bullets(copies));
}

/** The user's prompt for a role is for its usual work, not for a side job such as ruling on hidden tests. */
const isUsual = ({ prompt: name }: Assignment): boolean => !name || name.startsWith("sdd/");

/** Gives an agent a workspace and a job. `saved` is what an earlier job for the same step left. */
export async function startJob(
  run: Run,
  assignment: Assignment,
  key: string,
  turn: Turn,
  feedback: string | undefined,
  saved: Work | undefined,
): Promise<LiveJob> {
  const { role, task, keep } = assignment;
  const { settings } = run.state;
  const files = saved?.commit ?? turn.files ?? turn.start;
  const workspace = await run.pool.take(files);
  if (keep !== "nothing") await installFor(run, workspace, files);
  await workspace.lay({ ...turn.lay, ...saved?.apart });
  const database = await openDatabase(run.shell, workspace, keep === "nothing" ? undefined : settings.database);
  if (role === "qa") run.shell.seal(workspace);

  const resumed =
    saved &&
    keep !== "nothing" &&
    "An earlier agent stopped part-way through this job. Its work is in the workspace: look at it before you go on.";
  const addition = assignment.addition?.(turn.tier);
  const prime = paragraphs(
    assignment.preface?.(),
    isUsual(assignment) && role in run.guidance.prompts
      ? run.guidance.prompts[role]
      : prompt(assignment.prompt ?? role),
    addition && prompt(addition),
    prompt("ground-rules"),
    await run.knowledge.general(),
    assignment.shared?.(turn.tier),
  );
  const standing = section("Where this job stands", paragraphs(resumed, feedback));
  const brief = paragraphs(
    standing && 'This job was begun earlier. "Where this job stands", below, says what is left.',
    await turn.brief(),
    attach(run, workspace),
    standing,
  );
  const id = `${run.state.run}/${role}-${run.state.jobs.size + 1}`;
  const { model, effort } = modelFor(settings, role, turn.tier, turn.effort);
  run.journal.record({
    type: "job-started",
    job: id,
    key,
    role,
    task,
    tier: turn.tier,
    model,
    workspace: workspace.home,
    start: turn.start,
    keep,
  });
  const session = run.agent.open({
    id,
    role,
    task,
    model,
    effort,
    prime: run.secrets.redact(prime),
    brief: run.secrets.redact(brief),
    schema: schemaFor(role),
    workspace,
    writes: keep !== "nothing",
    env: { ...database.env, SLIPWAY_ROLE: role, ...(task && { SLIPWAY_TASK: task }) },
    signal: run.signal,
    guardWrite: (path) => assignment.guardWrite?.(path),
    report: (event) => hear(run, id, event),
  });
  return { job: run.state.jobs.get(id) as JobState, session, workspace, database };
}
