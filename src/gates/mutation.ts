import { isTestSide } from "../domain/paths.ts";
import { testKey } from "../domain/tests.ts";
import type { Evidence, Outcome } from "../domain/verdict.ts";
import { count } from "../domain/wording.ts";
import { withStatus } from "./baseline.ts";
import { green, type TaskSubject } from "./check.ts";
import { type Mutant, mutants } from "./code/mutants.ts";
import { skip } from "./gate.ts";

const MOST = 4;
const BUDGET_SECONDS = 60;

async function mutantsOf({ checker, base, commit, after }: TaskSubject): Promise<(Mutant & { path: string })[]> {
  const byFile: (Mutant & { path: string })[][] = [];
  for (const [path, text] of [...after].filter(([path]) => !isTestSide(path)).slice(0, 20)) {
    const patch = await checker.site.repository.diff(base, commit, ["-U0"], [`:(literal)${path}`]);
    const lines = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].flatMap(([, first, length = "1"]) =>
      Array.from({ length: Number(length) }, (_, i) => Number(first) + i),
    );
    byFile.push(mutants(path, text, new Set(lines), MOST).map((mutant) => ({ ...mutant, path })));
  }
  return Array.from({ length: MOST }, (_, rank) => byFile.flatMap((found) => found[rank] ?? []))
    .flat()
    .slice(0, MOST);
}

/** Plants small faults in the changed lines, one at a time, until `until`. Survivors are in `notes`, and fail nothing. */
export async function mutation(subject: TaskSubject, until: AbortSignal): Promise<Outcome> {
  const { checker, commit, check, task } = subject;
  if (!check || check.whole || task.proof === "none") return skip("The task has no check of its own to try faults on.");
  if (until.aborted) return skip("There was no spare time for it.");
  const { run, passed } = await green(subject, check.command);
  const planted = await mutantsOf(subject);
  if (!planted.length) return skip("The changed lines have nothing to mutate.");
  const spare = AbortSignal.any([until, AbortSignal.timeout(BUDGET_SECONDS * 1000)]);
  const conditions = { spare, build: run.built?.evidence.command, timeout: 2 + 5 * run.evidence.seconds };
  const evidence: Evidence[] = [];
  const notes: string[] = [];
  for (const { path, line, column, from, to, text } of planted) {
    const tried = await checker.run(commit, check.command, { ...conditions, lay: { [path]: text } }).catch((error) => {
      if (!spare.aborted) throw error;
    });
    if (!tried) break;
    evidence.push(tried.evidence);
    const noticed =
      tried.broken ||
      (tried.tests?.length
        ? withStatus(tried, "fail").some((test) => !test.name || passed.has(testKey(test)))
        : tried.evidence.exit);
    if (!noticed)
      notes.push(`Survivor: ${path}:${line}:${column}, \`${from}\` changed to \`${to}\`, and the check still passed`);
  }
  if (!evidence.length) return skip("There was no spare time for it.");
  return {
    status: "pass",
    summary: `The check caught ${evidence.length - notes.length} of ${count(evidence.length, "planted fault")}.`,
    notes,
    evidence,
  };
}
