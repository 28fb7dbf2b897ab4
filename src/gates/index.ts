import { red, type Verdict } from "../domain/verdict.ts";
import { baseline } from "./baseline.ts";
import { change } from "./change.ts";
import { check, type TaskSubject } from "./check.ts";
import { claims, regressions } from "./claims.ts";
import { cleanRoom } from "./clean-room.ts";
import { contracts } from "./contracts.ts";
import { type Gate, judge, type Subject } from "./gate.ts";
import { hidden } from "./hidden.ts";
import { projectCommand } from "./project-command.ts";
import { redGreen, redGreenOf } from "./red-green.ts";
import { tamper } from "./tamper.ts";
import { taskChecks } from "./task-checks.ts";
import { testText } from "./test-text.ts";
import { trials } from "./trials.ts";
import { userGate } from "./user-gate.ts";
import { pins, reproduction } from "./witness.ts";

/** A task's gates that only read files come first: they answer at once. */
const READING: Record<string, Gate<TaskSubject>> = { change, contracts, tamper: testText };
const RUNNING: Record<string, Gate<TaskSubject>> = { check, "red-green": redGreen, claims };

/** The hard gates. A tree is verified only if none of them is red on it. */
const HARD: Record<string, Gate> = {
  baseline,
  change,
  "clean-room": cleanRoom,
  build: projectCommand("build"),
  lint: projectCommand("lint"),
  typecheck: projectCommand("typecheck"),
  tamper,
  "task-checks": taskChecks,
  contracts,
  claims,
  hidden,
  regressions,
};

/** The gates that only some runs have something for. */
const promised = ({ promises }: Subject): Record<string, Gate> => ({
  ...(promises.reproduction !== undefined && { reproduction }),
  ...(promises.pins && { pins }),
  ...(promises.trials && { trials }),
  ...(promises.unproved && { "red-green": redGreenOf(promises.unproved) }),
});

/** The user's own gates, under names that can't stand in for one of ours. */
const users = ({ checker }: Subject): Record<string, Gate> =>
  Object.fromEntries(
    Object.entries(checker.parts.settings().gates ?? {}).map(([name, command]) => [`gates.${name}`, userGate(command)]),
  );

/** The gates of one task. The only task of a plan meets the suite here too, where its builder can still answer. */
export async function taskGates(subject: TaskSubject, alone: boolean): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const gates of [READING, alone ? { ...RUNNING, "clean-room": cleanRoom, ...promised(subject) } : RUNNING]) {
    if (!red(verdicts).length) verdicts.push(...(await judge(gates, subject, subject.task.id)));
  }
  return verdicts;
}

export const hardGates = (subject: Subject): Promise<Verdict[]> =>
  judge({ ...HARD, ...promised(subject), ...users(subject) }, subject);
