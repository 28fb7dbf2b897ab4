import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startTime } from "../../dist/journal/lock.js";
import { callIn, scriptAsShell } from "./script.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const MAIN = here("../../dist/cli/main.js");
const AGENT = here("./agent.sh");
export const OUR_MODULES = here("../../node_modules");

/** What toolchains need to start. Nothing else of the caller's environment is passed on. */
const toolchains = {
  PATH: process.env.PATH,
  TMPDIR: tmpdir(),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), ".pyenv"),
  // Plugins that this machine happens to have are no part of a sample, and can double pytest's time.
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
};

export function writeFiles(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (text === null) rmSync(join(root, path));
    else writeFileSync(join(root, path), text, { mode: String(text).startsWith("#!") ? 0o755 : 0o644 });
  }
}

export async function until(holds, what = "a condition") {
  for (let tries = 0; tries < 3000; tries++) {
    const value = await holds();
    if (value) return value;
    await sleep(20);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

export const isAlive = (pid) => startTime(pid) !== undefined;

/** A user's machine: a home, a repository with `files` committed, and a scripted command agent in their settings. */
export class Project {
  constructor(files, { script = {}, sandbox = false, settings = {}, folder = "repo", init = true } = {}) {
    this.top = realpathSync(mkdtempSync(join(tmpdir(), "slipway-test-")));
    this.root = join(this.top, folder);
    this.home = join(this.top, "home");
    /** Outside the repository, and open to the agent even in the sandbox. */
    this.shared = join(this.top, "shared");
    // Port 0 means no Engram, so no test looks for one that it didn't start.
    this.env = { ...toolchains, HOME: this.home, ENGRAM_PORT: "0" };
    this.children = new Set();
    mkdirSync(this.root, { recursive: true });
    mkdirSync(join(this.shared, "prompts"), { recursive: true });
    writeFiles(this.shared, { "calls.jsonl": "", "finished.txt": "" });
    writeFiles(this.home, {
      ".gitconfig": "[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n",
    });
    this.script(script);
    this.settings({ sandbox, ...settings });
    writeFiles(this.root, files);
    if (!init) return;
    this.git("init", "-q");
    this.commit({}, "Start");
  }

  script(script) {
    const json = JSON.stringify(script).replaceAll("$SHARED", this.shared);
    writeFiles(this.shared, { "script.json": json, "script.sh": scriptAsShell(JSON.parse(json)) });
  }

  settings(settings) {
    const agent = { command: ["sh", AGENT, this.shared] };
    const allow = { write: [this.shared], ...settings.allow };
    writeFiles(this.home, { ".config/slipway/settings.yaml": JSON.stringify({ agent, ...settings, allow }) });
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  write(files) {
    writeFiles(this.root, files);
  }

  commit(files, message = "More") {
    this.write(files);
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
  }

  read(path) {
    return existsSync(join(this.root, path)) ? readFileSync(join(this.root, path), "utf8") : undefined;
  }

  /** A file outside the repository. */
  file(name, content) {
    writeFiles(this.top, {
      [name]: typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    });
    return join(this.top, name);
  }

  /** Starts the CLI. The promise has the process as `child`. */
  start(args, { cwd = this.root, env = {}, input } = {}) {
    const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...this.env, ...env } });
    this.children.add(child);
    child.stdin.on("error", () => {}).end(input);
    const text = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (chunk) => (text[name] += chunk));
    const ended = new Promise((resolve) =>
      child.on("close", (exit) =>
        resolve({
          exit,
          ...text,
          all: text.stdout + text.stderr,
          json: args.includes("--json") && text.stdout ? JSON.parse(text.stdout) : undefined,
        }),
      ),
    );
    return Object.assign(ended, { child, text });
  }

  cli(...args) {
    return this.start(args);
  }

  /** Runs a plan, or a list of tasks, with no approval stop. */
  run(plan, ...args) {
    return this.cli(
      "run",
      "--plan",
      this.file("plan.yaml", Array.isArray(plan) ? { goal: "Do the work", tasks: plan } : plan),
      "--yes",
      "--json",
      ...args,
    );
  }

  small(request = "Make the change", ...args) {
    return this.cli("run", request, "--flow", "small", "--yes", "--json", ...args);
  }

  /** The agent's calls so far, for one role or all. */
  calls(role) {
    return this.sharedLines("calls.jsonl")
      .map(callIn)
      .filter((call) => !role || call.role === role);
  }

  sharedLines(name) {
    return existsSync(join(this.shared, name))
      ? readFileSync(join(this.shared, name), "utf8").split("\n").slice(0, -1)
      : [];
  }

  /** Whether any of slipway's refs reaches this text. */
  keeps(text) {
    return this.git("log", "-m", "--glob=refs/slipway/*", "--format=%h", `-S${text}`) !== "";
  }

  remove() {
    for (const child of this.children) child.kill("SIGKILL");
    // Go makes its cache read-only, and a process that is dying may still write.
    const script = 'chmod -R u+w "$0"; for _ in 1 2 3 4 5; do rm -rf "$0" && exit; sleep 0.2; done; exit 1';
    execFileSync("sh", ["-c", script, this.top], { stdio: "pipe" });
  }
}

/** A project that is removed when the test ends. */
export function project({ onTestFinished }, files, options) {
  const made = new Project(files, options);
  onTestFinished(() => made.remove());
  return made;
}

export const gateOf = ({ json }, name) => json.gates.find(({ gate }) => gate === name);

/** What `doctor --json` says of each check. */
export const outcomes = ({ json }) =>
  Object.fromEntries(json.checks.map(({ check, ok, detail }) => [check, `${ok ? "ok" : "failed"}: ${detail}`]));
