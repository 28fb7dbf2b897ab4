import { prompt } from "../../agents/roles.ts";
import { Failure } from "../../domain/errors.ts";
import type { Tier } from "../../domain/job.ts";
import type { Task } from "../../domain/plan.ts";
import type { Claim } from "../../domain/result.ts";
import { clip, paragraphs } from "../../domain/wording.ts";
import { waitsFor } from "../../plan/graph.ts";
import { mayGrow, Outgrown } from "../growth.ts";
import { taskBrief } from "../jobs/briefs.ts";
import { Conversation, type Submission } from "../jobs/conversation.ts";
import { seekConsent } from "../planning/stops.ts";
import type { Build } from "./all.ts";
import { combine, combineAll } from "./combine.ts";
import { judgeSubmission, type Refusal, trespass } from "./submission.ts";
import { isTestFirst, testFirst } from "./test-first.ts";

/** The tier of each attempt. The small model gets one; any other gets its first verdict in the same conversation. */
const ATTEMPTS: Record<Tier, Tier[]> = {
  small: ["small", "middle", "middle", "top"],
  middle: ["middle", "middle", "top", "top"],
  top: ["top", "top", "top", "top"],
};

/** What a builder goes on from. */
type Standing = Pick<Refusal, "start" | "files"> & { feedback?: string };

export const SAME_ERROR_LIMIT = 3;
const MOST_CONSENTS = 2;

/** A claim stands until its command passes: leaving it out of a later result doesn't withdraw it. */
export const withClaims = (older: readonly Claim[], newer: readonly Claim[]): Claim[] => [
  ...older.filter(({ claim }) => !newer.some((one) => one.claim === claim)),
  ...newer,
];

function refuseStop({ run }: Build, task: Task, { result, start, commit }: Submission<"builder">, tier: Tier): Refusal {
  const said = clip(result.executive_summary, 1000);
  if (result.status === "blocked" && tier !== "small") {
    run.journal.record({
      type: "ruling",
      by: task.id,
      ruling: {
        question: said,
        choice: "The builder takes the most conventional reading",
        cost: "the task is built again",
      },
    });
  }
  const feedback = `The last result had status "${result.status}", saying: "${said}". Nobody can answer during the run. Take the most conventional reading, record it under \`rulings\`, and finish the task.`;
  return { feedback, error: `The builder stopped (${result.status}): ${said}`, start, files: commit };
}

/** A task's life: wait, build, be judged, and try again a bounded number of times. Returns once it has a checkpoint. */
export async function buildTask(build: Build, task: Task): Promise<void> {
  const { run, plan, schedule, candidates } = build;
  const waited = await Promise.all(waitsFor(schedule.graph, task.id).map((id) => candidates.checkpoint(id)));
  const text = await build.briefOf(task);
  const first = await combineAll(run, build.skeleton, waited);
  const earlier = run.state.parent?.unfinished[task.id];
  const carried = earlier ? await combine(run, first, earlier) : undefined;
  const begun = carried && !carried.conflicts.length ? carried.commit : first;
  const builder = new Conversation(run, {
    name: `build/${task.id}`,
    role: "builder",
    task: task.id,
    keep: "commit",
    shared: (tier) => paragraphs(build.shared(tier), mayGrow(run.state) && prompt("builder-growing")),
    addition: (tier) => (tier === "small" ? "builder-small" : run.state.flow === "small" ? "builder-alone" : undefined),
    priority: schedule.remaining.get(task.id),
    guardWrite: (path) => trespass(build, task, path),
  });

  let consents = 0;
  const ask = async (tier: Tier, { start, files, feedback }: Standing): Promise<Submission<"builder">> => {
    const handed = await builder.ask({
      tier,
      start,
      files,
      feedback,
      brief: () => taskBrief(run, plan, task, text, files),
    });
    const { larger, consent } = handed.result;
    if (larger && mayGrow(run.state)) throw new Outgrown(larger, handed.commit);
    if (!consent || ++consents > MOST_CONSENTS) return handed;
    builder.park();
    return ask(tier, { start, files: handed.commit, feedback: await seekConsent(run, task.id, consents, consent) });
  };

  const errors: string[] = [];
  let claims: Claim[] = [];
  let refusal: Refusal | undefined;
  try {
    const tiers = ATTEMPTS[schedule.tiers.get(task.id) ?? "middle"];
    const opening = isTestFirst(run, task)
      ? await testFirst(run, task, begun, (files, feedback) => ask(tiers[0] as Tier, { start: first, files, feedback }))
      : { files: begun };
    for (const [attempt, tier] of tiers.entries()) {
      const submission = await ask(tier, refusal ?? { ...opening, start: first });
      const { result } = submission;
      claims = withClaims(claims, result.claims);
      refusal = await run.journal.step(`verdict/${task.id}/${attempt + 1}`, async () => {
        for (const ruling of result.rulings) run.journal.record({ type: "ruling", by: task.id, ruling });
        const stopped = result.status === "blocked" || result.status === "failed";
        const judged = stopped
          ? refuseStop(build, task, submission, tier)
          : await judgeSubmission(build, task, submission, claims, () => builder.park());
        if (judged) run.journal.record({ type: "task", task: task.id, status: "refused", reason: judged.error });
        return judged;
      });
      if (!refusal) return;
      errors.push(refusal.error);
      if (errors.filter((error) => error === refusal?.error).length >= SAME_ERROR_LIMIT) break;
    }
    throw new Failure(`Refused ${errors.length} times. ${errors.at(-1)}`);
  } finally {
    const last =
      refusal && !run.signal.aborted
        ? `Refused, and no attempt is left. Your work is saved, and you are done.\n\n${refusal.feedback}`
        : undefined;
    // The next tasks needn't wait for this agent to wind down; the run does, before it ends.
    void builder
      .close(
        run.state.checkpoints.has(task.id)
          ? `Accepted: every gate passed${task.consumes.length ? ", on the real code of all that your task consumes" : ""}. You are done.`
          : last,
      )
      .catch(run.halt);
  }
}
