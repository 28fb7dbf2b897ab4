import { bullets, paragraphs } from "../../domain/wording.ts";
import { Runs } from "../../journal/runs.ts";
import { refOf } from "../../journal/state.ts";
import { verify as prove, type VerifyOptions } from "../../lifecycle/verify.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, EXIT, tell, titled } from "../output.ts";
import { interruption } from "../owner.ts";
import { proofSections } from "../views/gates.ts";

export async function verify(name: string | undefined, options: VerifyOptions): Promise<Answer> {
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
  const text = paragraphs(
    ...proofSections(shown, [], true),
    titled("Existing tests that the change alters or removes", bullets(changedTests)),
    bullets(open),
    tampered && "If those tests were meant to change, name their files with --retests.",
    `${state ? `Run ${state.run}` : `${commit.slice(0, 10)} against ${base.slice(0, 10)}`} is ${status === "verified" ? "verified" : "not verified"}.`,
  );
  return { json: { run: state?.run, ref: state && refOf(state.run), ...result }, text, exit: EXIT[status] };
}
