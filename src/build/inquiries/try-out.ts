import type { Commit } from "../../domain/job.ts";
import type { Plan } from "../../domain/plan.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { requestSection } from "../jobs/briefs.ts";
import { Conversation } from "../jobs/conversation.ts";
import { diffSection } from "../jobs/packet.ts";
import { pageFor, publish, revise } from "../planning/approval.ts";
import { type Draft, draftOf } from "../planning/draft.ts";
import { planText } from "../planning/planner.ts";
import { untilApproved } from "../planning/stops.ts";
import { keep, type Run } from "../run.ts";

/** A quick, whole version of a feature, and the plan that it follows. */
export interface Prototype {
  plan: Plan;
  commit: Commit;
  /** What it does, and how to try it. */
  guide: string;
}

async function make(run: Run, round: number, plan: Plan, files?: Commit, comment?: string): Promise<Prototype> {
  const brief = (): string =>
    paragraphs(
      requestSection(run.state),
      section("The plan", planText(plan)),
      section("The user tried the prototype in your workspace, and asks", comment && fenced(comment)),
    );
  const { result, commit } = await Conversation.once(
    run,
    { name: `prototype/${round}`, role: "prototyper", prompt: "feature-prototyper", keep: "commit" },
    { tier: "middle", start: run.state.snapshot, files, brief },
  );
  return { plan, commit, guide: paragraphs(result.executive_summary, bullets(result.try)) };
}

/** The second stop: the user tries a prototype until it is right. A comment revises the plan too. */
export async function tryOut(run: Run, plan: Plan): Promise<Prototype | undefined> {
  const { state, journal } = run;
  if (await journal.step("unattended", async () => state.settings.yes)) {
    journal.note("Under --yes nobody would try a prototype, so none was made.");
    return undefined;
  }
  const tried = await untilApproved(
    run,
    "try-out",
    await make(run, 1, plan),
    async ({ commit, guide, plan: followed }, round) => {
      await keep(run, "result", commit);
      publish(run, followed);
      return {
        waits: "The prototype waits for you to try it.",
        page: paragraphs(
          round > 1 && (await pageFor(run, followed)),
          `\`slipway open ${state.run}\` gives an installed checkout of the prototype, and \`slipway diff\` shows it.`,
          guide,
          "Approving freezes the plan's interfaces, and builds the feature properly.",
        ),
      };
    },
    async (shown, comment, round) =>
      make(run, round + 1, await revise(run, `tried-${round}`, shown.plan, comment), shown.commit, comment),
  );
  publish(run, tried.plan);
  return tried;
}

/** A draft in which each builder sees its own part of the prototype. */
export function following(run: Run, plan: Plan, prototype: Prototype | undefined): Draft {
  const draft = draftOf(plan);
  if (!prototype) return draft;
  const title = "Your part of the prototype that the user approved. Keep its behaviour; its code is only a sketch";
  return {
    ...draft,
    briefOf: async (task) =>
      paragraphs(
        await draft.briefOf(task),
        await diffSection(run, title, run.state.snapshot, prototype.commit, task.owns),
      ),
  };
}
