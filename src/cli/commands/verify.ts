import { causeOf } from "../../domain/errors.ts";
import { bullets, paragraphs } from "../../domain/wording.ts";
import { Runs } from "../../journal/runs.ts";
import { refOf } from "../../journal/state.ts";
import { verify as prove, type VerifyOptions } from "../../lifecycle/verify.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, type Common, EXIT, tell, titled } from "../output.ts";
import { interruption } from "../owner.ts";
import { proofSections } from "../views/gates.ts";
import { obstacleMarkdown, verificationMarkdown } from "../views/markdown.ts";

type Options = VerifyOptions & Common & { markdown?: boolean };

/** These gates hold a run to its plan and its agents' word. A branch has neither, so their skips say nothing. */
const OF_RUNS = ["task-checks", "contracts", "claims", "hidden", "regressions"];

async function receipt(name: string | undefined, options: Options): Promise<Answer> {
  const location = await mustLocate(process.cwd());
  const runs = new Runs(location.store);
  const isRun = !options.base && (name === undefined || runs.all().some(({ run }) => run === name));
  const state = isRun ? runs.find(name, "read") : undefined;
  const retests = options.retests?.flatMap((paths) => (paths.includes("{") ? paths : paths.split(",")));
  const result = await prove(location, state ?? name ?? "HEAD", { ...options, retests }, interruption().signal, tell);
  const { status, gates, changedTests, open, base, commit } = result;
  const tampered = !state && gates.some((verdict) => verdict.gate === "tamper" && verdict.status === "fail");
  const shown = gates.map((verdict) =>
    verdict.gate === "tamper"
      ? { ...verdict, detail: verdict.failed && bullets(verdict.failed.slice(0, 100)) }
      : verdict,
  );
  const advice = tampered && "If those tests were meant to change, name their files with --retests.";
  const json = { run: state?.run, ref: state && refOf(state.run), ...result };
  if (options.markdown) {
    const telling = shown.filter((verdict) => state || verdict.status !== "skip" || !OF_RUNS.includes(verdict.gate));
    const markdown = await verificationMarkdown(location, { ...result, gates: telling }, advice);
    return { json: { ...json, markdown }, text: markdown, exit: EXIT[status] };
  }
  const text = paragraphs(
    ...proofSections(shown, [], true),
    titled("Existing tests that the change alters or removes", bullets(changedTests)),
    bullets(open),
    advice,
    `${state ? `Run ${state.run}` : `${commit.slice(0, 10)} against ${base.slice(0, 10)}`} is ${status === "verified" ? "verified" : "not verified"}.`,
  );
  return { json, text, exit: EXIT[status] };
}

export const verify = (name: string | undefined, options: Options): Promise<Answer> =>
  receipt(name, options).catch((error) => {
    // The Markdown is read where standard error is not, such as in a job's summary.
    if (options.markdown && !options.json) process.stdout.write(`${obstacleMarkdown(causeOf(error))}\n`);
    throw error;
  });
