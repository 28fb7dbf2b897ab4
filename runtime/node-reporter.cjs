const { join, resolve } = require("node:path");
const { Transform } = require("node:stream");
const { hook } = require("./hooks.cjs");
const { describeError, openReport, UNFINISHED } = require("./report.cjs");

const STDERR_KEPT = 4000;
const STRAY = /^Error: .* generated asynchronous activity after the test ended/s;
const report = openReport();
hook(join(__dirname, "node-announce.cjs"));

let running;
let stderr = "";
let ancestors = [];
/** Tests that were queued and have no result yet. A process that exits in a test leaves some, and Node says nothing. */
const waiting = new Map();

const isFile = (data) => data.nesting === 0 && data.file !== undefined && resolve(data.name) === resolve(data.file);
const isMarked = (mark) => mark !== undefined && mark !== false;
const placeOf = ({ file, line, column, nesting, name }) => [file, line, column, nesting, name].join("\0");
const explain = (error) => describeError(error?.cause ?? error);

function enter(file) {
  if (file !== running) stderr = "";
  running = file;
}

function fileFailed(data) {
  const { error } = data.details;
  const ending = error.signal ?? (error.exitCode === undefined ? undefined : `status ${error.exitCode}`);
  const said = resolve(data.file) === running ? stderr.replace(/^\s+at .*node:.*\n/gm, "") : "";
  report.add(data.file, [], "fail", ending ? `${said}The file's process ended with ${ending}.` : explain(error));
}

function queued(data) {
  const place = placeOf(data);
  if (!waiting.has(place)) waiting.set(place, []);
  waiting.get(place).push({ file: running ?? data.file ?? "", name: data.name });
}

function finished(data, passed) {
  waiting.get(placeOf(data))?.pop();
  if (isFile(data)) return passed ? report.add(data.file, [], "pass") : fileFailed(data);
  const error = data.details?.error;
  const skipped = isMarked(data.skip) || isMarked(data.todo) || (passed && isMarked(data.expectFailure));
  const failedItself = !passed && !skipped && error?.failureType !== "subtestsFailed";
  if (data.details?.type === "suite" && !failedItself) return;
  const status = skipped ? "skip" : passed ? "pass" : "fail";
  const names = [...ancestors.slice(0, data.nesting), data.name];
  report.add(running ?? data.file ?? "", names, status, status === "fail" ? explain(error) : undefined);
}

function handle({ type, data }) {
  if (type === "test:stdout") enter(resolve(data.file));
  else if (type === "test:stderr") stderr = (stderr + data.message).slice(-STDERR_KEPT);
  else if (type === "test:enqueue" && !isFile(data)) queued(data);
  else if (type === "test:start") ancestors = [...ancestors.slice(0, data.nesting), data.name];
  else if (type === "test:pass" || type === "test:fail") finished(data, type === "test:pass");
  // This fails the file, but Node says so only if none of its tests has failed.
  else if (type === "test:diagnostic" && STRAY.test(data.message)) report.add(running ?? "", [], "fail", data.message);
  else if (type === "test:complete" && isFile(data)) {
    // Once a test has failed, Node takes any bad exit of its file for that failure, a crash included.
    const { failureType, exitCode } = data.details?.error ?? {};
    if (failureType === "subtestsFailed" && exitCode !== 1) fileFailed(data);
  }
}

// With --test-force-exit, Node doesn't wait for an async generator to finish.
module.exports = new Transform({
  writableObjectMode: true,
  transform(event, _encoding, done) {
    handle(event);
    done();
  },
  flush(done) {
    for (const { file, name } of [...waiting.values()].flat()) report.add(file, [name], "fail", UNFINISHED);
    report.end();
    done();
  },
});
