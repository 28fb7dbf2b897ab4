import type { Finding } from "../../domain/result.ts";
import { type TestResult, testKey } from "../../domain/tests.ts";
import type { Compliance } from "../../domain/verdict.ts";
import { bullets, paragraphs, section, some } from "../../domain/wording.ts";
import type { Scenario } from "../../specs/scenarios.ts";
import type { Coverage } from "./coverage.ts";

const SEVERITIES = ["CRITICAL", "WARNING", "SUGGESTION"] as const;

export interface Issue {
  severity: (typeof SEVERITIES)[number];
  problem: string;
}

export interface Report {
  passed: boolean;
  /** What was verified, and how its suite fared. */
  subject: string;
  suite: string;
  matrix: Compliance[];
  coverage?: Coverage;
  issues: Issue[];
}

/** A scenario's row, from the tests that name its id. Failing those, from any that ran and that the auditor chose. */
export function rowOf({ id, title }: Scenario, tests: readonly TestResult[], chosen: readonly string[]): Compliance {
  const naming = tests.filter(({ name }) => new RegExp(`${id}(?!\\d)`, "i").test(name));
  const own = naming.length ? naming : tests.filter((test) => test.name && chosen.includes(testKey(test)));
  const row = (status: Compliance["status"], shown: readonly TestResult[], note = ""): Compliance => ({
    id,
    text: title,
    status,
    shownBy: some(shown.map(testKey), 3, "; ") + note,
  });
  const [failed, passed] = [
    own.filter(({ status }) => status === "fail"),
    own.filter(({ status }) => status === "pass"),
  ];
  const note = naming.length ? "" : " (matched by the auditor)";
  if (failed.length) return row("FAIL", failed, note);
  if (passed.length) return row("PASS", passed, note);
  return row("SKIP", own, own.length ? " was skipped" : "no test that ran shows it");
}

export function issueOf({ severity, file, line, problem }: Finding): Issue {
  const place = file ? `${[file, line].filter(Boolean).join(":")}: ` : "";
  return { severity: severity.toUpperCase() as Issue["severity"], problem: place + problem };
}

export const describeCoverage = ({ threshold, measured, how }: Coverage): string =>
  measured === undefined
    ? `Coverage was not checked against the threshold of ${threshold}%: ${how}.`
    : `Coverage is ${measured}%, against a threshold of ${threshold}%, by ${how}.`;

export function printReport(change: string, { passed, subject, suite, matrix, coverage, issues }: Report): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/\s+/g, " ").replaceAll("|", "\\|")).join(" | ")} |`;
  const rows = matrix.map(({ id, text, status, shownBy }) => line([id, text, status, shownBy]));
  const warned = issues.some(({ severity }) => severity === "WARNING") ? " with warnings" : "";
  const listed = SEVERITIES.flatMap((level) =>
    issues.flatMap(({ severity, problem }) => (severity === level ? `${level}: ${problem}` : [])),
  );
  return paragraphs(
    `# Verification of ${change}`,
    section("Tests", bullets([`On ${subject}.`, suite, ...(coverage ? [describeCoverage(coverage)] : [])])),
    section(
      "Compliance",
      rows.length > 0 && [line(["Id", "Scenario", "Result", "Test"]), "|---|---|---|---|", ...rows].join("\n"),
    ),
    section("Issues", bullets(listed) || "None."),
    `**Verdict**: ${passed ? `PASS${warned}` : "FAIL"}`,
  );
}
