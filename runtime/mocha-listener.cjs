// Mocha takes a single reporter, so this listens beside the user's instead of replacing it.
const { createRequire } = require("node:module");
const { describeError, openReport } = require("./report.cjs");

const loaded = createRequire(require("node:fs").realpathSync(process.argv[1]))("mocha");
const { prototype } = loaded.Mocha ?? loaded;
const { run } = prototype;

prototype.run = function (...args) {
  prototype.run = run;
  const runner = run.apply(this, args);
  // In parallel mode the main process hears every worker's tests.
  if (this.isWorker) return runner;
  const report = openReport();
  const add = (status) => (test, error) =>
    report.add(test.file ?? process.cwd(), test.titlePath(), status, error && describeError(error));
  return runner.on("pass", add("pass")).on("fail", add("fail")).on("pending", add("skip")).once("end", report.end);
};
