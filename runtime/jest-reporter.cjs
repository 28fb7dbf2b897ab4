const { openReport } = require("./report.cjs");

const STATUSES = { passed: "pass", failed: "fail" };
const statusOf = (status, failing) => (failing && status === "passed" ? "skip" : (STATUSES[status] ?? "skip"));
const withoutForeignFrames = (text) => text.replace(/\n\s+at .*(node_modules|node:|<anonymous>\)$).*/gm, "");

module.exports = class {
  onRunStart() {
    this.report = openReport();
  }

  onTestResult(_test, { testFilePath, testResults, testExecError, failureMessage }) {
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      const message = withoutForeignFrames(failureMessages.join("\n"));
      this.report.add(testFilePath, [...ancestorTitles, title], statusOf(status, failing), message);
    }
    if (testExecError) this.report.add(testFilePath, [], "fail", failureMessage ?? testExecError.message);
  }

  onRunComplete() {
    // With --bail, Jest can complete a run more than once.
    if (!this.ended) this.report.end();
    this.ended = true;
  }
};
