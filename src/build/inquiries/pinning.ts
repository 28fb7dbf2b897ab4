import { Failure } from "../../domain/errors.ts";
import { isTestFile, isTestSide, matcher } from "../../domain/paths.ts";
import type { Plan } from "../../domain/plan.ts";
import type { Outcome, Witness } from "../../domain/verdict.ts";
import { bullets, count, paragraphs, section, some } from "../../domain/wording.ts";
import { keysWith, withStatus } from "../../gates/baseline.ts";
import { describeFailures } from "../../gates/blame.ts";
import { ending, patienceAfter } from "../../gates/checker.ts";
import { runBuilt } from "../../gates/claims.ts";
import { emptied } from "../../gates/code/emptied.ts";
import { skip } from "../../gates/gate.ts";
import { conclude, promise, verdictOn } from "../conclude.ts";
import { requestSection, rulingsSection } from "../jobs/briefs.ts";
import type { Submission } from "../jobs/conversation.ts";
import { askUntil, type Checked } from "../jobs/insist.ts";
import type { Run } from "../run.ts";
import { newFiles } from "../test-files.ts";

const MOST_FILES = 20;

/** A file's text with its functions made to do nothing, by path. */
type Shells = [path: string, text: string][];

interface Pinned extends Checked {
  witness?: Witness;
  /** Files in which no test noticed the loss of every function. */
  loose: string[];
}

/** The existing code that the plan will touch. */
async function touchedBy({ layout, repository, state }: Run, plan: Plan): Promise<Shells> {
  const owned = [...layout.files].filter(matcher(plan.tasks.flatMap(({ owns }) => owns)));
  const texts = await repository.read(state.snapshot, owned.filter((path) => !isTestSide(path)).slice(0, 500));
  return [...texts].flatMap(([path, text]): Shells => {
    const shell = emptied(path, text, "");
    return shell ? [[path, shell.text]] : [];
  });
}

/** The pins pass on the code as it is, and fail when any one of the touched files does nothing. */
async function tryPins(run: Run, shells: Shells, handed: Submission<"tester">): Promise<Pinned> {
  const { checker } = run;
  const { start: commit, result } = handed;
  const all = shells.map(([path]) => path);
  if (result.status === "blocked") return { faults: [], loose: all };
  const files = Object.fromEntries((await newFiles(run, handed)).filter(([path]) => isTestSide(path)));
  const { test } = await checker.commands(commit);
  const command =
    result.command ?? (test && ((await checker.narrow(commit, test, Object.keys(files).filter(isTestFile))) ?? test));
  if (!command) return { faults: ["Give the `command` that runs your tests."], loose: all };
  const before = await runBuilt({ checker, commit }, command, files);
  if (before.evidence.exit)
    return {
      faults: [`${ending(before)} on the code as it is.\n${describeFailures(withStatus(before, "fail"), before)}`],
      loose: all,
    };
  const conditions = { build: before.built?.evidence.command, timeout: patienceAfter(before) };
  const broken = await Promise.all(
    shells.map(([path, text]) => checker.run(commit, command, { ...conditions, lay: { ...files, [path]: text } })),
  );
  const loose = all.filter((_, i) => !broken[i]?.evidence.exit);
  const tests = [...keysWith(before, "pass")].filter((key) => Object.keys(files).some((path) => key.startsWith(path)));
  return {
    faults: loose.map(
      (path) => `\`${command}\` passes even when every function in ${path} does nothing, so it pins nothing there.`,
    ),
    witness: { command, files, tests, times: 1 },
    loose,
  };
}

/** Has the behaviour of the code that a plan touches pinned by tests. Gives the plan with those tests in its scaffold. */
export async function pinOldBehaviour(run: Run, plan: Plan): Promise<Plan> {
  const { state, checker } = run;
  const touched = await touchedBy(run, plan);
  const shells = touched.slice(0, MOST_FILES);
  if (!shells.length) return plan;
  const brief = async (): Promise<string> =>
    paragraphs(
      requestSection(state),
      rulingsSection(plan.rulings),
      section(
        "What will be built",
        bullets(plan.tasks.map(({ title, brief: how, owns }) => `${title} (${owns.join(", ")}): ${how}`)),
      ),
      section("The files to pin", bullets(shells.map(([path]) => path))),
      section("The project's test command", (await checker.commands(state.snapshot)).test),
    );
  const { faults, witness, loose, result } = await askUntil(
    run,
    { name: "pins", role: "tester", prompt: "pinner", keep: "apart" },
    { tier: "middle", start: state.snapshot, brief },
    (handed) => tryPins(run, shells, handed),
  );
  if (faults.length) throw new Failure(`The old behaviour could not be pinned, so nothing was touched. ${faults[0]}`);
  const untried = touched.slice(MOST_FILES).map(([path]) => path);
  const outcome: Outcome = witness
    ? {
        status: "pass",
        summary: `Tests pass before the change, and fail when any of its ${count(shells.length, "existing file")} does nothing.`,
        notes: untried.length ? [`Not tried: ${some(untried)}`] : [],
      }
    : skip(`No test can reach ${some(loose)}, says the tester.`);
  const verdicts = [await verdictOn(run, "pinned-before", state.snapshot, outcome)];
  conclude(run, { title: "Old behaviour", text: result.executive_summary, verdicts });
  // Older tests are held by the tamper gate, which knows what `retests` allows.
  if (witness && Object.keys(witness.files).length) promise(run, { pins: witness });
  return { ...plan, scaffold: { ...witness?.files, ...plan.scaffold } };
}
