import { prompt } from "../agents/roles.ts";
import type { Block, ModelRequest, Reply, Script } from "./server.ts";

/** Each conversation's turns in order, under the name of its prompt (`tester`) or of that and its task (`builder:slug`). */
export type Cast = Record<string, (Block[] | Reply | Script)[]>;

/** Whether a request comes from the conversation with this name. */
export function isFrom(request: ModelRequest, name: string): boolean {
  const [role = "", task] = name.split(":");
  return request.system.includes(prompt(role)) && (!task || request.prompt.includes(`# Task ${task}:`));
}

/** Answers each request with the turn that it has reached. Past its last turn, a conversation repeats that one. */
export const scriptOf =
  (cast: Cast): Script =>
  (request) => {
    const turns = Object.entries(cast).find(([name]) => isFrom(request, name))?.[1] ?? [];
    const turn = turns[request.turn] ?? turns.at(-1) ?? [{ text: "The script has no part for this job." }];
    if (typeof turn === "function") return turn(request);
    return Array.isArray(turn) ? { blocks: turn } : turn;
  };
