#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError, InvalidArgumentError } from "commander";
import { BadInput, causeOf, Failure, Halt, messageOf } from "../domain/errors.ts";
import { STATUSES, type Status } from "../domain/event.ts";
import { FLOW_NAMES } from "../domain/flows.ts";
import { type Answer, EXIT, inert, inertJson } from "./output.ts";
import { addSdd } from "./sdd.ts";

const wantsJson = process.argv.includes("--json");
let answer: Answer | undefined;

function number(text: string): number {
  const value = Number(text.replace(/^\$/, ""));
  if (!text.trim() || !Number.isFinite(value)) throw new InvalidArgumentError("It must be a number.");
  return value;
}
function status(text: string): Status {
  const value = STATUSES.find((one) => one === text);
  if (!value) throw new InvalidArgumentError(`It must be one of: ${STATUSES.join(", ")}.`);
  return value;
}
const repeated =
  <T>(parse: (text: string) => T) =>
  (text: string, earlier: T[] = []): T[] => [...earlier, parse(text)];

const program = new Command("slipway")
  .description(
    "Takes a request, has coding agents build it in parallel, proves the result, and hands back a change to accept.",
  )
  .version(JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version)
  .option("-C <folder>", "act as if started in this folder")
  .option("--json", "print one JSON document; progress goes to standard error")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride()
  .hook("preAction", () => {
    const { C: folder } = program.opts();
    try {
      if (folder) process.chdir(folder);
    } catch {
      throw new BadInput(`-C ${folder}: there is no such folder.`);
    }
  });

/** Adds a command. Its module is loaded only when it is called, so that the light ones start fast. */
function command<M>(
  usage: string,
  description: string,
  load: () => Promise<M>,
  name: keyof M,
  parent = program,
): Command {
  return parent
    .command(usage)
    .description(description)
    .action(async (...args) => {
      const self: Command = args.at(-1);
      const handler = (await load())[name] as (...given: unknown[]) => Promise<Answer>;
      answer = await handler(...self.processedArgs, self.optsWithGlobals());
    });
}

const checkOptions = (base: Command): Command =>
  base
    .option("--test <command>", "run this in place of the project's test command")
    .option("--timeout <seconds>", "the longest that one check may take", number)
    .option("--allow-port <port>", "let agents' code reach, and write to, a service on this machine", repeated(number))
    .option("--trust", "grant what the repository's slipway.yaml asks for under allow, mcp and notify")
    .option("--no-sandbox", "run agents' commands and checks with your own rights");

const runOptions = (base: Command): Command =>
  checkOptions(base)
    .option("-y, --yes", "don't stop for questions or approval: each choice becomes a ruling")
    .option("--agent <name>", "claude, codex, gemini, opencode or host")
    .option("--budget <usd>", "pause when this much is spent", number)
    .option("--jobs <n>", "agents at once", number)
    .option("--notify <command>", "run this when the run pauses or ends")
    .option("--detach", "go on in the background");

const running = (): Promise<typeof import("./commands/run.ts")> => import("./commands/run.ts");
const reading = (): Promise<typeof import("./commands/status.ts")> => import("./commands/status.ts");
const closing = (): Promise<typeof import("./commands/close.ts")> => import("./commands/close.ts");
const hosting = (): Promise<typeof import("./commands/host.ts")> => import("./commands/host.ts");

runOptions(
  command(
    "run [request...]",
    "plan, build and prove a request: words, a file, or - for standard input",
    running,
    "run",
  ),
)
  .option("--plan <file>", "build this plan, with no planner")
  .option("--flow <name>", `${FLOW_NAMES.join(", ")}; by default the request decides`)
  .option("--attach <file>", "give the agents a file", repeated(String));
runOptions(
  command("approve [run]", "approve what a paused run shows, or answer its questions, and go on", running, "approve"),
)
  .option("--comment <text>", "send it back with these words instead")
  .option("--plan <file>", "approve this edited plan instead")
  .option("--answer <text>", "the answer to the next question, once for each", repeated(String));
runOptions(command("resume [run]", "go on with a paused or interrupted run", running, "resume"));
runOptions(
  command("amend [words...]", "change the request of a run, and build only what that touches", running, "amend"),
).option("--run <id>", "the run to amend; its id may also stand before the words");
command("stop [run]", "interrupt a run, with its work kept", running, "stop");
command("status [run]", "show where a run stands", reading, "status")
  .option("-f, --follow", "watch it until it pauses or ends")
  .option("--plan", "print its plan as YAML");
