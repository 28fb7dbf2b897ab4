import { createRequire } from "node:module";

const { describeError, openReport } = createRequire(import.meta.url)("./report.cjs");

const explain = (errors = []) => errors.map((error) => [describeError(error), error?.diff ?? ""].join("\n")).join("\n");

// A test that is still in the state "run" at the end lost its worker.
const STATUSES = { pass: "pass", fail: "fail", run: "fail" };
const statusOf = ({ result, fails }) =>
  fails && result?.state === "pass" ? "skip" : (STATUSES[result?.state] ?? "skip");

export default class {
  onInit(vitest) {
    // Vitest refuses a second --bail, so a flag can't turn it off.
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) config.bail = 0;
    this.report = openReport();
  }

  /** Vitest 3 and later. */
  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map((module) => module.task),
      errors,
    );
  }

  /** Vitest 3 and earlier. */
  onFinished(files = [], errors = []) {
    if (this.ended) return;
    this.ended = true;
    // Several projects can run one file, and their order decides which of its tests is "#2".
    const project = (file) => file.projectName ?? "";
    for (const file of [...files].sort((a, b) => project(a).localeCompare(project(b))))
      this.add(file.filepath, file, []);
    for (const error of errors) this.report.add(error?.VITEST_TEST_PATH ?? process.cwd(), [], "fail", explain([error]));
    this.report.end();
  }

  add(file, task, names) {
    const errors = task.result?.errors;
    if (!task.tasks) return this.report.add(file, names, statusOf(task), explain(errors));
    for (const child of task.tasks) this.add(file, child, [...names, child.name]);
    if (errors?.length) this.report.add(file, names, "fail", explain(errors));
    else if (["run", "queued"].includes(task.result?.state)) this.report.add(file, [], "fail", "It never finished.");
  }
}
