import type { Finding } from "../../domain/result.ts";
import type { Compliance, Evidence, Verdict } from "../../domain/verdict.ts";
import { bullets, count, duration, some } from "../../domain/wording.ts";
import type { RunState } from "../../journal/state.ts";
import { indent, table, titled } from "../output.ts";

const WORDS = { pass: "passed", fail: "FAILED", skip: "skipped" };

export const taskVerdicts = (state: RunState): Verdict[] =>
  [...state.tasks.values()].flatMap(({ verdicts }) => [...verdicts.values()]);

function describeEvidence({ command, exit, counts, seconds, tree, log }: Evidence): string {
  const tests = counts ? `${counts.pass} passed, ${counts.fail} failed, ${counts.skip} skipped` : "by exit status";
  return `$ ${command}\n  exit ${exit}; ${tests}; ${duration(seconds)}; tree ${tree.slice(0, 12)}\n  log: ${log}`;
}

/** One line a gate with its notes, and with `full` every command that it ran. */
export function gateLines(verdicts: readonly Verdict[], full: boolean): string {
  const heads = table(
    verdicts.map(({ gate, task, status }) => [task ? `${task}: ${gate}` : gate, WORDS[status], "|"]),
  ).split("\n");
  return verdicts
    .map(({ summary, notes = [], evidence = [], detail }, i) => {
      const more = [...notes, ...(full ? [...evidence.map(describeEvidence), ...(detail ? [detail] : [])] : [])];
      return [`${heads[i]?.slice(0, -1)}${summary}`, ...more.map((text) => indent(text, 4))].join("\n");
    })
    .join("\n");
}

/** The gates that ran for each task, as one line a gate. */
export function acrossTasks(verdicts: readonly Verdict[], gate: string): Verdict[] {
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

/** What was proved, and apart from that what was not checked and why. */
export function proofSections(verdicts: readonly Verdict[], ofTasks: readonly Verdict[], full: boolean): string[] {
  const all = [
    ...verdicts,
    ...(full ? ofTasks : ["red-green", "mutation"].flatMap((gate) => acrossTasks(ofTasks, gate))),
  ];
  return [
    titled(
      "Gates",
      gateLines(
        all.filter(({ status }) => status !== "skip"),
        full,
      ),
    ),
    titled(
      "Not checked",
      gateLines(
        all.filter(({ status }) => status === "skip"),
        full,
      ),
    ),
  ];
}

export const requirementsSection = (requirements: readonly Compliance[]): string =>
  titled(
    "Requirements",
    requirements.map(({ id, text, status, shownBy }) => `${status}  ${id}: ${text}\n      ${shownBy}`).join("\n"),
  );

export const findingsSection = (findings: readonly Finding[]): string =>
  titled(
    "Findings",
    bullets(
      findings.map(
        ({ severity, mended, file, line, problem }) =>
          `${severity}${mended ? ", mended" : ""}${file ? `, ${file}${line ? `:${line}` : ""}` : ""}: ${problem}`,
      ),
    ),
  );
