import type { Outcome } from "../domain/verdict.ts";
import { clip, fenced } from "../domain/wording.ts";
import { baselineOf } from "./baseline.ts";
import { describeFailures } from "./blame.ts";
import { type Execution, ending, missingProgram } from "./checker.ts";
import { type Gate, skip } from "./gate.ts";
import { olderSettings } from "./original.ts";

const NAMES = { build: "build", lint: "lint", typecheck: "type check" } as const;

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
    return left <= 0 && /error|fail|\S\.\w+[:(]\d+|[✖×]/i.test(line);
  });
}

/** The project's own build, lint or type check, as it was written before the change. */
export const projectCommand =
  (purpose: keyof typeof NAMES): Gate =>
  async (subject): Promise<Outcome> => {
    const { checker } = subject;
    const [commands, older] = await Promise.all([checker.commands(subject.commit), checker.commands(checker.base)]);
    const command = commands[purpose];
    if (!command) return skip(`The project has no ${NAMES[purpose]} command.`);
    // The build runs once for each tree, ahead of the suite.
    const withSuite = purpose === "build" && commands.test;
    const commit =
      purpose === "build"
        ? subject.commit
        : await checker.site.repository.edit(subject.commit, olderSettings(subject), "The original scripts");
    const build = purpose === "typecheck" ? commands.build : undefined;
    const run = withSuite
      ? await checker.run(commit, withSuite, { build: command }).then((suite) => suite.built ?? suite)
      : await checker.run(commit, command, { build });
    const evidence = [run.evidence];
    if (!run.evidence.exit) return { status: "pass", summary: `${ending(run)}.`, evidence };
    const failure: Outcome = {
      status: "fail",
      summary: `${ending(run)}.`,
      detail: describeFailures([], run),
      evidence,
    };
    if (!older[purpose] || run.broken) return failure;
    const before =
      (withSuite && (await baselineOf(checker, withSuite)).built) ||
      (await checker.run(checker.base, command, { build }));
    if (!before.evidence.exit) return failure;
    const fresh = newComplaints(before, run);
    if (fresh.length)
      return {
        ...failure,
        summary: `${ending(run)}, with complaints that it did not have before.`,
        detail: fenced(clip(fresh.join("\n"), 4000)),
      };
    const missing = missingProgram(run);
    return {
      ...skip(
        missing
          ? `\`${missing}\` is not installed.`
          : `${ending(run)} before the change too, with the same complaints.`,
      ),
      evidence: [...evidence, before.evidence],
    };
  };
