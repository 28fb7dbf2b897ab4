import type { Verdict } from "../domain/verdict.ts";
import { count, some } from "../domain/wording.ts";
import type { RunState } from "./state.ts";

export const taskVerdicts = (state: RunState): Verdict[] =>
  [...state.tasks.values()].flatMap(({ verdicts }) => [...verdicts.values()]);

/** The gates that ran for each task, as one line a gate. */
function acrossTasks(verdicts: readonly Verdict[], gate: string): Verdict[] {
  const all = verdicts.filter((verdict) => verdict.gate === gate);
  if (all.length < 2) return all.map((verdict) => ({ ...verdict, task: undefined }));
  const having = (status: Verdict["status"]): string[] =>
    all.flatMap((verdict) => (verdict.status === status ? (verdict.task ?? "") : []));
  const [passed, skipped] = [having("pass"), having("skip")];
  const notes = all.flatMap(({ task, notes = [] }) => notes.map((note) => `${task}: ${note}`));
  const summary = [
    ...(passed.length ? [`Ran for ${count(passed.length, "task")}.`] : []),
    ...(skipped.length ? [`Not run for ${some(skipped, 5)}.`] : []),
  ].join(" ");
  return [
    {
      gate,
      tree: "",
      status: having("fail").length ? "fail" : passed.length ? "pass" : "skip",
      summary,
      notes: notes.length ? [some(notes, 6, "\n")] : [],
    },
  ];
}

/** One verdict for each gate that runs on every task and not on the result. */
export const onlyOfTasks = (verdicts: readonly Verdict[]): Verdict[] =>
  ["red-green", "mutation"].flatMap((gate) => acrossTasks(verdicts, gate));
