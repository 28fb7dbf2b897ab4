import { BadInput } from "../../domain/errors.ts";
import { Runs } from "../../journal/runs.ts";
import { isOpen, refOf } from "../../journal/state.ts";
import { type AcceptOptions, accept as land } from "../../lifecycle/accept/accept.ts";
import { openResult } from "../../lifecycle/open.ts";
import { withdrawTicks } from "../../lifecycle/sdd-apply.ts";
import { discard as drop, clean as free } from "../../lifecycle/tidy.ts";
import { type Location, mustLocate, originOf } from "../../workspace/location.ts";
import { type Answer, hasTerminal, table, tell } from "../output.ts";
import { interruption, stopOwner } from "../owner.ts";
import { runJson } from "../views/summary.ts";

/** A workspace is a repository of its own, so these commands would find no run there, or remove the folder underfoot. */
async function checkout(): Promise<Location> {
  const location = await mustLocate(process.cwd());
  const origin = originOf(location);
  if (origin) throw new BadInput(`This folder is one of slipway's workspaces. Run this in ${origin}.`);
  return location;
}

export async function accept(id: string | undefined, options: AcceptOptions): Promise<Answer> {
  const location = await checkout();
  const state = await land(location, new Runs(location.store).find(id, "change").run, options, interruption(), tell);
  const { commit, branch, verified } = state.landing ?? {};
  const where = commit
    ? `as commit ${commit.slice(0, 10)}${branch ? ` on the new branch ${branch}` : ""}`
    : "into the working files, with no commit";
  return {
    json: runJson(state),
    text: `Run ${state.run} is accepted${verified ? "" : ", NOT verified,"} ${where}. Nothing was pushed.`,
  };
}

export async function discard(id: string | undefined, { yes }: { yes?: boolean }): Promise<Answer> {
  const location = await checkout();
  const found = new Runs(location.store).find(id, "change");
  if (!yes && isOpen(found)) {
    if (!hasTerminal()) throw new BadInput(`There is no terminal to ask at. Add --yes to discard run ${found.run}.`);
    const { confirm } = await import("@clack/prompts");
    const sure = await confirm({
      message: `Discard run ${found.run} (${found.status})?`,
      initialValue: false,
      output: process.stderr,
    });
    if (sure !== true) return { json: runJson(found), text: "Nothing was discarded." };
  }
  await stopOwner(location, found.run);
  const state = await drop(location, found.run, tell);
  await withdrawTicks(state);
  return {
    json: runJson(state),
    text: `Run ${state.run} is discarded. Its work stays at ${refOf(state.run)} until \`slipway clean --closed\`.`,
  };
}

export async function open(id: string | undefined): Promise<Answer> {
  const location = await checkout();
  const state = new Runs(location.store).find(id, "read");
  const { run, status } = state;
  const path = await openResult(location, state, interruption().signal, tell);
  tell(`An installed checkout of run ${run} (${status}). Edits there are not part of the result.`);
  return { json: { run, status, ref: refOf(run), path }, text: path };
}

export async function clean(options: { dryRun?: boolean; closed?: boolean }): Promise<Answer> {
  const items = await free(await checkout(), options, tell);
  const bytes = items.reduce((sum, item) => sum + item.bytes, 0);
  const size = (amount: number): string => `${(amount / 1024 / 1024).toFixed(1)} MB`;
  const text = `${table(items.map((item) => [size(item.bytes), item.what, item.path]))}\n${options.dryRun ? "Would free" : "Freed"} ${size(bytes)}.`;
  return { json: { freed: !options.dryRun, bytes, items }, text: items.length ? text : "There is nothing to free." };
}
