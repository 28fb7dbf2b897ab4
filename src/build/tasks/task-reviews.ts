import type { Commit } from "../../domain/job.ts";
import type { Task } from "../../domain/plan.ts";
import type { Finding } from "../../domain/result.ts";
import { DEFAULT_JOBS } from "../../domain/settings.ts";
import { type Checkpoint, red } from "../../domain/verdict.ts";
import { bullets, paragraphs, section } from "../../domain/wording.ts";
import { judge, NO_PROMISES, subjectOf } from "../../gates/gate.ts";
import { taskChecks } from "../../gates/task-checks.ts";
import { testText } from "../../gates/test-text.ts";
import { linesOf } from "../../plan/schedule.ts";
import { describeContract } from "../jobs/briefs.ts";
import { Conversation } from "../jobs/conversation.ts";
import { accountSections, diffSection, guideSections } from "../jobs/packet.ts";
import type { Mutating } from "../proving/mutating.ts";
import { sensitiveAreas } from "../risk.ts";
import type { Build } from "./all.ts";
import { combineAll, withLockfiles } from "./combine.ts";

/** Neighbouring tasks share a reviewer up to this many planned lines. */
const SHARED_LINES = { usual: 200, largePlan: 400 };

export interface TaskReview {
  findings: Finding[];
  /** The reviewer's own mends, which passed the tasks' checks. */
  mend?: Commit;
}

export function neighbours(tasks: readonly Task[], lines = SHARED_LINES.largePlan): Task[][] {
  const groups: Task[][] = [];
  for (const task of tasks) {
    const last = groups.at(-1);
    if (last && [...last, task].reduce((sum, one) => sum + linesOf(one), 0) <= lines) last.push(task);
    else groups.push([task]);
  }
  return groups;
}

/** A shared reviewer reads one task after another while the run waits, so only small tasks share, or those of a large plan. */
export const reviewGroups = (tasks: readonly Task[]): Task[][] =>
  neighbours(tasks, tasks.length > DEFAULT_JOBS ? SHARED_LINES.largePlan : SHARED_LINES.usual);

function risksOf({ run }: Build, task: Task): string[] {
  const checkpoint = run.state.checkpoints.get(task.id) as Checkpoint;
  return [
    ...sensitiveAreas(task, checkpoint.files),
    ...(task.consumes.length ? [`a seam: it uses ${task.consumes.join(", ")} from another task`] : []),
    ...(checkpoint.unplanned.length ? ["an unplanned edit"] : []),
    ...(run.state.tasks.get(task.id)?.verdicts.get("mutation")?.notes?.length
      ? ["a planted fault that its tests missed"]
      : []),
  ];
}

async function review(build: Build, tasks: Task[]): Promise<TaskReview> {
  const { run } = build;
  const checkpoints = tasks.map(({ id }) => run.state.checkpoints.get(id) as Checkpoint);
  const ids = tasks.map(({ id }) => id);
  const start = await combineAll(
    run,
    build.skeleton,
    checkpoints.map(({ commit }) => commit),
  );
  const describe = async (task: Task, { basis, commit }: Checkpoint): Promise<string> =>
    paragraphs(
      `# Task ${task.id}: ${task.title}`,
      await build.briefOf(task),
      section("Why it is reviewed", bullets(risksOf(build, task))),
      section("Its contracts", bullets(task.produces.map(describeContract))),
      await diffSection(run, "Its change", basis, commit),
    );
  const brief = async (): Promise<string> =>
    paragraphs(
      ...(await Promise.all(tasks.map((task, i) => describe(task, checkpoints[i] as Checkpoint)))),
      accountSections(run, ids),
      await guideSections(run, tasks, build.skeleton, start),
    );
  const guardWrite = (path: string): string | undefined => {
    const owners = build.owners(path);
    return owners.length && !owners.some((owner) => tasks.includes(owner))
      ? `${path} belongs to task ${owners[0]?.id}. Report the fault and leave the file.`
      : undefined;
  };
  const assignment = {
    name: `review/${ids[0]}`,
    role: "reviewer",
    task: ids[0],
    prompt: "task-reviewer",
    shared: build.shared,
    keep: "commit",
    priority: 0,
    guardWrite,
  } as const;
  const { result, commit } = await Conversation.once(run, assignment, { tier: "middle", start, brief });

  const mend = await run.journal.step(`mend/${ids[0]}`, async () => {
    if (commit === start || !result.findings.length) return undefined;
    const mended = await withLockfiles(run, start, commit);
    const subject = await subjectOf(run.checker, start, mended, { ...NO_PROMISES, checkpoints });
    return red(await judge({ testText, checks: (one) => taskChecks(one, "own") }, subject)).length ? undefined : mended;
  });
  return {
    findings: result.findings.map((finding) => ({ ...finding, mended: finding.mended && mend !== undefined })),
    mend,
  };
}

/** Reviews risky tasks while others still build. A plan of one task has only its final review. */
export function reviewTasks(build: Build, mutating: Mutating): Promise<TaskReview[]> {
  const { run, plan, candidates } = build;
  if (plan.tasks.length === 1) return Promise.resolve([]);
  return Promise.all(
    reviewGroups(plan.tasks).map(async (group) => {
      await Promise.all(group.map(({ id }) => candidates.checkpoint(id)));
      await mutating.seen(group);
      const risky = await run.journal.step(`risky/${group[0]?.id}`, async () =>
        group
          .filter((task) => !run.state.checkpoints.get(task.id)?.inherited && risksOf(build, task).length)
          .map(({ id }) => id),
      );
      return risky.length
        ? review(
            build,
            group.filter(({ id }) => risky.includes(id)),
          )
        : { findings: [] };
    }),
  );
}
