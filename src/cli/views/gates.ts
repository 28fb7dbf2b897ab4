import type { Finding } from "../../domain/result.ts";
import type { Compliance, Evidence, Verdict } from "../../domain/verdict.ts";
import { bullets, duration } from "../../domain/wording.ts";
import { onlyOfTasks, taskVerdicts } from "../../journal/verdicts.ts";
import { indent, table, titled } from "../output.ts";

export { taskVerdicts };

const WORDS = { pass: "passed", fail: "FAILED", skip: "skipped" };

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

/** What was proved, and apart from that what was not checked and why. */
export function proofSections(verdicts: readonly Verdict[], ofTasks: readonly Verdict[], full: boolean): string[] {
  const all = [...verdicts, ...(full ? ofTasks : onlyOfTasks(ofTasks))];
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
