import { isDeepStrictEqual } from "node:util";
import type { Parent } from "../domain/event.ts";
import { isTestSide } from "../domain/paths.ts";
import type { Plan, Task } from "../domain/plan.ts";
import { paragraphs } from "../domain/wording.ts";

const PREFACE = "The user has since amended the request. Where anything else disagrees, even an example, this holds:";

const BUILT = "This task is already built, in your workspace. Change only what the amendment needs.";

export const amendedRequest = (request: string, words: string): string => paragraphs(request.trimEnd(), PREFACE, words);

/** The requirements that an amendment names by id. An id that is an ordinary word counts only before a colon. */
function namedIn(words: string, plan: Plan): string[] {
  const ids = new Set([...plan.requirements.map(({ id }) => id), ...plan.tasks.flatMap(({ covers }) => covers)]);
  const tokens = new Set(words.split(/[^\p{L}\p{N}_./-]+/u).map((token) => token.replace(/[./-]+$/, "")));
  const labels = words.split("\n").map((line) => line.slice(0, line.indexOf(": ")).trim());
  return [...ids].filter((id) => labels.includes(id) || (/\p{L}.*\d/u.test(id) && tokens.has(id)));
}

/** A task that is built again may rewrite the tests that it wrote the first time. */
function reopened(task: Task, { checkpoints }: Parent): Task {
  const written = checkpoints.find((checkpoint) => checkpoint.task === task.id)?.files.filter(isTestSide) ?? [];
  return written.length
    ? {
        ...task,
        proof: task.proof === "same" ? "new" : task.proof,
        retests: [...new Set([...task.retests, ...written])],
      }
    : task;
}

/** The amended plan, where it takes no planner to tell which tasks the words touch. */
export function amendByRule(parent: Parent, plan: Plan): Plan | undefined {
  const { words } = parent;
  const named = namedIn(words, plan);
  const isTouched = (task: Task): boolean => task.owns.includes(".") || task.covers.some((id) => named.includes(id));
  if (!plan.tasks.some(isTouched)) return undefined;
  const briefOf = ({ id, brief, title }: Task): string =>
    parent.checkpoints.some(({ task }) => task === id)
      ? paragraphs(BUILT, PREFACE, words, "Its brief before that:", brief ?? title)
      : amendedRequest(brief ?? title, words);
  // An example may show the old behaviour. It stays only where a consumer has nothing else to go by.
  const contractsOf = ({ produces, stubs }: Task): Task["produces"] =>
    produces.map((contract) =>
      !Object.keys(stubs).length && plan.tasks.some(({ consumes }) => consumes.includes(contract.name))
        ? contract
        : { ...contract, examples: [] },
    );
  const rebuild = (task: Task): Task =>
    reopened({ ...task, brief: briefOf(task), produces: contractsOf(task) }, parent);
  return {
    ...plan,
    requirements: plan.requirements.map(({ id, text }) => ({
      id,
      text: named.includes(id) ? `${text} Amended: ${words}` : text,
    })),
    tasks: plan.tasks.map((task) => (isTouched(task) ? rebuild(task) : task)),
  };
}

/** The plan with its requirements as the user edited them. One that it never had is added. */
export function withEdits({ edits = [] }: Parent, plan: Plan): Plan {
  const texts = new Map([...plan.requirements, ...edits].map(({ id, text }) => [id, text]));
  const stays = (id: string): boolean => !edits.some((edit) => edit.id === id && !edit.text);
  return {
    ...plan,
    requirements: [...texts].flatMap(([id, text]) => (text ? { id, text } : [])),
    tasks: plan.tasks.map((task) => ({ ...task, covers: task.covers.filter(stays) })),
  };
}

/** The old plan with a planner's new work: an entry with a known id replaces that one, and the rest are added. */
export function amendWith(parent: Parent, plan: Plan, added: Plan): Plan {
  const merged = <T>(older: T[], newer: T[], key: (item: T) => string): T[] => [
    ...new Map([...older, ...newer].map((item) => [key(item), item])).values(),
  ];
  const changed = added.tasks.filter(
    (task) =>
      !plan.tasks.some((old) =>
        isDeepStrictEqual({ ...old, brief: task.brief && old.brief }, { brief: undefined, ...task }),
      ),
  );
  return {
    ...plan,
    size: "full",
    constraints: merged(plan.constraints, added.constraints, String),
    requirements: merged(plan.requirements, added.requirements, ({ id }) => id),
    rulings: merged(plan.rulings, added.rulings, ({ question }) => question),
    scaffold: { ...plan.scaffold, ...added.scaffold },
    prepare: merged(plan.prepare, added.prepare, String),
    tasks: merged(
      plan.tasks,
      changed.map((task) => reopened(task, parent)),
      ({ id }) => id,
    ),
  };
}

/** The ids of the tasks that the parent finished and the plan leaves as they were. */
export function keptTasks(parent: Parent | undefined, plan: Plan): Set<string> {
  const finished = new Set(parent?.checkpoints.map(({ task }) => task));
  const older = new Map(parent?.plan?.tasks.map((task) => [task.id, JSON.stringify(task)]));
  return new Set(
    plan.tasks.flatMap((task) =>
      finished.has(task.id) &&
      isDeepStrictEqual(JSON.parse(older.get(task.id) ?? "0"), JSON.parse(JSON.stringify(task)))
        ? task.id
        : [],
    ),
  );
}
