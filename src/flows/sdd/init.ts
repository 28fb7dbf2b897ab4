import { Conversation } from "../../build/jobs/conversation.ts";
import { Failure } from "../../domain/errors.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { readConfig, saveConfig } from "../../specs/change.ts";
import { detectContext } from "../../specs/context.ts";
import { conclude, type SddRun } from "./project.ts";

/** Detects the stack and the test command, has an agent describe the conventions, and saves what isn't set yet. */
export async function init(run: SddRun): Promise<void> {
  const { store, state } = run;
  const [detected, known] = await Promise.all([detectContext(store.root), readConfig(store)]);
  const facts = [
    `Stack: ${detected.stack.join(", ") || "none found"}`,
    `Test command: ${known.test_command ?? state.settings.test ?? detected.test_command ?? "none found"}`,
  ];
  const brief = (): string =>
    paragraphs(
      section("What slipway detected", bullets(facts)),
      section("The context that is already saved", known.context && fenced(known.context)),
    );
  const { result } = await Conversation.once(
    run,
    { name: "init", role: "surveyor", prompt: "sdd/init", keep: "nothing" },
    { tier: "middle", start: state.snapshot, brief },
  );
  if (result.status === "blocked" || result.status === "failed")
    throw new Failure(`The surveyor could not describe the project: ${result.executive_summary}`);
  await saveConfig(store, {
    detected,
    context: known.context ? undefined : (result.context ?? result.detailed_report),
    test_command: (known.test_command ?? detected.test_command) ? undefined : result.test_command,
    tdd: known.tdd === undefined ? result.tdd : undefined,
    coverage_threshold: known.coverage_threshold ? undefined : result.coverage_threshold,
  });
  await conclude(run, {
    text: paragraphs(
      result.executive_summary,
      bullets(facts),
      `Saved in ${store.configRef} (the ${store.kind} store).`,
    ),
    config: await readConfig(store),
    next: 'slipway sdd new <change> "<what to build>"',
  });
}
