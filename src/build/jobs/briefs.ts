import { extname } from "node:path";
import { guidesFor } from "../../agents/guides.ts";
import type { Commit, Tier } from "../../domain/job.ts";
import { isGlob, isTestSide } from "../../domain/paths.ts";
import type { Contract, Plan, Task } from "../../domain/plan.ts";
import type { Verdict } from "../../domain/verdict.ts";
import { bullets, fenced, paragraphs, section, some } from "../../domain/wording.ts";
import type { RunState } from "../../journal/state.ts";
import type { Run } from "../run.ts";

const LARGEST_OUTLINE = 12_000;
const LARGEST_FILE = 8_000;
const LARGEST_FILES = 24_000;

export const requestSection = ({ request }: RunState): string =>
  section("The user's request", request && fenced(request));

export const rulingsSection = (rulings: Plan["rulings"]): string =>
  section(
    "Rulings: choices already made where the request is silent",
    bullets(rulings.map(({ question, choice }) => `${question} → ${choice}`)),
  );

export const goalSections = (plan: Plan): string =>
  paragraphs(section("Goal", plan.goal), section("Constraints", bullets(plan.constraints)));

/** Give `state` if the job reads the request. That holds a change's scenarios in full. */
export function requirementsSection(requirements: Plan["requirements"], state?: RunState): string {
  const scenarios = state?.sdd?.kind === "apply" ? state.sdd.scenarios : [];
  const titles = new Map(scenarios.map(({ text, title }) => [text, title]));
  return section("Requirements", bullets(requirements.map(({ id, text }) => `${id}: ${titles.get(text) ?? text}`)));
}

export const describeContract = ({ name, signature, examples }: Contract): string =>
  [
    signature?.includes(name) ? signature : [name, signature].filter(Boolean).join(": "),
    ...examples.map((example) => `example: ${example}`),
  ].join("\n");

/** A contract with the file that holds it, for code that will call it. */
export function describeProduct({ stubs, owns }: Task, contract: Contract): string {
  const homes = Object.entries(stubs).flatMap(([path, text]) => (text.includes(contract.name) ? path : []));
  return `${describeContract(contract)}\nin ${(homes.length ? homes : owns.filter((path) => !isTestSide(path))).join(", ")}`;
}

export const scaffoldSection = (scaffold: Plan["scaffold"]): string =>
  section("Files that the plan wrote for everyone", smallFiles(Object.entries(scaffold), LARGEST_FILE));

/** What all builders of a plan share. The small model gets less, and a very large plan's outline would cost more than it tells. */
export function sharedWithBuilders(state: RunState, plan: Plan): (tier: Tier) => string {
  const outline = bullets(plan.tasks.map(({ id, title, owns }) => `${id}: ${title} (${owns.join(", ")})`));
  const short = paragraphs(goalSections(plan), rulingsSection(plan.rulings));
  const full = paragraphs(
    requestSection(state),
    short,
    scaffoldSection(state.parent ? {} : plan.scaffold),
    section("The plan's tasks", plan.tasks.length > 1 && outline.length < LARGEST_OUTLINE && outline),
  );
  return (tier) => (tier === "small" ? short : full);
}

/** The words that say which guides a task needs. */
export const topicOf = ({ title, risk }: Task): string => [title, ...risk].join(" ");

const PROOFS = {
  new: "Your new tests must fail without your change and pass with it.",
  same: "This is a refactor: behaviour stays the same, and the existing tests must pass unchanged.",
  none: "This task needs no new test.",
};

function smallFiles(texts: Iterable<[string, string]>, room: number): string {
  const shown: string[] = [];
  const long: string[] = [];
  for (const [path, text] of texts) {
    if (text.length > Math.min(room, LARGEST_FILE)) long.push(path);
    else {
      room -= text.length;
      shown.push(`${path}:\n${fenced(text)}`);
    }
  }
  return paragraphs(...shown, long.length > 0 && `Too long to show here: ${some(long, 40)}`);
}

/** What a task owns. For one that may change any file, the files that its brief mentions. */
function likelyPaths(run: Run, task: Task, brief: string): string[] {
  const mentioned = (brief.match(/[\w@./-]*\w/g) ?? []).filter((word) => run.layout.files.has(word));
  return task.owns.includes(".") ? [...new Set(mentioned)] : task.owns;
}

async function ownedFiles(run: Run, paths: readonly string[], commit: Commit): Promise<string> {
  const named = paths.filter((path) => !isGlob(path)).slice(0, 40);
  const texts = await run.repository.read(commit, named);
  const absent = named.filter((path) => extname(path) && !texts.has(path) && !run.layout.files.has(path));
  return paragraphs(
    smallFiles(texts, LARGEST_FILES),
    absent.length > 0 && `Not there yet, and their folders may not be either: ${absent.join(", ")}`,
  );
}

/** Everything that a builder needs to write code in its first turn. */
export async function taskBrief(run: Run, plan: Plan, task: Task, text: string, commit: Commit): Promise<string> {
  const consumed = plan.tasks.flatMap((producer) =>
    producer.produces
      .filter(({ name }) => task.consumes.includes(name))
      .map((contract) => describeProduct(producer, contract)),
  );
  const { test } = await run.checker.commands(commit);
  const check = task.check ?? test;
  const likely = likelyPaths(run, task, text);
  const terms = [
    task.owns.includes(".") ? "You may change any file." : `You own: ${task.owns.join(", ")}`,
    check
      ? `slipway will check it with \`${check}\`${task.check ? "" : ", narrowed to your test files where it can be"}.`
      : "The project has no test command yet.",
    PROOFS[task.proof],
    ...(consumed.length ? ["slipway tries that against the real code that you consume, not against its stubs."] : []),
    ...(task.retests.length ? [`You may change or remove the existing tests in: ${task.retests.join(", ")}`] : []),
  ];
  return paragraphs(
    `# Task ${task.id}: ${task.title}`,
    text,
    bullets(terms),
    requirementsSection(
      plan.requirements.filter(({ id }) => task.covers.includes(id)),
      task.kind === "mechanical" ? undefined : run.state,
    ),
    section("What you must produce", bullets(task.produces.map(describeContract))),
    section("What you consume", bullets(consumed)),
    await run.knowledge.near(task.owns, likely.length ? likely : task.owns),
    guidesFor(run.guidance, task.owns, topicOf(task)),
    section("Your files as they stand", await ownedFiles(run, likely, commit)),
  );
}

export const describeVerdicts = (verdicts: readonly Verdict[]): string =>
  paragraphs(...verdicts.map(({ gate, summary, detail }) => paragraphs(`Gate \`${gate}\` failed. ${summary}`, detail)));

/** Equal for two failures that are the same error, although times and counts differ. */
export const signatureOf = (problems: readonly string[]): string =>
  problems
    .map((text) => text.replace(/\d+(\.\d+)? ?(s|min)\b/g, ""))
    .sort()
    .join("\n");
