import { paragraphs } from "../domain/wording.ts";
import { describeFailures } from "./blame.ts";
import { ending } from "./checker.ts";
import { runBuilt } from "./claims.ts";
import type { Gate } from "./gate.ts";
import { olderRules } from "./original.ts";
import { RETESTS_CURE } from "./test-text.ts";

/** A command from the `gates` setting exits 0, with the scripts that it names as they were before the change. */
export const userGate =
  (command: string): Gate =>
  async (subject) => {
    const { checker } = subject;
    const commit = await checker.site.repository.edit(
      subject.commit,
      await olderRules(subject, command),
      "The original rules",
    );
    const run = await runBuilt({ checker, commit }, command);
    const outcome = { summary: `${ending(run)}.`, evidence: [run.evidence] };
    return run.evidence.exit
      ? {
          ...outcome,
          status: "fail",
          detail: paragraphs(describeFailures([], run), commit !== subject.commit && RETESTS_CURE),
        }
      : { ...outcome, status: "pass" };
  };
