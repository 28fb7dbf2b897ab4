import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { BadInput, Failure } from "../../domain/errors.ts";
import { paragraphs } from "../../domain/wording.ts";
import { gitProblem } from "../../lifecycle/start.ts";
import { type Cast, scriptOf } from "../../replay/cast.ts";
import { scriptedEnvironment } from "../../replay/environment.ts";
import { startModelServer } from "../../replay/server.ts";
import { sandboxProblem } from "../../workspace/sandbox/sandbox.ts";
import { type Answer, type Common, indent, tell } from "../output.ts";
import { interruption, MAIN } from "../owner.ts";

const SCRIPTED =
  "The model is scripted: its answers are played from a file, no key is used, and the dollars shown are not spent.";
const REAL = "All else is real: Claude Code, the workspaces, the tests and the gates.";

/** The demo's own home has no git identity, and the user's is not ours to borrow. */
const IDENTITY = "[user]\nname = slipway demo\nemail = demo@slipway.invalid\n";

const example = (path: string): string => fileURLToPath(new URL(`../../../examples/demo/${path}`, import.meta.url));
const read = (path: string): string => readFileSync(example(path), "utf8");
const readCast = (): Cast => parse(read("script.yaml"), { customTags: [{ tag: "!file", resolve: read }] });

type Call = (program: string, ...args: string[]) => Promise<string>;

/** Runs programs in the project with only these variables. Their progress is shown, and their answer returned. */
const callIn =
  (cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Call =>
  async (program, ...args) => {
    signal.throwIfAborted();
    // In a session of its own it hears of Ctrl-C once, from us; twice would make it leave without tidying up.
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "inherit"], detached: true });
    const stop = (): boolean => child.kill();
    signal.addEventListener("abort", stop);
    const [answer, [exit]] = await Promise.all([text(child.stdout), once(child, "exit")]);
    signal.removeEventListener("abort", stop);
    signal.throwIfAborted();
    if (exit !== 0) throw new Failure(`The demo did not finish. Its project is in ${cwd}`);
    return answer.trimEnd();
  };

/** Does what a user would, and gives the accepted run's status as text or JSON. */
async function perform(call: Call, sandbox: boolean, json: boolean | undefined): Promise<string> {
  const slipway = (...args: string[]): Promise<string> => call(process.execPath, MAIN, ...args);
  await call("git", "init", "--quiet", "--initial-branch=main");
  await call("git", "add", "--all");
  await call("git", "commit", "--quiet", "--message=Read a timesheet's entries");
  tell(`$ slipway run request.md --yes\n\n${indent(read("request.md"))}`);
  await slipway("run", example("request.md"), "--yes", "--json", ...(sandbox ? [] : ["--no-sandbox"]));
  tell("\n$ slipway accept");
  tell(`${await slipway("accept")}\n`);
  return slipway("status", ...(json ? ["--json"] : []));
}

export async function demo({ json }: Common): Promise<Answer> {
  const [noGit, noSandbox] = await Promise.all([gitProblem(tmpdir()), sandboxProblem()]);
  if (noGit) throw new BadInput(noGit);
  tell(`${SCRIPTED}\n${REAL}\n`);
  if (noSandbox)
    tell(
      "The sandbox can't start here (`slipway doctor` says why). The demo's commands are all our own, so it goes on without it.\n",
    );

  const folder = realpathSync(mkdtempSync(join(tmpdir(), "slipway-demo-")));
  const [project, home] = [join(folder, "timesheet"), join(folder, "home")];
  cpSync(example("project"), project, { recursive: true });
  mkdirSync(home);
  writeFileSync(join(home, ".gitconfig"), IDENTITY);
  const { signal } = interruption();
  const server = await startModelServer(scriptOf(readCast()));
  const env = { ...scriptedEnvironment(server.url, home), GIT_CONFIG_NOSYSTEM: "1", TERM: process.env.TERM };
  try {
    const status = await perform(callIn(project, env, signal), !noSandbox, json);
    return {
      json: json && { ...JSON.parse(status), scripted: true, sandbox: !noSandbox, project },
      text: paragraphs(
        status,
        SCRIPTED,
        `The project is yours to look at, and to delete:\n${indent(`cd ${project}\nnode src/cli.js week.txt\ngit show\nslipway report`)}`,
      ),
    };
  } finally {
    await server.close();
    // An interrupted demo is not left to be resumed, which would be with the user's own, paid, model.
    rmSync(signal.aborted ? folder : home, { recursive: true, force: true, maxRetries: 3 });
  }
}