command("list", "list this repository's runs", reading, "list").option(
  "--status <status>",
  `only runs with this status: ${STATUSES.join(", ")}; repeat it for several`,
  repeated(status),
);
command("diff [run]", "show what a run has changed so far", reading, "diff").option(
  "--stat",
  "only the files and their sizes",
);
command(
  "report [run]",
  "print the receipt, and where the time and money went",
  () => import("./commands/report.ts"),
  "report",
)
  .option("--html <file>", "write it as one page that needs nothing else")
  .option("--markdown", "print it as a pull request's description");
command(
  "board [run]",
  "serve this repository's runs as a live page, on this machine only",
  () => import("./commands/board.ts"),
  "board",
).option("--port <port>", "listen on this port; by default a free one", number);
command("open [run]", "make an installed checkout of the result to try, and print its path", closing, "open");
command("accept [run]", "commit the verified change onto HEAD, all or nothing", closing, "accept")
  .option("--branch <name>", "commit it on a new branch, and leave the checkout alone")
  .option("--no-commit", "change only the working files")
  .option("--unverified", "take the work of a run that is not verified")
  .option("-m, --message <text>", "the commit's message");
command("discard [run]", "close a run without taking its change", closing, "discard").option("-y, --yes", "don't ask");
checkOptions(
  command(
    "verify [run-or-branch]",
    "run the hard gates again, with no model",
    () => import("./commands/verify.ts"),
    "verify",
  ),
)
  .option("--base <ref>", "verify a branch (by default HEAD) against this")
  .option("--retests <paths...>", "test files whose tests the branch may change or remove")
  .option("--markdown", "print the receipt as Markdown");
command(
  "lint <file>",
  "check a plan; print its graph, critical path and estimate",
  () => import("./commands/lint.ts"),
  "lint",
);
command("next [run]", "hand out a job of an --agent host run", hosting, "next")
  .option("--wait <seconds>", "how long to wait for one", number, 30)
  .option("--inline", "you do each job yourself, one at a time; the receipt says so");
command("submit [job] [file]", "take a host job's result, and answer with the verdict", hosting, "submit");
command(
  "mcp",
  "serve slipway's tools to a chat agent, over standard input and output",
  () => import("./commands/mcp.ts"),
  "mcp",
);
addSdd(program, command, runOptions);
command("clean", "show and free workspaces, installs and caches", closing, "clean")
  .option("--dry-run", "only show them")
  .option("--closed", "also delete accepted and discarded runs, with their refs and receipts");
command(
  "install <host>",
  "add slipway to claude, codex, opencode, gemini, cursor or vscode",
  () => import("./commands/install.ts"),
  "install",
)
  .option("--undo", "take it out again")
  .option("--dry-run", "only show what would change")
  .option("-y, --yes", "don't ask");
command("doctor", "check git, the agent, its login and the sandbox", () => import("./commands/doctor.ts"), "doctor")
  .option("--live", "prove the login with one real, sandboxed call")
  .option("--agent <name>", "claude, codex, gemini, opencode or host")
  .option("--no-sandbox", "leave the sandbox out");
command(
  "eval [folder]",
  "compare two set-ups on tasks with hidden tests",
  () => import("./commands/eval.ts"),
  "evaluate",
)
  .option("--setup <name-or-file>", "slipway, plain or a settings file", "slipway")
  .option("--against <name-or-file>", "the set-up to compare it with", "plain")
  .option("--repeats <n>", "trials of each task under each set-up", number, 3)
  .option("--budget <usd>", "the most that one trial may spend", number)
  .option("--agent <name>", "the agent of both set-ups")
  .option("--results <folder>", "keep the results here, and go on from those that it holds")
  .option("--trust", "grant what the set-ups' files ask for under allow and mcp")
  .option("-y, --yes", "don't ask before spending");
command("demo", "watch a whole run, with a scripted model and no key", () => import("./commands/demo.ts"), "demo");

function answerTo(error: unknown): Answer {
  const exit =
    error instanceof CommanderError
      ? error.exitCode && 2
      : error instanceof BadInput
        ? 2
        : error instanceof Halt
          ? EXIT[error.status]
          : 1;
  const expected = [BadInput, Failure, Halt].some((kind) => error instanceof kind);
  if (!(error instanceof CommanderError))
    process.stderr.write(`${inert(expected ? messageOf(error) : `slipway failed: ${causeOf(error)}`)}\n`);
  return { json: exit ? { error: messageOf(error) } : undefined, text: "", exit };
}

// A closed terminal or pipe must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
await program.parseAsync().catch((error) => {
  answer = answerTo(error);
});
const text = wantsJson ? inertJson(answer?.json) : inert(answer?.text ?? "");
process.stderr.write("", () => process.stdout.write(text ? `${text}\n` : "", () => process.exit(answer?.exit ?? 0)));
