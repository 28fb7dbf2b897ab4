import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { driverFor } from "../agents/drivers.ts";
import { Knowledge } from "../agents/knowledge.ts";
import { Slots } from "../build/jobs/slots.ts";
import type { Owned, Run } from "../build/run.ts";
import { abortable, deferred } from "../domain/deferred.ts";
import { causeOf, Failure, Halt } from "../domain/errors.ts";
import type { Decision, Status, Stop } from "../domain/event.ts";
import { agentsOf, driverOf, slotsOf } from "../domain/settings.ts";
import { follow } from "../flows/index.ts";
import type { Journal } from "../journal/journal.ts";
import type { Mailbox } from "../journal/mailbox.ts";
import { type RunState, refOf } from "../journal/state.ts";
import type { Location } from "../workspace/location.ts";
import { userEnvironment } from "../workspace/processes/shell.ts";
import { readGuidance } from "./guidance.ts";
import { layoutOf } from "./layout.ts";
import { withJournal, withSite } from "./own.ts";

/** Whoever watches a run. */
export interface Front {
  watch(journal: Journal): void;
  /** Asks the user at a terminal. Gives undefined if they would rather not say now. Absent where nobody is there. */
  ask?(stop: Stop, run: Run, signal: AbortSignal): Promise<Decision | undefined>;
  stop: AbortController;
  /** Followed in place of the run's own flow. */
  flow?(run: Run): Promise<void>;
}

async function consult(run: Run, stop: Stop, mailbox: Mailbox, front: Front): Promise<Decision> {
  run.signal.throwIfAborted();
  run.journal.record({ type: "stop", stop });
  const message = deferred<Decision>();
  const answered = new AbortController();
  mailbox.on("decide", (decision: Decision) => {
    message.resolve(decision);
    return !answered.signal.aborted;
  });
  const reply = Promise.race([message.promise, front.ask?.(stop, run, answered.signal)]);
  const decision = await abortable(reply, run.signal).finally(() => answered.abort());
  if (decision) return decision;
  run.halt(
    new Halt(
      "paused",
      stop.waits ?? (stop.questions ? "The planner has questions." : "The plan waits for your approval."),
    ),
  );
  throw run.signal.reason;
}

async function equip(owned: Owned, mailbox: Mailbox, front: Front): Promise<Run> {
  const { state, journal, repository } = owned;
  const driver = await driverFor(state.settings);
  const [login, layout] = await Promise.all([
    driver.login(state.settings, repository.location.root),
    layoutOf(repository, state.carried ?? state.snapshot, state.parent),
  ]);
  if (agentsOf(state.settings).some((agent) => !["host", "command"].includes(driverOf(agent))))
    journal.note(`The agent is ${login.description}.`);
  const stops = new PQueue({ concurrency: 1 });
  const run: Run = {
    ...owned,
    agent: driver.create({
      site: owned,
      root: repository.location.root,
      settings: () => state.settings,
      listen: mailbox.on,
    }),
    notional: login.subscription === true,
    slots: new Slots(slotsOf(state.settings, login.subscription)),
    knowledge: new Knowledge(repository, state.snapshot, layout.files),
    guidance: readGuidance(repository.location.root),
    layout,
    talking: new Set(),
    // Builders work side by side, but the user is asked one thing at a time.
    consult: (stop) => stops.add(() => consult(run, stop, mailbox, front)),
  };
  return run;
}

function endingOf(error: unknown): { status: Status; reason: string } {
  if (error instanceof Halt) return { status: error.status, reason: error.message };
  if (error instanceof Failure) return { status: "failed", reason: error.message };
  // The machine's fault or ours, not the work's: the run can be resumed.
  return { status: "interrupted", reason: causeOf(error) };
}

async function runFlow(owned: Owned, mailbox: Mailbox, front: Front): Promise<{ status: Status; reason?: string }> {
  const { signal } = owned;
  let run: Run | undefined;
  try {
    run = await equip(owned, mailbox, front);
    await abortable((front.flow ?? follow)(run), signal);
    return { status: "verified" };
  } catch (error) {
    return endingOf(signal.aborted ? signal.reason : error);
  } finally {
    owned.halt(new Halt("interrupted", "The run is over."));
    await Promise.allSettled([...(run?.talking ?? [])].map((conversation) => conversation.close()));
    await owned.checker.idle();
  }
}

/** Runs the user's own command. Values reach it as variables, so none of them is ever read as shell. */
async function notify({ settings, run, status, reason = "" }: RunState, cwd: string): Promise<void> {
  if (!settings.grants.notify) return;
  const env = {
    ...userEnvironment(),
    SLIPWAY_RUN: run,
    SLIPWAY_STATUS: status,
    SLIPWAY_REASON: reason.slice(0, 2000),
    SLIPWAY_REF: refOf(run),
  };
  const child = spawn("sh", ["-c", settings.grants.notify], { cwd, env, stdio: "ignore", detached: true });
  child.unref();
  await Promise.race([once(child, "exit").catch(() => {}), sleep(10_000)]);
}

/** Owns a run, and takes it as far as it will go: to a verdict, a pause or an interruption. */
export async function conduct(location: Location, id: string, front: Front): Promise<RunState> {
  const state = await withJournal(location, id, async (journal, mailbox) => {
    mailbox.on("stop", () => front.stop.abort(new Halt("interrupted", "It was stopped.")));
    journal.record({ type: "status", status: "running" });
    front.watch(journal);
    const ending = await withSite(location, journal, front.stop, (owned) => runFlow(owned, mailbox, front)).catch(
      endingOf,
    );
    try {
      journal.record({ type: "status", ...ending });
    } catch (error) {
      // With no last entry the run reads as interrupted, which it then is.
      Object.assign(journal.state, endingOf(error));
    }
    return journal.state;
  });
  await notify(state, location.root);
  return state;
}
