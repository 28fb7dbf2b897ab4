import type { Agent } from "../agents/agent.ts";
import type { Guidance } from "../agents/guides.ts";
import type { Knowledge } from "../agents/knowledge.ts";
import type { Decision, Stop } from "../domain/event.ts";
import type { Commit } from "../domain/job.ts";
import type { Checker } from "../gates/checker.ts";
import type { Journal } from "../journal/journal.ts";
import { type RunState, refOf } from "../journal/state.ts";
import type { Layout } from "../plan/lint.ts";
import type { Site } from "../workspace/site.ts";
import type { Slots } from "./jobs/slots.ts";

/** A run that this process owns, with no agent yet. */
export interface Owned extends Site {
  journal: Journal;
  state: RunState;
  checker: Checker;
  signal: AbortSignal;
  /** Stops all work. The reason becomes the run's status. */
  halt(reason: Error): void;
}

/** All that a flow works with. */
export interface Run extends Owned {
  agent: Agent;
  notional: boolean;
  slots: Slots;
  knowledge: Knowledge;
  guidance: Guidance;
  layout: Layout;
  /** Conversations that must save their work before the run can end. */
  talking: Set<{ close(): Promise<void> }>;
  /** Asks the user, or pauses the run if nobody is there. */
  consult(stop: Stop): Promise<Decision>;
}

/** The tree that a run builds on. Its change is still measured from the snapshot. */
export const originOf = ({ carried, parent, snapshot }: RunState): Commit => carried ?? parent?.commit ?? snapshot;

/** Makes a commit reachable from `refs/slipway/<run>/<name>`. */
export function keep(
  { repository, state }: Pick<Owned, "repository" | "state">,
  name: string,
  commit: Commit,
): Promise<void> {
  const safe = name.replace(/[^\w/-]|(?<=^|\/)\/|\/$/gu, (char) =>
    Buffer.from(char).toString("hex").replace(/../g, "%$&"),
  );
  return repository.setRef(refOf(state.run, safe), commit);
}
