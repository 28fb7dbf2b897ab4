import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";
import { isTestFile } from "../../domain/paths.ts";
import type { Plan } from "../../domain/plan.ts";
import type { HiddenTests, Verdict } from "../../domain/verdict.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { digest } from "../../workspace/location.ts";
import { isManifest } from "../../workspace/packages/project.ts";
import { describeProduct, requestSection, rulingsSection, scaffoldSection } from "../jobs/briefs.ts";
import { Conversation } from "../jobs/conversation.ts";
import type { Run } from "../run.ts";

/** Proof that only adds to the gates is not worth failing a run for: its absence is recorded instead. */
export const optional =
  (run: Run) =>
  (error: unknown): undefined => {
    if (!(error instanceof Failure) || run.signal.aborted) throw error;
    run.journal.note(error.message);
  };

/** Has tests written from the request and the public contracts alone, while the builders work. */
export async function writeHiddenTests(run: Run, plan: Plan): Promise<HiddenTests | undefined> {
  const { state } = run;
  if (!state.request || plan.size === "small") return undefined;
  const shared = Object.entries(plan.scaffold).filter(([path]) => !isTestFile(path));
  const brief = async (): Promise<string> => {
    const contracts = plan.tasks.flatMap((task) => task.produces.map((contract) => describeProduct(task, contract)));
    const { test } = await run.checker.commands(state.snapshot);
    return paragraphs(
      requestSection(state),
      rulingsSection(plan.rulings),
      section("Constraints", bullets(plan.constraints)),
      section("The interface that is being built", bullets(contracts)),
      scaffoldSection(Object.fromEntries(shared)),
      section("Commands that will have run before your tests do", bullets(plan.prepare)),
      section("The project's test command", test ? `\`${test}\`` : "There is none, so give your own `command`."),
    );
  };
  const written = await Conversation.once(
    run,
    { name: "hidden", role: "tester", keep: "apart" },
    { tier: "middle", start: state.snapshot, lay: Object.fromEntries(shared), brief },
  ).catch(optional(run));
  // Laid over the result, anything but a new test would hide the code that it is meant to try.
  const isBuilt = (path: string): boolean =>
    run.layout.files.has(path) ||
    isManifest(path) ||
    path in plan.scaffold ||
    plan.tasks.some(({ stubs }) => path in stubs);
  const files = Object.entries(written?.apart ?? {}).filter(([path]) => !isBuilt(path));
  return { files: Object.fromEntries(files), command: written?.result.command, dropped: [] };
}

/** A top-tier reviewer says, for hidden tests that fail, whether the code or the test is wrong. */
export async function ruleOnHiddenTests(
  run: Run,
  plan: Plan,
  commit: Commit,
  hidden: HiddenTests,
  verdict: Verdict,
  tests: string[],
): Promise<{ dropped: HiddenTests["dropped"]; faults: string[] }> {
  const brief = (): string =>
    paragraphs(
      requestSection(run.state),
      rulingsSection(plan.rulings),
      section("The tests to rule on", bullets(tests)),
      section("How they fail", verdict.detail),
      section(
        "Their files",
        paragraphs(...Object.entries(hidden.files).map(([path, text]) => `${path}:\n${fenced(text)}`)),
      ),
    );
  const assignment = {
    name: `ruling/${digest(tests)}`,
    role: "reviewer",
    prompt: "test-judge",
    keep: "nothing",
  } as const;
  const { result } = await Conversation.once(run, assignment, { tier: "top", start: commit, lay: hidden.files, brief });
  const dropped = tests.flatMap((test) => {
    const ruled = result.wrong_tests.find((wrong) => test === wrong.test || test.endsWith(` > ${wrong.test}`));
    return ruled ? { test, reason: ruled.reason } : [];
  });
  return { dropped, faults: result.findings.map(({ problem }) => problem) };
}
