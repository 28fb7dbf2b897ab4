import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { later } from "../domain/deferred.ts";
import { Failure } from "../domain/errors.ts";
import { isProse } from "../domain/paths.ts";
import { baselineOf, setupFault } from "../gates/baseline.ts";
import { SetupError } from "../workspace/packages/installs.ts";
import type { Run } from "./run.ts";

/**
 * A suite that can't run says so early. One that is still running after this many seconds is left to run beside the
 * build. It gets longer until it has once run well on this machine.
 */
const HEAD_START = { first: 20, again: 5 };

async function survey(run: Run): Promise<void> {
  const { checker, state, layout } = run;
  if ([...layout.files].every((path) => isProse(path) || /^(\.git\w+|[^/]+\.(ya?ml|txt))$/.test(path))) return;
  await run.pool.installs.of(state.snapshot).catch((error) => {
    throw error instanceof SetupError
      ? new Failure(`The project's tests can't run before any change, because its set-up fails. ${error.message}`)
      : error;
  });
  const { test } = await checker.commands(state.snapshot);
  if (!test) return;
  const judged = baselineOf(checker, test).then(async (baseline) => {
    const fault = await setupFault(checker, baseline);
    if (fault) throw new Failure(fault);
  });
  judged.catch(run.halt);
  const seconds = existsSync(join(run.repository.location.store, "baselines")) ? HEAD_START.again : HEAD_START.first;
  await Promise.race([judged, sleep(seconds * 1000, undefined, { ref: false })]);
}

const isHeldBack = ({ state: { settings } }: Run): boolean => Boolean(settings.asked && !settings.yes);

/**
 * Starts the baseline before it is known whether the run will need it, so a fault in it stops nothing yet. A suite that
 * can write to the user's services waits.
 */
export function warmUp(run: Run): void {
  const { checker, state } = run;
  if (isHeldBack(run) || state.settings.grants.allow.ports.length) return;
  later(checker.commands(state.snapshot).then(({ test }) => (test ? baselineOf(checker, test) : undefined)));
}

/**
 * Installs the project and starts its baseline, beside the planning unless they need access that the user has yet to
 * approve. The function that comes back resolves when builders may start, and throws if the project can't be tested.
 */
export function surveyGround(run: Run): () => Promise<void> {
  const early = isHeldBack(run) ? undefined : later(survey(run));
  early?.catch(run.halt);
  return () => early ?? survey(run);
}
