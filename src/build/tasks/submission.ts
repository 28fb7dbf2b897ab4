import type { Commit } from "../../domain/job.ts";
import { matcher } from "../../domain/paths.ts";
import type { Task } from "../../domain/plan.ts";
import type { Claim } from "../../domain/result.ts";
import { openspecPath } from "../../domain/sdd.ts";
import { type Checkpoint, red, type Verdict } from "../../domain/verdict.ts";
import { bullets, paragraphs, some } from "../../domain/wording.ts";
import { checkOf, green, type TaskSubject } from "../../gates/check.ts";
import { missingProgram } from "../../gates/checker.ts";
import { NO_PROMISES, subjectOf } from "../../gates/gate.ts";
import { taskGates } from "../../gates/index.ts";
import { predecessors } from "../../plan/graph.ts";
import { isLockfile } from "../../workspace/packages/toolchains.ts";
import { describeVerdicts, signatureOf } from "../jobs/briefs.ts";
import type { Submission } from "../jobs/conversation.ts";
import { keep } from "../run.ts";
import type { Build } from "./all.ts";
import { combine, combineAll, type Merged, withLockfiles } from "./combine.ts";

/** Why a builder's work was sent back, and where it goes on from. */
export interface Refusal {
  feedback: string;
  /** Equal for the same error. */
  error: string;
  start: Commit;
  files: Commit;
}

/** Why this task may not change a path: it is an artifact, or another task that owns it is unfinished. */
export function trespass({ run, owners }: Build, task: Task, path: string): string | undefined {
  const { sdd } = run.state;
  if (sdd?.change && path.startsWith(`${openspecPath(sdd, "changes", sdd.change)}/`))
    return `${path} is one of the change's artifacts. Leave it: slipway ticks the task list.`;
  const all = owners(path);
  const other =
    all.includes(task) || isLockfile(path) ? undefined : all.find(({ id }) => !run.state.checkpoints.has(id));
  return (
    other &&
    `${path} belongs to task ${other.id}, which is not finished. Leave it, and build against its contract; say in \`risks\` if it needs a change.`
  );
}

async function refuseTrespass(
  build: Build,
  task: Task,
  { start, commit }: Submission<"builder">,
): Promise<Refusal | undefined> {
  const { repository } = build.run;
  const foreign = (await repository.changes(start, commit)).filter(({ path }) => trespass(build, task, path));
  if (!foreign.length) return undefined;
  const reasons = foreign.map(({ path }) => trespass(build, task, path) as string);
  const files = await repository.edit(
    commit,
    foreign.map(({ path, before }) => [path, before] as const),
    "Without other tasks' files",
  );
  return {
    feedback: `Your edits to these files were undone:\n${bullets(reasons.slice(0, 20))}`,
    error: signatureOf(reasons),
    start,
    files,
  };
}

const refuseConflict = (start: Commit, { commit, conflicts }: Merged): Refusal => ({
  feedback: `Another task has changed the same part of ${some(conflicts)}. Your workspace now holds its work and yours, with conflict markers. Keep what both sides meant, remove the markers and hand in again.`,
  error: `A conflict in ${some(conflicts)}`,
  start,
  files: commit,
});

const earlierCheckpoint = ({ run }: Build, { id }: Task): Checkpoint | undefined =>
  run.state.parent?.checkpoints.find(({ task }) => task === id);

