import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isCancel, select, text } from "@clack/prompts";
import { stringify } from "yaml";
import type { Run } from "../build/run.ts";
import { BadInput } from "../domain/errors.ts";
import type { Decision, Stop } from "../domain/event.ts";
import type { Question } from "../domain/result.ts";
import { readPlan } from "../lifecycle/documents.ts";
import { inert, tell } from "./output.ts";

const OTHER = "\0other";

async function answer(questions: readonly Question[], signal: AbortSignal): Promise<Decision | undefined> {
  const io = { output: process.stderr, signal };
  const answers: string[] = [];
  for (const { question, options } of questions) {
    const choices = options.map((value, i) => ({ value, label: inert(value), hint: i ? undefined : "recommended" }));
    const chosen = await select({
      ...io,
      message: inert(question),
      options: [...choices, { value: OTHER, label: "Something else" }],
    });
    const reply = chosen === OTHER ? await text({ ...io, message: "Your answer" }) : chosen;
    if (isCancel(reply)) return undefined;
    answers.push(reply);
  }
  return { kind: "approve", answers };
}

/** Asks at the terminal. Undefined means that the user leaves it for later. */
export async function askAtTerminal(
  { page = "", questions, waits }: Stop,
  run: Run,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  if (questions) return answer(questions, signal);
  tell(`\n${page}\n`);
  const io = { output: process.stderr, signal };
  const file = join(run.journal.folder, "plan.yaml");
  if (!waits) writeFileSync(file, stringify(run.state.plan));
  for (;;) {
    const options = [
      { value: "approve", label: waits ? "Approve" : "Approve and build" },
      ...(waits ? [] : [{ value: "edit", label: "Edit the plan" }]),
      { value: "comment", label: "Send it back with a comment" },
      { value: "quit", label: "Quit, and decide later" },
    ];
    const choice = await select({ ...io, message: inert(waits ?? "Build this plan?"), options });
    if (isCancel(choice) || choice === "quit") return undefined;
    if (choice === "approve") return { kind: "approve" };
    if (choice === "comment") {
      const comment = await text({ ...io, message: "What should change?" });
      if (!isCancel(comment) && comment.trim()) return { kind: "comment", comment };
      continue;
    }
    spawnSync("sh", ["-c", `${process.env.VISUAL || process.env.EDITOR || "vi"} "$0"`, file], { stdio: [0, 2, 2] });
    try {
      return { kind: "edit", plan: readPlan(file, run.layout) };
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      tell(`${error.message}\nYour edits are kept: edit again to mend them. Approving now takes the plan as it was.`);
    }
  }
}
