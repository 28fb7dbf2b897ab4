import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NO_TOKENS } from "../domain/job.ts";
import { tooLarge } from "../domain/limits.ts";
import { clip, duration, fenced, paragraphs } from "../domain/wording.ts";
import { type Driver, type DriverParts, type Handed, type Job, ProviderLimit } from "./agent.ts";
import { agentCommand, findProgram } from "./program.ts";
import { readResult, wholePrompt } from "./result-file.ts";

/** How long an agent may go on after its result is there. */
const LINGER_SECONDS = 2;
/** `EX_TEMPFAIL`: the program's way to say that its provider is at a limit. */
const TRY_LATER = 75;

/** What the program says that it spent, if anything. */
function reportSpend(job: Job, handed: Handed | undefined): void {
  const usd = handed && "result" in handed ? (handed.result as { cost_usd?: unknown } | null)?.cost_usd : undefined;
  if (typeof usd === "number" && usd >= 0) job.report({ type: "spend", usd, tokens: NO_TOKENS });
}

async function runOnce({ site, root, settings }: DriverParts, job: Job): Promise<Handed> {
  const { workspace } = job;
  const input = join(workspace.home, "prompt.md");
  writeFileSync(input, wholePrompt(job, "Then exit."));
  rmSync(workspace.resultFile, { force: true });
  let handedAt: number | undefined;
  const { exit, output, cut, seconds } = await site.shell.run({
    ...agentCommand(settings(), root),
    workspace,
    env: { ...job.env, SLIPWAY_RESULT: workspace.resultFile, SLIPWAY_MODEL: job.model, SLIPWAY_EFFORT: job.effort },
    input,
    timeout: settings().job_timeout,
    signal: job.signal,
    isDone(now) {
      if (handedAt === undefined && "result" in (readResult(workspace.resultFile) ?? {})) handedAt = now;
      return handedAt !== undefined && now - handedAt >= LINGER_SECONDS;
    },
  });
  const handed = readResult(workspace.resultFile);
  reportSpend(job, handed);
  if (handed) return handed;
  const said = output.trim() && `Its last output:\n${fenced(clip(output.trim(), 2000))}`;
  if (exit === TRY_LATER)
    throw new ProviderLimit("account", paragraphs("The agent says that its provider is at a limit.", said));
  const how =
    cut === "timeout"
      ? `was ended after ${duration(seconds)} (\`job_timeout\`)`
      : cut
        ? `was ended because its output ${tooLarge("log").slice(3)}`
        : `exited ${exit}`;
  return { problem: paragraphs(`The agent ${how} and wrote no result file.`, said) };
}

/** Any program: the prompt goes to its standard input, and its result comes back in a file. */
export const driver: Driver = {
  login: async (settings, root) => ({ description: `the command ${findProgram(settings, root)}` }),
  create: (parts) => ({ open: (job) => ({ next: () => runOnce(parts, job), warm: false, close: async () => {} }) }),
};
