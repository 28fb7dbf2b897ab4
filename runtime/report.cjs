// A report is JSON Lines: where the runner ran, a line a test, and a last line without which it counts as torn.
const { appendFileSync, existsSync, openSync, writeSync } = require("node:fs");
const { join } = require("node:path");

// Process ids repeat across sandboxes. The time keeps reports in the order of their runs.
const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`;
const pathOf = (id) => join(__dirname, `${id}.jsonl`);
const line = (record) => `${JSON.stringify(record)}\n`;

/** Starts this runner's report. Writes are synchronous because runners end with `process.exit`. */
function openReport() {
  const descriptor = openSync(pathOf(process.env.SLIPWAY_REPORT_ID ?? newId()), "a");
  delete process.env.SLIPWAY_REPORT_ID;
  const write = (record) => writeSync(descriptor, line(record));
  write({ cwd: process.cwd() });
  return {
    add: (file, names, status, message) => write({ file, name: names.join(" > "), status, message }),
    end: () => write({ end: "finished" }),
  };
}

/** Leaves a report even if the runner fails before it loads its reporters, as it does on a broken configuration. */
function expectReport() {
  const id = newId();
  const cwd = process.cwd();
  process.env.SLIPWAY_REPORT_ID = id;
  process.on("exit", (code) => {
    if (code && !existsSync(pathOf(id))) appendFileSync(pathOf(id), line({ cwd }) + line({ end: "unstarted" }));
  });
}

/** An error's message, and the first place in the project's own code that its stack names. */
function describeError(error) {
  const message = String(error?.message ?? error);
  const frames = String(error?.stack ?? "").match(/^\s+at .*:\d+.*$/gm) ?? [];
  const frame = frames.find((text) => !/node:|node_modules/.test(text));
  return frame ? `${message.trimEnd()}\n${frame}` : message;
}

const UNFINISHED = "The process exited before this test had a result.";

module.exports = { describeError, expectReport, openReport, UNFINISHED };
