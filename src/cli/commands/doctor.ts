import { chooseAgent, crewOf, driverFor, nameOf } from "../../agents/drivers.ts";
import { messageOf } from "../../domain/errors.ts";
import { liveCall } from "../../lifecycle/live-call.ts";
import { type Flags, resolveSettings } from "../../lifecycle/settings.ts";
import { gitProblem } from "../../lifecycle/start.ts";
import { git } from "../../workspace/git/git.ts";
import { locate } from "../../workspace/location.ts";
import { sandboxProblem } from "../../workspace/sandbox/sandbox.ts";
import { type Answer, table } from "../output.ts";
import { interruption } from "../owner.ts";

function orThrow(problem: string | undefined): void {
  if (problem) throw new Error(problem);
}

export async function doctor(options: Flags & { live?: boolean }): Promise<Answer> {
  const cwd = process.cwd();
  const root = (await locate(cwd).catch(() => undefined))?.root ?? cwd;
  const settings = resolveSettings(root, options);
  const results: { check: string; ok: boolean; detail: string }[] = [];
  const isWell = (): boolean => results.every(({ ok }) => ok);
  const checks: Record<string, () => Promise<string>> = {
    async git() {
      orThrow(await gitProblem(cwd));
      const known = await git(["var", "GIT_COMMITTER_IDENT"], { cwd, allow: "any" });
      return `${await git(["--version"], { cwd })}${known ? "" : "; before `accept`, set `git config user.name` and `user.email`"}`;
    },
    async agent() {
      settings.agent = await chooseAgent(settings, root);
      return (await (await driverFor(settings)).login(settings, root)).description;
    },
    async sandbox() {
      if (!settings.sandbox) return "off, by your choice";
      orThrow(await sandboxProblem());
      return "it starts";
    },
    ...(options.live && {
      async "live call"() {
        if (!isWell()) throw new Error("Not made: mend what failed above first.");
        const stop = interruption();
        const crew = crewOf(settings);
        const answers: string[] = [];
        for (const { agent, roles } of crew) {
          const answer = await liveCall(settings, roles[0], root, stop);
          answers.push(crew.length > 1 ? `${nameOf(agent)}: ${answer}` : answer);
        }
        return answers.join("; ");
      },
    }),
  };
  for (const [check, probe] of Object.entries(checks)) {
    results.push(
      await probe().then(
        (detail) => ({ check, ok: true, detail }),
        (error) => ({ check, ok: false, detail: messageOf(error) }),
      ),
    );
  }
  const ok = isWell();
  return {
    json: { ok, checks: results },
    text: table(results.map((result) => [result.ok ? "ok" : "FAILED", result.check, result.detail])),
    exit: ok ? 0 : 1,
  };
}
