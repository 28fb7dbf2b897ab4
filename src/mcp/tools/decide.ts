import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { BadInput } from "../../domain/errors.ts";
import type { Stop } from "../../domain/event.ts";
import { independenceOf } from "../../domain/hosting.ts";
import { charged } from "../../domain/prices.ts";
import type { Question } from "../../domain/result.ts";
import { bullets, count, dollars, paragraphs } from "../../domain/wording.ts";
import { buildsNothing, isOpen, type RunState } from "../../journal/state.ts";
import { describeGrants } from "../../plan/page.ts";
import { type Chat, option } from "../chat.ts";
import { isBusy, standing, summaryOf } from "../standing.ts";
import { runId, tool } from "../tool.ts";
import { choice, type Fields, Unanswered } from "../user.ts";

const APPROVE = "Approve";
const OTHER = "Something else";

/** Each of these asks the user, and gives the command that carries out their answer. */
type Asking = Promise<string[]>;

async function askQuestions({ user }: Chat, { run }: RunState, questions: readonly Question[]): Asking {
  const fields = (name: string, field: (question: Question, number: number) => Fields[string]): Fields =>
    Object.fromEntries(questions.map((question, i) => [`${name}${i + 1}`, field(question, i + 1)]));
  const filled = await user.fill({
    question: `Run ${run} has questions. It recommends the first option of each.`,
    details: paragraphs(...questions.map(({ question, options }, i) => `${i + 1}. ${question}\n${bullets(options)}`)),
    required: fields("answer", ({ question, options }, n) => choice(`Question ${n}`, [...options, OTHER], question)),
    optional: fields("words", (_, n) => ({ type: "string", title: `Your own words on ${n}` })),
    terminal: ["resume", run],
  });
  const answers = questions.map((_, i) => {
    const [chosen, words] = [filled[`answer${i + 1}`], `${filled[`words${i + 1}`] ?? ""}`.trim()];
    const answer = [chosen !== OTHER && chosen, words].filter(Boolean).join(": ");
    // An empty answer would be taken as the recommended option, which the user has just turned down.
    if (!answer) throw new Unanswered(`The user chose "${OTHER}" for question ${i + 1} and gave no words. Ask again.`);
    return answer;
  });
  return ["approve", run, ...answers.flatMap((answer) => option("answer", answer))];
}

async function askApproval({ user }: Chat, { run, request, settings }: RunState, stop: Stop): Asking {
  const { key, waits = `Build the plan of run ${run}?`, page = "" } = stop;
  const isConsent = key.startsWith("consent/");
  const grants = describeGrants(settings.asked ?? settings.grants);
  const rights = [
    ...(settings.sandbox ? [] : ["It has NO sandbox."]),
    ...(grants.length ? [`It gets ${count(grants.length, "extra right")}: ${grants.join("; ")}`] : []),
  ];
  const { decision, comment = "" } = await user.fill({
    question: waits,
    caution: [...rights, ...(isConsent ? [`It asks: ${page.replace(/\s+/g, " ")}`] : [])].join(" "),
    details: paragraphs(
      page,
      // The chat's agent wrote the request, and a small change has no other brief.
      request && `The request:\n${request}`,
    ),
    required: { decision: choice("Decision", [APPROVE, isConsent ? "Refuse" : "Send it back with a comment"]) },
    optional: { comment: { type: "string", title: "Comment", description: "With a comment, it is sent back." } },
    terminal: ["resume", run],
  });
  const words = `${comment}`.trim() || (isConsent && decision !== APPROVE ? "No." : "");
  if (!words && decision !== APPROVE) throw new Unanswered("The user sent it back with no comment. Ask what is wrong.");
  return ["approve", run, ...option("comment", words || undefined)];
}