/** A check that names a program which doesn't exist is the plan's fault, so the project's test command takes its place. */
async function withWorkingCheck({ run }: Build, subject: TaskSubject): Promise<TaskSubject> {
  const { task, commit } = subject;
  const program = task.check && missingProgram(await run.checker.run(commit, task.check));
  if (!program || program.includes("/") || !task.check?.split(/[\s;&|(]+/).includes(program)) return subject;
  const repaired = { ...task, check: undefined };
  const check = await checkOf(subject, repaired);
  if (!check) return subject;
  const ruling = {
    question: `The check \`${task.check}\` needs \`${program}\`, which doesn't exist. What checks the task?`,
    choice: `\`${check.command}\``,
    cost: "the task is checked less closely than planned",
  };
  run.journal.record({ type: "ruling", by: task.id, ruling });
  return { ...subject, task: repaired, check };
}

async function subjectFor(
  build: Build,
  planned: Task,
  basis: Commit,
  commit: Commit,
  { result }: Submission<"builder">,
  claims: Claim[],
): Promise<TaskSubject> {
  // With no plan, only the builder can tell a refactor from new behaviour. The reviewer must uphold it.
  const task = build.run.state.flow === "small" && result.proof ? { ...planned, proof: result.proof } : planned;
  const retests = task.proof === "same" ? [] : [...task.retests, ...result.retests];
  const { promised } = build.run.state;
  const subject = await subjectOf(build.run.checker, basis, commit, {
    ...NO_PROMISES,
    reproduction: promised?.reproduction ?? undefined,
    pins: promised?.pins,
    retests,
    claims,
    contracts: task.produces,
    stubs: task.stubs,
    earlier: earlierCheckpoint(build, task)?.files,
  });
  return withWorkingCheck(build, { ...subject, task, check: await checkOf(subject, task) });
}

/** Adds a task that passed its gates to the combined tree, one task at a time. */
async function checkpoint(
  build: Build,
  planned: Task,
  subject: TaskSubject,
  verdicts: Verdict[],
  { result }: Submission<"builder">,
): Promise<Refusal | undefined> {
  const { run, skeleton } = build;
  const { task, commit, base, promises } = subject;
  const ran = verdicts.some(({ gate, status }) => gate === "check" && status === "pass");
  const own = subject.check && ran ? await green(subject, subject.check.command) : undefined;
  const files = subject.files.map(({ path }) => path);
  const [owns, allowed] = [matcher(task.owns), matcher(task.retests)];
  const asked = matcher(result.retests);
  const earlier = earlierCheckpoint(build, task);
  const record = {
    task: task.id,
    commit,
    basis: base,
    summary: result.executive_summary,
    risks: result.risks,
    files: [...new Set([...(earlier?.files ?? []), ...files])],
    unplanned: files.filter((path) => !owns(path) && !isLockfile(path)),
    check: own?.run.evidence.command,
    passed:
      own?.run.tests &&
      [...own.passed].filter((key) => !subject.check?.whole || files.some((path) => key.startsWith(path))),
    claims: promises.claims,
    retests: subject.files.flatMap(({ path, before }) => (before && asked(path) && !allowed(path) ? path : [])),
    excused: task.proof !== planned.proof || undefined,
  };
  await keep(run, `tasks/${task.id.replaceAll("/", "%")}`, commit);
  return build.joining.add(async () => {
    const before = run.state.combined ?? skeleton;
    const merged =
      before === skeleton || before === base ? { commit, conflicts: [] } : await combine(run, before, commit, base);
    if (merged.conflicts.length) return refuseConflict(before, merged);
    await keep(run, "result", merged.commit);
    run.journal.record({ type: "checkpoint", checkpoint: record, combined: merged.commit });
    return undefined;
  });
}

/**
 * Judges a builder's work on top of its predecessors' candidates, and again whenever one of those is replaced. Gives
 * undefined once the task has its checkpoint. `park` is called if the verdict must wait for another builder.
 */
export async function judgeSubmission(
  build: Build,
  task: Task,
  submission: Submission<"builder">,
  claims: Claim[],
  park: () => void,
): Promise<Refusal | undefined> {
  const { run, candidates, skeleton } = build;
  const { start } = submission;
  const trespassed = await refuseTrespass(build, task, submission);
  if (trespassed) return trespassed;
  const work = await withLockfiles(run, start, submission.commit);
  const needed = predecessors(build.schedule.graph, task.id);

  for (;;) {
    const awaited = needed.filter((id) => !candidates.has(id));
    if (awaited.length) {
      run.journal.record({ type: "task", task: task.id, status: "waiting", reason: `for ${some(awaited, 3)}` });
      if (awaited.some((id) => build.needsAgent(id))) park();
    }
    const under = await Promise.all(needed.map((id) => candidates.latest(id)));
    const stand = async (): Promise<boolean> => (await Promise.all(under.map(({ stands }) => stands))).every(Boolean);
    run.journal.record({ type: "task", task: task.id, status: "checking" });
    const basis = await combineAll(run, skeleton, [start, ...under.map(({ commit }) => commit)]);
    const merged = basis === start ? { commit: work, conflicts: [] } : await combine(run, basis, work);
    if (merged.conflicts.length) {
      if (await stand()) return refuseConflict(basis, merged);
      continue;
    }

    const settle = candidates.offer(task.id, merged.commit);
    try {
      const subject = await subjectFor(build, task, basis, merged.commit, submission, claims);
      const verdicts = await taskGates(subject, build.plan.tasks.length === 1);
      if (!(await stand())) continue;
      run.journal.record({ type: "verdicts", verdicts });
      const failed = red(verdicts);
      if (!failed.length) return await checkpoint(build, task, subject, verdicts, submission);
      const moved =
        basis !== start && "Your workspace now holds the real code of the tasks that you consume, under your change.";
      const error = signatureOf(failed.map(({ gate, summary }) => `${gate}: ${summary}`));
      return { feedback: paragraphs(describeVerdicts(failed), moved), error, start: basis, files: merged.commit };
    } finally {
      settle(run.state.checkpoints.has(task.id));
    }
  }
}
