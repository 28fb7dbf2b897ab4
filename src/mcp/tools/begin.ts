import { z } from "zod";
import { BadInput } from "../../domain/errors.ts";
import { PHASES, STORES } from "../../domain/sdd.ts";
import { paragraphs } from "../../domain/wording.ts";
import { describeGrants } from "../../plan/page.ts";
import { type Chat, option } from "../chat.ts";
import { standing } from "../standing.ts";
import { runId, tool } from "../tool.ts";

const host = z
  .boolean()
  .optional()
  .describe("This chat does the jobs, through next_job. Only if the user asks, or slipway has no agent of its own.");

const detached = (hosted?: boolean): string[] => ["--detach", ...(hosted ? ["--agent=host"] : [])];

/** Words go in on standard input, so that they are never taken for a file or an option. */
async function launch(chat: Chat, args: string[], words?: string): Promise<string> {
  const { run, next, warnings } = await chat.json<{ run?: string; next?: string }>(args, words);
  if (!run) return `This phase has nothing to do.\nNext: ${next}`;
  return paragraphs(warnings, `In ${chat.root}\n${await standing(chat, run)}`);
}

export const start = tool({
  name: "start",
  description:
    "Start a run: slipway's agents plan the request, build it outside the checkout and prove it with tests. Returns at once, and the run outlives this chat. The user approves the plan, unless the change is as small as a typo.",
  input: {
    request: z
      .string()
      .optional()
      .describe("The user's words, with what they refer to. The agents see the repository, but not this chat."),
    flow: z
      .string()
      .optional()
      .describe(
        "Leave out for slipway to size the request. To change code: small, build, feature, debug, mvp, sdd. To get an answer: spike, review, qa, learn.",
      ),
    plan: z.string().optional().describe("A plan file that the user has, to build with no planner."),
    host,
  },
  async run({ request, flow, plan, host: hosted }, chat) {
    const options = [...option("flow", flow), ...option("plan", plan), ...detached(hosted)];
    return launch(chat, ["run", ...options, ...(request === undefined ? [] : ["-"])], request);
  },
});

export const amend = tool({
  name: "amend",
  description:
    "Change what a run was asked for. It is stopped, and a new run keeps its finished work and builds only what the words touch.",
  input: {
    words: z.string().default("").describe("What the user wants different. None if they only edited a change's specs."),
    run: runId,
  },
  async run({ words, run: id }, chat) {
    const { run, settings } = await chat.find(id, "amend");
    // The new run inherits these, and the user gave them for their own words.
    const rights = [
      ...(settings.yes ? ["build with no approval"] : []),
      ...(settings.sandbox ? [] : ["run commands with no sandbox"]),
      ...describeGrants(settings.grants),
    ];
    if (rights.length)
      await chat.user.confirm(
        {
          question: `Amend run ${run}?`,
          caution: `Like that one, the new run may ${rights.join("; ")}.`,
          details: `The amendment:\n${words}`,
          terminal: ["amend", `--run=${run}`, ...(words ? ["--", words] : [])],
        },
        "Amend it",
      );
    return launch(chat, ["amend", `--run=${run}`, "--detach", ...(words ? ["-"] : [])], words);
  },
});

const CLOSING = {
  archive: (change = "") => `Archive ${change}, and merge its deltas into the main specs?`,
  abort: (change = "") => `Abort ${change}, discard its open runs and delete its artifacts?`,
};

export const sdd = tool({
  name: "sdd",
  description:
    "Do one phase of a spec-driven change, as `slipway sdd PHASE CHANGE` does. init describes the project; explore investigates; new proposes; continue does what is ready; ff writes all missing artifacts; apply builds; verify checks the scenarios; status lists what is due; archive and abort ask the user, and close the change.",
  input: {
    phase: z.enum(["init", "explore", "new", "continue", "ff", "apply", "verify", "status", "archive", "abort"]),
    change: z
      .string()
      .regex(/^[^-]/, "can't be empty or begin with a dash")
      .optional()
      .describe("The change's name, such as add-dark-mode. By default, the only open one."),
    request: z
      .string()
      .optional()
      .describe("For new and ff, what the user wants. For explore, one topic a line. With revise, what should change."),
    revise: z.enum(PHASES).optional().describe("For continue: have this artifact revised instead."),
    store: z.enum(STORES).optional().describe("Only if the user or an earlier reply names one."),
    host,
  },
  async run({ phase, change, request, revise, store, host: hosted }, chat) {
    if (revise && phase !== "continue") throw new BadInput("`revise` goes with the phase continue.");
    if (request !== undefined && !revise && !["explore", "new", "ff"].includes(phase))
      throw new BadInput(`${phase} takes no request. Only explore, new and ff do.`);
    if (!change && (phase === "new" || phase in CLOSING || (phase === "ff" && request !== undefined)))
      throw new BadInput(`${phase} needs \`change\`, the change's name.`);
    const base = ["sdd", phase, ...option("store", store)];
    if (phase === "explore") {
      const topics = request?.split("\n").filter((topic) => topic.trim()) ?? [];
      return launch(chat, [...base, ...option("change", change), ...detached(hosted), "--", ...topics]);
    }
    const named = change ? [...base, change] : base;
    if (revise)
      return launch(chat, [...named, `--revise=${revise}`, ...option("comment", request), ...detached(hosted)]);
    if (phase === "status") return chat.text(named);
    if (phase === "archive" || phase === "abort") {
      const details = await chat.text(["sdd", "status", ...named.slice(2)]);
      const caution = /^Next: .*/m.exec(details)?.[0].replace("Next:", "What is due:");
      await chat.user.confirm(
        { question: CLOSING[phase](change), caution, details, terminal: named },
        `Yes, ${phase} it`,
      );
      return chat.text([...named, "--yes"]);
    }
    return launch(chat, [...named, ...detached(hosted), ...(request === undefined ? [] : ["-"])], request);
  },
});
