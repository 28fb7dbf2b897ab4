import type { ResultOf } from "../../domain/result.ts";
import { testKey } from "../../domain/tests.ts";
import type { Outcome, Witness } from "../../domain/verdict.ts";
import { bullets, clip, count, fenced, paragraphs, section } from "../../domain/wording.ts";
import { withStatus } from "../../gates/baseline.ts";
import { ending, missingProgram } from "../../gates/checker.ts";
import { skip } from "../../gates/gate.ts";
import { repeatedly } from "../../gates/witness.ts";
import { conclude, promise, verdictOn } from "../conclude.ts";
import { requestSection } from "../jobs/briefs.ts";
import type { Submission } from "../jobs/conversation.ts";
import { askUntil, type Checked } from "../jobs/insist.ts";
import type { Run } from "../run.ts";
import { neededBy, newFiles } from "../test-files.ts";
import { earlierNotes, notesSection } from "./notes.ts";

const RUNS = { usual: 2, race: 10 };
/** A race must show in this many of its runs, or too many passes would be needed to rule out luck. */
const LEAST_FAILURES = 4;
/** The greatest chance that code which is still wrong passes every run after the fix. */
const LUCK = 0.001;

interface Reproduced extends Checked {
  witness?: Witness;
  outcome: Outcome;
}

export interface Diagnosis extends Pick<ResultOf<"debugger">, "fix"> {
  text: string;
  witness?: Witness;
}

const refused = (fault: string): Reproduced => ({
  faults: [fault],
  outcome: skip(`The reproduction was refused. ${fault.split("\n")[0]}`),
});

/** Runs the reproduction on the code as it is, where it must fail. */
async function reproduce(run: Run, handed: Submission<"debugger">): Promise<Reproduced> {
  const { reproduction } = handed.result;
  if (!reproduction) return { faults: [], outcome: skip("The debugger could not reproduce the fault.") };
  const { command, race } = reproduction;
  const files = Object.fromEntries(neededBy(await newFiles(run, handed), reproduction.files, command));
  const subject = { checker: run.checker, commit: handed.start };
  let runs = await repeatedly(subject, { command, files, times: race ? RUNS.race : RUNS.usual });
  // One that fails only sometimes is a race, whatever it was called.
  if (new Set(runs.map(({ evidence }) => !evidence.exit)).size > 1)
    runs = await repeatedly(subject, { command, files, times: RUNS.race });
  const failed = runs.filter(({ evidence }) => evidence.exit);
  const [first] = failed;
  if (!first)
    return refused(`\`${command}\` passes on the code as it is, with only your new files added, so it shows no fault.`);
  if (first.broken || missingProgram(first))
    return refused(`${ending(first)}, which shows nothing of the fault.\n${fenced(clip(first.output, 2000))}`);
  const often = `failed in ${failed.length} of ${count(runs.length, "run")}`;
  if (failed.length < Math.min(runs.length, LEAST_FAILURES))
    return refused(`\`${command}\` ${often}. Make the fault show more often, or a fix could pass by luck.`);
  const tests = failed.flatMap((one) => withStatus(one, "fail").filter(({ name }) => name)).map(testKey);
  const times = Math.max(runs.length, Math.ceil(Math.log(LUCK) / Math.log(1 - failed.length / runs.length)));
  return {
    faults: [],
    witness: { command, files, tests: [...new Set(tests)], times },
    outcome: { status: "pass", summary: `Before the fix, \`${command}\` ${often}.`, evidence: [first.evidence] },
  };
}

const describeCause = ({ cause, probe, seen, stands }: ResultOf<"debugger">["causes"][number]): string =>
  `${stands ? "Stands" : "Ruled out"}: ${cause}\nProbe: ${probe}\nSeen: ${seen}`;

/** Has the fault reproduced and its cause found, and holds the run to that reproduction. `told` is for the debugger. */
export async function diagnose(run: Run, round: number, told: string, earlier?: Diagnosis): Promise<Diagnosis> {
  const { state, checker } = run;
  const brief = async (): Promise<string> =>
    paragraphs(
      requestSection(state),
      section("The project's test command", (await checker.commands(state.snapshot)).test),
      notesSection(await earlierNotes(run)),
      section("The diagnosis so far", earlier?.text),
      told,
    );
  const { result, witness, outcome } = await askUntil(
    run,
    { name: `diagnosis/${round}`, role: "debugger", keep: "apart" },
    { tier: "top", start: state.snapshot, lay: earlier?.witness?.files, brief },
    (handed) => reproduce(run, handed),
  );
  const text = paragraphs(
    result.executive_summary,
    result.detailed_report,
    bullets(result.causes.map(describeCause)),
    witness ? outcome.summary : `${outcome.summary} A fix can be tried, but will never be called verified.`,
  );
  conclude(run, {
    title: "Diagnosis",
    text,
    verdicts: [await verdictOn(run, "fails-before", state.snapshot, outcome)],
  });
  promise(run, { reproduction: witness ?? null });
  return { text, witness, fix: result.fix };
}
