import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type Invocation, invocationsOf } from "../agents/guards/invocations.ts";
import { writtenPaths } from "../agents/guards/written-paths.ts";
import { fold, readEntries } from "../journal/journal.ts";
import { liveOwner } from "../journal/lock.ts";
import { Runs } from "../journal/runs.ts";
import { apply, buildsNothing, type RunState } from "../journal/state.ts";
import { ownersIn } from "../plan/ownership.ts";
import { type Location, locate } from "../workspace/location.ts";

/** What the plugin's hook passes on of an edit or a shell command. */
export interface Attempt {
  cwd?: string;
  path?: string;
  command?: string;
}

/** Commands and options that stand for the user's word. */
const CONSENT = /^(approve|accept|resume|amend|discard|-y|--(yes|trust|no-sandbox|allow-port|notify|budget)(=.*)?)$/;

function givesConsent({ program, args }: Invocation): boolean {
  const isOurs = program === "slipway" || (program === "node" && !!args[0]?.endsWith("dist/cli/main.js"));
  return isOurs && args.some((word) => CONSENT.test(word));
}

/** The path with its links followed, though its end may not exist yet. */
const real = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));

const folderOf = (path: string): string =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : folderOf(dirname(path));

/** The live runs that have been looked at, by folder. Folding a large journal afresh would take longer than a hook may. */
const followed = new Map<string, { state: RunState; end: number; owner: string }>();

/** The state of a run that has an owner. Other journals are not read, so old runs cost next to nothing. */
function liveState(folder: string): RunState | undefined {
  const owner = liveOwner(folder)?.token;
  if (followed.get(folder)?.owner !== owner) followed.delete(folder);
  if (!owner) return undefined;
  const known = followed.get(folder);
  const { entries, end } = readEntries(folder, known?.end);
  const state = known?.state ?? fold(folder, entries);
  if (known) for (const entry of entries) apply(state, entry);
  followed.set(folder, { state, end, owner });
  return state;
}

/** By folder. Starting git would be most of each answer's time. */
const located = new Map<string, Location | undefined>();

/** Why a file must be left alone. A job's workspace is a repository of its own, with no runs, so it is always free. */
async function claimOn(file: string): Promise<string | undefined> {
  const folder = folderOf(file);
  const location = located.get(folder) ?? (await locate(folder));
  located.set(folder, location);
  if (!location) return undefined;
  const runs = new Runs(location.store);
  const path = relative(location.root, file);
  for (const id of runs.ids()) {
    const state = liveState(runs.folder(id));
    if (state?.status !== "running" || state.root !== location.root || buildsNothing(state) || !state.plan) continue;
    const [task] = ownersIn(state.plan.tasks)(path);
    if (task || Object.hasOwn(state.plan.scaffold, path))
      return `slipway run ${id} is changing ${path}${task ? ` (task ${task.id})` : ""}, and an edit here would get in the way of accepting it. Use its amend tool, or stop the run first. If you are doing one of its jobs, edit the copy in that job's workspace.`;
  }
  return undefined;
}

const decision = (permissionDecision: "deny" | "ask", permissionDecisionReason: string): object => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
});

async function judge({ cwd = "", path, command }: Attempt): Promise<object> {
  const invocations = command ? invocationsOf(command, cwd) : [];
  for (const file of new Set(path ? [resolve(cwd, path)] : invocations.flatMap(writtenPaths))) {
    const claim = await claimOn(real(file));
    if (claim) return decision("deny", claim);
  }
  return invocations.some(givesConsent) ? decision("ask", "This command tells slipway that you agree.") : {};
}

/** The answer to Claude Code's PreToolUse hook. It is only advice, so whatever goes wrong lets the call through. */
export const guard = async (attempt: Attempt): Promise<string> =>
  JSON.stringify(await judge(attempt).catch(() => ({})));
