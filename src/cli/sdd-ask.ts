import { isCancel, select, text } from "@clack/prompts";
import type { Phase } from "../domain/sdd.ts";
import { type Change, dueIn } from "../specs/progress.ts";
import { tell } from "./output.ts";

export type Choice = "go" | "abort" | { revise: Phase; comment: string };

/** Asks at the terminal what follows these phases. Undefined means that the user leaves it for later. */
export async function askBetweenPhases(change: Change, written: readonly Phase[]): Promise<Choice | undefined> {
  const io = { output: process.stderr };
  const options = [
    { value: "go", label: `Go on with ${dueIn(change).join(" and ")}` },
    ...written.map((phase) => ({ value: `read ${phase}`, label: `Read ${phase}` })),
    ...written.map((phase) => ({ value: `revise ${phase}`, label: `Revise ${phase}` })),
    { value: "quit", label: "Quit, and go on later" },
    { value: "abort", label: "Abort the change" },
  ];
  for (;;) {
    const choice = await select({ ...io, message: "What next?", options });
    if (isCancel(choice) || choice === "quit") return undefined;
    if (choice === "go" || choice === "abort") return choice;
    const [action, phase] = choice.split(" ") as [string, Phase];
    if (action === "read") {
      tell(`\n${change.texts[phase]}`);
      continue;
    }
    const comment = await text({ ...io, message: "What should change?" });
    if (!isCancel(comment) && comment.trim()) return { revise: phase, comment };
  }
}
