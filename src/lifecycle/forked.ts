// The process that owns a run for the library: one request comes in, and the journal's entries and last state go out.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BadInput, causeOf, Halt, messageOf } from "../domain/errors.ts";
import type { Entry } from "../domain/event.ts";
import { readEntries } from "../journal/journal.ts";
import type { RunState } from "../journal/state.ts";
import { conduct } from "./conduct.ts";
import type { Flags } from "./settings.ts";
import { type Order, startRun } from "./start.ts";

export type Request = Flags & { cwd: string; request?: string; plan: string | object };
export type Reply = { entry: Entry } | { state: RunState } | { error: string; badInput: boolean };

const stop = new AbortController();
const interrupt = (reason: string): void => stop.abort(new Halt("interrupted", reason));

/** Resolves also if the caller has gone. */
const reply = (message: Reply): Promise<unknown> => new Promise((sent) => process.send?.(message, sent));

/** A plan that came as an object is checked as a file is, with no word of the file in its faults. */
async function start(order: Omit<Order, "plan">, plan: Request["plan"]): ReturnType<typeof startRun> {
  if (typeof plan === "string") return startRun({ ...order, plan });
  const folder = mkdtempSync(join(tmpdir(), "slipway-plan-"));
  const file = join(folder, "plan.json");
  try {
    writeFileSync(file, JSON.stringify(plan ?? null));
    return await startRun({ ...order, plan: file });
  } catch (error) {
    throw error instanceof BadInput ? new BadInput(messageOf(error).replaceAll(`${file}:1: `, "")) : error;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function serve({ plan, ...order }: Request): Promise<Reply> {
  if (!existsSync(`${order.cwd}/.`)) throw new BadInput(`There is no folder ${order.cwd}.`);
  process.chdir(order.cwd);
  const { location, id } = await start({ ...order, cwd: process.cwd(), yes: true }, plan);
  const state = await conduct(location, id, {
    stop,
    watch(journal) {
      for (const entry of readEntries(journal.folder).entries) reply({ entry });
      journal.listen((entry) => reply({ entry }));
    },
  });
  return { state };
}

// A run must not go on spending for a caller that has gone.
process.on("disconnect", () => interrupt("The program that started it has ended."));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt("It was interrupted."));
process.stderr.on("error", () => {});
process.on("message", async (message: Request | "stop") => {
  if (message === "stop") return interrupt("It was stopped.");
  await reply(await serve(message).catch((error) => ({ error: causeOf(error), badInput: error instanceof BadInput })));
  process.exit();
});
