import type { Commit } from "../domain/job.ts";
import type { Outcome } from "../domain/verdict.ts";
import { clip, fenced, paragraphs, some } from "../domain/wording.ts";
import type { Edits } from "../workspace/git/repository.ts";
import { packageFields } from "../workspace/packages/project.ts";
import { baselineOf } from "./baseline.ts";
import { describeFailures } from "./blame.ts";
import { type Execution, ending, missingProgram } from "./checker.ts";
import { type Gate, type Subject, skip } from "./gate.ts";
import { olderRules, olderSettings } from "./original.ts";
import { RETESTS_CURE } from "./test-text.ts";

const NAMES = { build: "build", lint: "lint", typecheck: "type check" } as const;
type Purpose = keyof typeof NAMES;

/** A line that names a failure, a place in a file, or a file and what is wrong with it. */
const COMPLAINT = /error|fail|\S\.\w+[:(]\d+|^\S+\.[a-z]+: \S|[✖×]/i;

/** The output's complaints that `before` doesn't have. Numbers move with every edit, so they don't count. */
function newComplaints(before: Execution, after: Execution): string[] {
  const shape = (line: string): string =>
    line
      .replace(/\d+(\.\d+)?(m?s)?|s\b/g, "")
      .replace(/\s+/g, " ")
      .trim();
  const known = new Map<string, number>();
  for (const line of before.output.split("\n").map(shape)) known.set(line, (known.get(line) ?? 0) + 1);
  return after.output.split("\n").filter((line) => {
    const left = known.get(shape(line)) ?? 0;
    known.set(shape(line), left - 1);
    return left <= 0 && COMPLAINT.test(line);
  });
}

/** Runs the command on a tree, and fails it only for complaints that the base did not have. */
async function attempt(
  { checker, commit: changed }: Subject,
  purpose: Purpose,
  command: string,
  commit: Commit,
): Promise<Outcome> {
  const [commands, older] = await Promise.all([checker.commands(changed), checker.commands(checker.base)]);
  // The build runs once for each tree, ahead of the suite.
  const suite = purpose === "build" && commit === changed && commands.test;
  const build = purpose === "typecheck" ? commands.build : undefined;
  const run = suite
    ? await checker.run(commit, suite, { build: command }).then((tested) => tested.built ?? tested)
    : await checker.run(commit, command, { build });
  const evidence = [run.evidence];
  if (!run.evidence.exit) return { status: "pass", summary: `${ending(run)}.`, evidence };
  const failure: Outcome = { status: "fail", summary: `${ending(run)}.`, detail: describeFailures([], run), evidence };
  if (!older[purpose] || run.broken) return failure;

  const before =
    (suite && (await baselineOf(checker, suite)).built) || (await checker.run(checker.base, command, { build }));
  if (!before.evidence.exit) return failure;
  const fresh = newComplaints(before, run);
  if (fresh.length) {
    const summary = `${ending(run)}, with complaints that it did not have before.`;
    return { ...failure, summary, detail: fenced(clip(fresh.join("\n"), 4000)) };
  }
  const missing = missingProgram(run);
  const why = missing
    ? `\`${missing}\` is not installed.`
    : `${ending(run)} before the change too, with the same complaints.`;
  return { ...skip(why), evidence: [...evidence, before.evidence] };
}

/** The edits that undo what the change did to the command itself. A build may change, as long as it can still fail. */
async function undoing(subject: Subject, purpose: Purpose, command: string): Promise<Edits> {
  const { checker, base, after } = subject;
  if (!(await checker.commands(base))[purpose]) return [];
  if (purpose !== "build") return olderRules(subject, command);
  const buildOf = (text?: string): string | undefined => packageFields(text).scripts?.build;
  return olderSettings(subject).filter(([path, text]) => buildOf(text) !== buildOf(after.get(path)));
}

/** The project's own build, lint or type check passes, both as it is now and as it was written before the change. */
export const projectCommand =
  (purpose: Purpose): Gate =>
  async (subject): Promise<Outcome> => {
    const { checker, commit } = subject;
    const command = (await checker.commands(commit))[purpose];
    if (!command) return skip(`The project has no ${NAMES[purpose]} command.`);
    const edits = [...(await undoing(subject, purpose, command))];
    const original = await checker.site.repository.edit(commit, edits, "The original rules");
    const [now, then] = await Promise.all([
      attempt(subject, purpose, command, commit),
      original === commit ? undefined : attempt(subject, purpose, command, original),
    ]);
    if (now.status === "fail" || then?.status !== "fail") return now;
    return {
      ...then,
      summary: `With the original ${some(
        edits.map(([path]) => path),
        3,
      )}, ${then.summary}`,
      detail: paragraphs(then.detail, RETESTS_CURE),
    };
  };
