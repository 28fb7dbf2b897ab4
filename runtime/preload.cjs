// NODE_OPTIONS loads this into every Node process of a test command, down through package managers and scripts, until
// one turns out to be a test runner.
const { ChildProcess, spawnSync } = require("node:child_process");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");
const { added, unhook } = require("./hooks.cjs");
const nodeFlags = require("./node-flags.cjs");
const { expectReport } = require("./report.cjs");

const script = process.argv[1] ?? "";
const args = process.argv.slice(2);
const runs = (names) => new RegExp(`/node_modules/(.*/)?(${names})(\\.[cm]?js)?$`).test(script);

/** Adds a reporter, and the runner's default one if the command names none. */
function addReporter(flag, file, ...others) {
  const named = args.some((arg) => arg.split("=")[0] === flag);
  addArguments([...(named ? [] : [`${flag}=default`]), `${flag}=${join(__dirname, file)}`, ...others]);
}

function addArguments(extra) {
  unhook();
  expectReport();
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...extra);
}

/** Node has read its own flags by now, so only a second process can have more. */
function restartNodeTest() {
  unhook();
  expectReport();
  // A script may pipe the output into a program that expects Node's usual format.
  const usual = process.stdout.isTTY || Number.parseInt(process.versions.node, 10) >= 23 ? "spec" : "tap";
  const options = [...(process.env.NODE_OPTIONS ?? "").split(/\s+/), ...process.execArgv];
  const argv = [...nodeFlags(options, __dirname, usual), ...process.execArgv, ...process.argv.slice(1)];
  const { status, signal } = spawnSync(process.execPath, argv, { stdio: "inherit" });
  if (signal) process.kill(process.pid, signal);
  process.exit(status ?? 1);
}

/** A script such as `NODE_OPTIONS=--experimental-vm-modules jest` would otherwise drop this file. */
function surviveScripts() {
  const { spawn } = ChildProcess.prototype;
  const quoted = `'${added().NODE_OPTIONS.replaceAll("'", "'\\''")} '`;
  ChildProcess.prototype.spawn = function (options) {
    const [shell, flag, text] = options.args ?? [];
    if (flag === "-c" && /sh$/.test(shell) && text) {
      options.args[2] = text.replace(/^(?:[^"']*?[\s;&(])?NODE_OPTIONS=/, (start) => start + quoted);
    }
    return spawn.call(this, options);
  };
}

// No runner may bail: an old failure that ends the run would hide new ones.
if (isMainThread && process.env.SLIPWAY_HOOKS) {
  if (process.execArgv.includes("--test")) restartNodeTest();
  else if (runs("vitest")) addReporter("--reporter", "vitest-reporter.mjs");
  else if (runs("jest")) addReporter("--reporters", "jest-reporter.cjs", "--bail=0");
  else if (runs("_?mocha")) addArguments(["--require", join(__dirname, "mocha-listener.cjs"), "--no-bail"]);
  else if (runs("tape?|ava") || /[.-](test|spec)\.[cm]?[jt]s$/.test(script)) unhook();
  else if (/\/(npm|pnpm|yarn)(-cli|-[\d.]+)?(\.c?js)?$/.test(script)) surviveScripts();
}
