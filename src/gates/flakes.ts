import type { Evidence } from "../domain/verdict.ts";
import { keysWith } from "./baseline.ts";
import type { Execution } from "./checker.ts";

const ROUNDS = 4;
/** Two tries in a row on each side: taking turns would keep a test that fails every other time failing on one side. */
const TRIES_A_ROUND = 2;
/** So many passes in a row excuse one failure, even of a test that was never seen to fail without the change. */
const STREAK = 4;

interface Reruns {
  withChange(repeat: number): Promise<Execution>;
  withoutChange(repeat: number): Promise<Execution>;
}

interface Suspect {
  key: string;
  passes: number;
  failures: number;
  /** Whether it was seen to fail without the change. */
  unsteady: boolean;
}

const isFlake = ({ passes, failures, unsteady }: Suspect): boolean =>
  unsteady ? passes > 0 : passes >= STREAK && !failures;

/**
 * Which of these older tests, that have just failed, only flaked. Passing on a later try is not enough, since the
 * change may have brought a race: the test must also fail sometimes without the change, or pass on every further try.
 */
export async function findFlakes(
  keys: readonly string[],
  knownFlaky: ReadonlySet<string>,
  reruns: Reruns,
): Promise<{ flaky: string[]; evidence: Evidence[] }> {
  const suspects = keys.map((key): Suspect => ({ key, passes: 0, failures: 0, unsteady: knownFlaky.has(key) }));
  const evidence: Evidence[] = [];
  let hopeful = suspects;
  const undecided = (): Suspect[] => hopeful.filter((suspect) => !isFlake(suspect));

  for (let round = 0; round < ROUNDS; round++) {
    const repeats = Array.from({ length: TRIES_A_ROUND }, (_, i) => round * TRIES_A_ROUND + i + 1);
    for (const repeat of repeats) {
      if (!undecided().length) break;
      const run = await reruns.withChange(repeat);
      const passed = keysWith(run, "pass");
      for (const suspect of undecided()) suspect[passed.has(suspect.key) ? "passes" : "failures"]++;
      evidence.push(run.evidence);
    }
    for (const repeat of repeats) {
      if (!undecided().some(({ failures, unsteady }) => failures && !unsteady)) break;
      const failed = keysWith(await reruns.withoutChange(repeat), "fail");
      for (const suspect of hopeful) suspect.unsteady ||= failed.has(suspect.key);
    }
    // A test that always fails with the change and never without it needs no more tries.
    hopeful = hopeful.filter(({ passes, unsteady }) => passes || unsteady);
  }
  return { flaky: suspects.filter(isFlake).map(({ key }) => key), evidence };
}