async function askToResume({ user }: Chat, state: RunState): Asking {
  const { run, status, reason, settings } = state;
  const usd = charged(state);
  const about = { question: `Go on with run ${run}, which is ${status}?`, details: reason };
  if (usd < settings.budget) {
    await user.confirm({ ...about, terminal: ["resume", run] }, "Go on with it");
    return ["resume", run];
  }
  const { budget } = await user.fill({
    ...about,
    required: {
      budget: {
        type: "number",
        title: `New budget in dollars (${dollars(usd)} is spent)`,
        minimum: Math.floor(usd * 100 + 1) / 100,
      },
    },
    terminal: ["resume", run, "--budget", `${Math.ceil(usd * 2)}`],
  });
  return ["resume", run, `--budget=${budget}`];
}

/** An answer holds only for what the user saw, and the run may have moved on while the dialog was open. */
async function mustBeAsShown(chat: Chat, shown: RunState): Promise<void> {
  const now = await chat.find(shown.run, "read");
  if (!isDeepStrictEqual([now.stop, now.proof?.commit], [shown.stop, shown.proof?.commit]))
    throw new Unanswered(`The run moved on meanwhile, so the answer was not used.\n${await standing(chat, shown.run)}`);
}

export const askUser = tool({
  name: "ask_user",
  description:
    "Put to the user, in a dialog, whatever a run waits for: its questions, its plan or prototype to approve, a new budget, or leave to resume. The run goes on with their answer. You can't answer for them.",
  input: { run: runId },
  async run({ run: id }, chat) {
    const state = await chat.find(id, "change");
    const { run, stop, status } = state;
    if (isBusy(state) || !isOpen(state) || status === "verified") return standing(chat, run);
    const command = await (stop?.questions
      ? askQuestions(chat, state, stop.questions)
      : stop
        ? askApproval(chat, state, stop)
        : askToResume(chat, state));
    await mustBeAsShown(chat, state);
    await chat.json([...command, "--detach"]);
    const sentBack = command.find((word) => word.startsWith("--comment="))?.replace("--comment=", "");
    return `${sentBack ? `The user sent it back: ${sentBack}` : "The user has answered."}\n${await standing(chat, run)}`;
  },
});

export const accept = tool({
  name: "accept",
  description:
    "Show the user a verified run's result in a dialog and, if they agree, bring it into their checkout. They choose between a commit, a new branch and the working files. Nothing is pushed.",
  input: { run: runId },
  async run({ run: id }, chat) {
    const state = await chat.find(id, "change");
    const { run, status } = state;
    if (buildsNothing(state)) throw new BadInput(`Run ${run} changes no code, so there is nothing to accept.`);
    if (status === "failed")
      throw new BadInput(
        `Run ${run} failed its checks, and no tool takes unverified work. ${chat.user.atTerminal(["accept", "--unverified", run])}`,
      );
    if (status !== "verified") throw new BadInput(`Run ${run} is ${status}. Only a verified run can be accepted.`);
    const ways: Record<string, string[]> = {
      "Commit it on the current branch": [],
      [`Commit it on a new branch, slipway/${run}`]: [`--branch=slipway/${run}`],
      "Change only the working files": ["--no-commit"],
    };
    const { decision } = await chat.user.fill({
      question: `Accept run ${run}, which is verified?`,
      caution: independenceOf(state.settings),
      details: (await summaryOf(chat, state)).summary,
      required: { decision: choice("Decision", Object.keys(ways)) },
      terminal: ["accept", run],
    });
    await mustBeAsShown(chat, state);
    const accepted = await chat.text(["accept", run, ...(ways[`${decision}`] ?? [])]);
    return paragraphs(accepted, state.sdd && "Next: sdd, with the phase continue.");
  },
});

export const stop = tool({
  name: "stop",
  description: "Interrupt a run with its work kept, so that it can be resumed. Or discard it, if the user confirms.",
  input: { run: runId, discard: z.boolean().optional().describe("Close the run for good, without its change.") },
  async run({ run: id, discard }, chat) {
    const { run, status } = await chat.find(id, "change");
    if (discard) {
      await chat.user.confirm(
        { question: `Discard run ${run} (${status})?`, terminal: ["discard", run] },
        "Discard it",
      );
      return chat.text(["discard", run, "--yes"]);
    }
    const stopped = await chat.json<{ status: string }>(["stop", run]);
    return `Run ${run} is ${stopped.status}, and its work is kept.`;
  },
});
