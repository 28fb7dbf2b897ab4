import { guidesFor } from "../../agents/guides.ts";
import type { Commit } from "../../domain/job.ts";
import type { Plan, Task } from "../../domain/plan.ts";
import { bullets, fenced, paragraphs, section, some } from "../../domain/wording.ts";
import { rulingsOf } from "../../journal/state.ts";
import { LOCKFILES } from "../../workspace/packages/toolchains.ts";
import type { Run } from "../run.ts";
import { goalSections, requestSection, requirementsSection, rulingsSection, topicOf } from "./briefs.ts";

const LARGEST_DIFF = 200_000;

/** What was asked for, with no word from any builder. Without a request, the plan's briefs are all that says so. */
export function intentSections({ state }: Run, plan: Plan): string {
  const briefs = state.request
    ? []
    : (state.plan ?? plan).tasks.slice(0, 200).map(({ title, brief }) => `${title}: ${brief}`);
  return paragraphs(
    requestSection(state),
    goalSections(plan),
    requirementsSection(plan.requirements, state),
    section("What the plan asks for", bullets(briefs)),
    rulingsSection(plan.rulings),
  );
}

const NO_LOCKFILES = LOCKFILES.map((name) => `:(exclude,glob)**/${name}`);

/** Lines added and removed, without lockfiles. */
export async function changedLines({ repository }: Run, from: Commit, to: Commit): Promise<number> {
  const counts = await repository.diff(from, to, ["--shortstat"], [".", ...NO_LOCKFILES]);
  return [...counts.matchAll(/(\d+) (insertion|deletion)/g)].reduce((sum, [, lines]) => sum + Number(lines), 0);
}

export async function diffSection(
  { repository }: Run,
  title: string,
  from: Commit,
  to: Commit,
  paths = ["."],
): Promise<string> {
  const patch = await repository.diff(from, to, ["-p"], [...paths, ...NO_LOCKFILES]);
  if (patch.length <= LARGEST_DIFF)
    return section(
      title,
      paragraphs(patch ? fenced(patch, "diff") : "No file was changed.", "Lockfiles are left out."),
    );
  const stat = await repository.diff(from, to, ["--stat=200", "--stat-count=500"]);
  return section(
    title,
    paragraphs(
      `It is too large to show whole. Read the rest with \`git diff ${from} ${to} -- PATH\`.`,
      fenced(stat),
      fenced(patch.slice(0, LARGEST_DIFF / 2), "diff"),
    ),
  );
}

/** The guides for what a change touches. */
export async function guideSections(run: Run, tasks: readonly Task[], from: Commit, to: Commit): Promise<string> {
  const paths = (await run.repository.changes(from, to)).map(({ path }) => path);
  return guidesFor(run.guidance, paths, tasks.map(topicOf).join(" "));
}

/** What the builders said and what slipway saw, for these tasks. */
export function accountSections({ state }: Run, tasks: readonly string[]): string {
  const accounts = tasks.slice(0, 200).flatMap((id) => {
    const checkpoint = state.checkpoints.get(id);
    if (!checkpoint) return [];
    const verdicts = [...(state.tasks.get(id)?.verdicts.values() ?? [])].filter(({ gate }) =>
      ["check", "red-green", "mutation"].includes(gate),
    );
    return [
      `${id}. Its builder, who may have had only stubs of other tasks, says: ${checkpoint.summary}`,
      ...checkpoint.risks.map((risk) => `Risk, says its builder: ${risk}`),
      ...(checkpoint.unplanned.length
        ? [`Unplanned edits, to files that it doesn't own: ${some(checkpoint.unplanned, 30)}`]
        : []),
      ...verdicts.flatMap(({ gate, status, summary, notes = [] }) => [
        `slipway's ${gate} gate, on the real code (${status}): ${summary}`,
        ...notes.filter((note) => note.startsWith("Survivor")),
      ]),
    ].join("\n");
  });
  const choices = rulingsOf(state).filter(({ by }) => tasks.includes(by));
  return paragraphs(
    section("The tasks", bullets(accounts)),
    section(
      "Choices that builders made",
      bullets(choices.map(({ by, question, choice }) => `${by}: ${question} → ${choice}`)),
    ),
  );
}
