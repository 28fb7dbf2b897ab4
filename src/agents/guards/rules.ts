import { fromSubcommand, onlyAsks } from "./arguments.ts";
import type { Invocation } from "./invocations.ts";
import { runsTests, watchesTests } from "./test-runners.ts";
import { writtenPaths } from "./written-paths.ts";

export interface GuardContext {
  cwd: string;
  /** Why this agent may not change the file, or undefined if it may. */
  guardWrite: (absolutePath: string) => string | undefined;
}

type Rule = (invocation: Invocation, context: GuardContext) => string | undefined;

export const rules: Rule[] = [
  noKillByName,
  noPush,
  noPublish,
  noOtherAgent,
  noEndlessTests,
  noSilencedTests,
  noGuardedWrite,
];

function noKillByName(invocation: Invocation): string | undefined {
  if (!killsByName(invocation)) return undefined;
  return "Killing by name, pattern or port can end processes that are not yours. Keep the id of what you start (`server & pid=$!`) and run `kill $pid`.";
}

function killsByName({ program, args, sources }: Invocation): boolean {
  if (onlyAsks(args) || args[0] === "-0") return false;
  if (/^(pkill|killall5?)$/.test(program)) return true;
  if (program === "taskkill") return args.some((arg) => /^[/-]+im$/i.test(arg));
  if (program === "fuser") return args.some((arg) => /^(-[a-z]*k[a-z]*|--kill)$/.test(arg));
  // As the first argument, -1 is a signal; later it is every process.
  return program === "kill" && (args.slice(1).includes("-1") || sources.some(searchesProcesses));
}

function searchesProcesses({ program, args }: Invocation): boolean {
  if (program === "ps") return !args.some((arg) => /^(-p|--pid|--ppid)$/.test(arg));
  if (program === "pgrep") return !args.includes("-P");
  return /^(pidof|lsof|fuser)$/.test(program);
}

function noPush({ program, args }: Invocation): string | undefined {
  if (program !== "git" || fromSubcommand(program, args)[0] !== "push" || onlyAsks(args)) return undefined;
  return "Don't push: only the user decides what leaves this machine. Leave your changes in the workspace, and slipway collects them.";
}

const PUBLISH =
  /^((npm|pnpm|yarn( npm)?|bun|cargo|uv|poetry|hatch|flit|deno|jsr|lerna) publish|twine upload|gem push)( |$)/;

function noPublish({ program, args }: Invocation): string | undefined {
  const command = [program, ...fromSubcommand(program, args)].join(" ");
  if (!PUBLISH.test(command) || onlyAsks(args) || args.includes("--dry-run")) return undefined;
  return "Don't publish: releasing is the user's decision. To check the package, build or pack it locally.";
}

const AGENT = /^(claude(-code)?|codex|gemini(-cli)?|opencode(-ai)?|aider(-chat)?)$/;

function noOtherAgent({ program, args }: Invocation): string | undefined {
  const starts = AGENT.test(program) || (program === "slipway" && fromSubcommand(program, args)[0] === "run");
  if (!starts || onlyAsks(args) || /^-[vVh]$/.test(args.join(" "))) return undefined;
  return "Don't start another agent: its work and its spend would be outside this run. Do the task yourself, or say in your result what blocks you.";
}

function noEndlessTests(invocation: Invocation): string | undefined {
  if (!watchesTests(invocation) && !(invocation.repeated && runsTests(invocation))) return undefined;
  return "Tests in watch mode or in a while/until loop may never end. Run them once and read the result; to look for flakiness, use a bounded loop (`for i in 1 2 3`).";
}

function noSilencedTests(invocation: Invocation): string | undefined {
  if (!invocation.silenced || !runsTests(invocation)) return undefined;
  return "Don't send test output to /dev/null: you need it to see what ran and what failed. To shorten it, add `2>&1 | tail -40`.";
}

function noGuardedWrite(invocation: Invocation, { guardWrite }: GuardContext): string | undefined {
  return writtenPaths(invocation)
    .map((path) => guardWrite(path))
    .find(Boolean);
}
