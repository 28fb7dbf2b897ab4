import type { Plan } from "../domain/plan.ts";
import type { Compliance } from "../domain/verdict.ts";
import { some } from "../domain/wording.ts";
import type { Subject } from "./gate.ts";
import { type TaskResult, taskResults } from "./task-checks.ts";

interface Witness {
  name: string;
  passed: boolean;
}

/** The tests that a task wrote, as they fare now. Where there is no report, its check stands for them. */
function witnessesOf({ checkpoint, result }: TaskResult): Witness[] {
  const { passed, files, check } = checkpoint;
  if (!passed) return [{ name: `\`${check}\``, passed: result.status === "pass" }];
  const failed = new Set(result.failed);
  const isWritten = (key: string): boolean => files.some((file) => key.startsWith(file));
  const isDecided = (key: string): boolean =>
    result.passed.has(key) || failed.has(key) || failed.has(key.split(" > ")[0] ?? "");
  return passed
    .filter((key) => isWritten(key) && isDecided(key))
    .map((name) => ({ name, passed: result.passed.has(name) }));
}

const wordsOf = (text: string): string =>
  ` ${text
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, " ")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+(\.\d+)*/gu)
    ?.join(" ")} `;

/** Whether a test's own name holds an id, as its language spells that: `R1 adds`, `test_r1_adds` or `TestR1Adds`. */
export const namesId = (key: string, id: string): boolean =>
  wordsOf(key.slice(key.indexOf(" > ") + 1)).includes(wordsOf(id));

/** For each requirement, the tests of the tasks that cover it. Tests that name its id are preferred. */
export async function compliance(subject: Subject, plan: Plan): Promise<Compliance[]> {
  if (!plan.requirements.length) return [];
  const results = await taskResults(subject);
  return plan.requirements.map(({ id, text }): Compliance => {
    const tasks = plan.tasks.filter(({ covers }) => covers.includes(id)).map((task) => task.id);
    const all = results.filter(({ checkpoint }) => tasks.includes(checkpoint.task)).flatMap(witnessesOf);
    const naming = all.filter(({ name }) => namesId(name, id));
    const witnesses = naming.length ? naming : all;
    if (!witnesses.length) return { id, text, status: "SKIP", shownBy: `no test of ${tasks.join(", ")} shows it` };
    const failed = witnesses.filter(({ passed }) => !passed);
    const shown = (failed.length ? failed : witnesses).map(({ name }) => name);
    const loosely = naming.length ? "" : ` (no test names ${id}; these are the tests of ${tasks.join(", ")})`;
    return { id, text, status: failed.length ? "FAIL" : "PASS", shownBy: some(shown, 3, "; ") + loosely };
  });
}
