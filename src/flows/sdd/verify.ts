import { Conversation } from "../../build/jobs/conversation.ts";
import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";
import type { ResultOf } from "../../domain/result.ts";
import type { VerifyOrder } from "../../domain/sdd.ts";
import { testKey } from "../../domain/tests.ts";
import { bullets, clip, count, fenced, paragraphs, section, some } from "../../domain/wording.ts";
import { withStatus } from "../../gates/baseline.ts";
import { type Execution, ending } from "../../gates/checker.ts";
import { readConfig } from "../../specs/change.ts";
import { type Change, madeFrom, readChange } from "../../specs/progress.ts";
import { scenariosOf } from "../../specs/scenarios.ts";
import { coverageOf } from "./coverage.ts";
import { conclude, guidance, type SddRun } from "./project.ts";
import { describeCoverage, type Issue, issueOf, printReport, type Report, rowOf } from "./report.ts";

type Verifying = SddRun<VerifyOrder>;

async function audit(run: Verifying, change: Change, commit: Commit, suite?: Execution): Promise<ResultOf<"auditor">> {
  const tests = suite?.tests ?? [];
  const rows = scenariosOf(change.name, change.deltas).map((scenario) => {
    const { status, shownBy } = rowOf(scenario, tests, []);
    return `${scenario.id}: ${scenario.title}\n${status}: ${shownBy}`;
  });
  const brief = async (): Promise<string> =>
    paragraphs(
      `# The change ${change.name}`,
      await guidance(run.store, "verify"),
      ...(["proposal", "specs", "design", "tasks"] as const).map((phase) =>
        section(`Its ${phase}`, change.texts[phase] && fenced(change.texts[phase])),
      ),
      section("Its scenarios, and the tests that name them", bullets(rows)),
      section("The tests that ran", clip(bullets(tests.map(testKey)), 40_000)),
    );
  const assignment = { name: "audit", role: "auditor", prompt: "sdd/verify", keep: "nothing" } as const;
  return (await Conversation.once(run, assignment, { tier: "top", start: commit, brief })).result;
}

function describeSuite(suite?: Execution): string {
  if (!suite) return "The project has no test command.";
  const { pass, fail, skip } = suite.evidence.counts ?? {};
  const failed = fail ? ` Failing: ${some(withStatus(suite, "fail").map(testKey), 5, "; ")}.` : "";
  return suite.tests
    ? `${ending(suite)}: ${pass} passed, ${fail} failed, ${skip} skipped.${failed}`
    : `${ending(suite)}, and reported no single test.`;
}

/** The issues that follow from what ran, with no model's opinion. */
function measuredIssues(
  change: Change,
  { matrix, coverage }: Pick<Report, "matrix" | "coverage">,
  suite?: Execution,
): Issue[] {
  const issues: Issue[] = [];
  const add = (severity: Issue["severity"], problem: string): unknown => issues.push({ severity, problem });
  const open = change.items.flatMap(({ id, done }) => (done ? [] : id));
  if (open.length) add("CRITICAL", `These items of the task list are not done: ${some(open, 20)}.`);
  if (suite?.built?.evidence.exit) add("CRITICAL", `The build fails: ${ending(suite.built)}.`);
  if (suite?.evidence.exit || withStatus(suite, "fail").length) add("CRITICAL", describeSuite(suite));
  if (suite?.tests && matrix.length && matrix.every(({ status }) => status === "SKIP"))
    add("CRITICAL", "No test shows any of the change's scenarios.");
  for (const { id, text, status } of matrix.filter((row) => row.status !== "PASS"))
    if (status === "FAIL") add("CRITICAL", `${id} is not met: ${text}.`);
    else add("WARNING", `${id} is not shown by a test: ${text}.`);
  if (coverage && (coverage.measured ?? -1) < coverage.threshold)
    add(coverage.measured === undefined ? "WARNING" : "CRITICAL", describeCoverage(coverage));
  return issues;
}

async function examine(run: Verifying, change: Change): Promise<Report> {
  const { checker, order, state } = run;
  const commit = order.applied?.commit ?? state.snapshot;
  const [{ test, build }, { coverage_threshold: threshold }] = await Promise.all([
    checker.commands(commit),
    readConfig(run.store),
  ]);
  const suite = test ? await checker.run(commit, test, { build }) : undefined;
  const [audited, coverage] = await Promise.all([
    audit(run, change, commit, suite),
    threshold ? coverageOf(run, commit, threshold) : undefined,
  ]);
  const chosen = (id: string): string[] => audited.shown_by.flatMap((one) => (one.scenario === id ? one.tests : []));
  const matrix = scenariosOf(change.name, change.deltas).map((one) => rowOf(one, suite?.tests ?? [], chosen(one.id)));
  const issues = [...measuredIssues(change, { matrix, coverage }, suite), ...audited.findings.map(issueOf)];
  if (audited.status === "blocked" || audited.status === "failed")
    issues.push({
      severity: "CRITICAL",
      problem: `The audit ended as ${audited.status}: ${audited.executive_summary}`,
    });
  return {
    passed: !issues.some(({ severity }) => severity === "CRITICAL"),
    subject: order.applied ? `the result of run ${order.applied.run}, not yet accepted` : "the working files",
    suite: describeSuite(suite),
    matrix,
    coverage,
    issues,
  };
}

/** Runs the suite, has an auditor read the code against the change, and saves the report. A CRITICAL issue fails it. */
export async function verify(run: Verifying): Promise<void> {
  const { store, order, journal } = run;
  const report = await journal.step("report", async () => {
    const change = await readChange(store, order.change);
    const found = await examine(run, change);
    await store.updateState(change.name, { verify: { passed: found.passed }, ...madeFrom(change, "verify") });
    await store.write(change.name, "verify-report", `${printReport(change.name, found)}\n`);
    return found;
  });
  await conclude(run, { text: printReport(order.change, report), ...report });
  const critical = report.issues.filter(({ severity }) => severity === "CRITICAL").length;
  if (critical)
    throw new Failure(`${order.change} failed its verification, with ${count(critical, "critical issue")}.`);
}
