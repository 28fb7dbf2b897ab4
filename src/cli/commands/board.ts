import { once } from "node:events";
import type { Action } from "../../board/resources.ts";
import { serveBoard } from "../../board/server.ts";
import { BadInput } from "../../domain/errors.ts";
import { Runs } from "../../journal/runs.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, type Common, tell } from "../output.ts";
import { interruption } from "../owner.ts";
import { runJson } from "../views/summary.ts";

/** A run that the page sets going gets a process of its own, and so outlives the board. */
async function act(run: string, action: Action): Promise<unknown> {
  if (action.kind === "discard") return (await import("./close.ts")).discard(run, { yes: true });
  const { approve, stop } = await import("./run.ts");
  if (action.kind === "stop") return stop(run, { json: true });
  const reply = action.kind === "comment" ? { comment: action.comment } : { answer: action.answers };
  return approve(run, { ...reply, detach: true, json: true });
}

export async function board(id: string | undefined, { port = 0, json }: Common & { port?: number }): Promise<Answer> {
  if (!Number.isInteger(port) || port < 0 || port > 65535)
    throw new BadInput(`--port ${port}: a port is a whole number from 1 to 65535.`);
  const location = await mustLocate(process.cwd());
  const run = id && new Runs(location.store).find(id, "read").run;
  const { signal } = interruption();
  const served = await serveBoard({ location, port, act, next: (state) => runJson(state).next as string | undefined });
  const url = run ? `${served.url}#/${run}` : served.url;
  // The address is the answer, and is needed while the command runs.
  process.stdout.write(`${json ? JSON.stringify({ url }) : url}\n`);
  tell("The board is open at that address, on this machine only. Ctrl-C closes it; runs go on.");
  if (!signal.aborted) await once(signal, "abort");
  served.close();
  return { json: undefined, text: "" };
}
