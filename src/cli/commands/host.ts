import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { NextReply, SubmitReply } from "../../agents/host.ts";
import { BadInput } from "../../domain/errors.ts";
import { usesHost } from "../../domain/settings.ts";
import { bullets, paragraphs } from "../../domain/wording.ts";
import { liveOwner } from "../../journal/lock.ts";
import { send } from "../../journal/mailbox.ts";
import { Runs } from "../../journal/runs.ts";
import type { RunState } from "../../journal/state.ts";
import { type Location, mustLocate, originOf } from "../../workspace/location.ts";
import { readInput, readText } from "../../workspace/text.ts";
import { type Answer, type Common, EXIT } from "../output.ts";
import { startOwner } from "../owner.ts";
import { runAnswer } from "../views/summary.ts";

/** The user's repository, also from inside a job's workspace, which is a repository of its own. */
async function locateHost(): Promise<{ location: Location; workspace?: string }> {
  const here = await mustLocate(process.cwd());
  const origin = originOf(here);
  return origin ? { location: await mustLocate(origin), workspace: join(here.root, "..") } : { location: here };
}

/** Sends the run's owner a message, starting one if it was killed. Undefined once the run has paused or ended. */
async function message<T>(location: Location, run: string, kind: string, body: unknown): Promise<T | undefined> {
  const runs = new Runs(location.store);
  for (let started = false; ; await sleep(30)) {
    const { status } = runs.read(run);
    if (status === "interrupted" && !started) {
      started = true;
      await startOwner(location, run);
    } else if (status !== "running") return undefined;
    const owner = liveOwner(runs.folder(run));
    const reply = owner && (await send<T>(owner, kind, body));
    if (reply) return reply;
  }
}

function hostRun(location: Location, id: string | undefined): RunState {
  const state = new Runs(location.store).find(id, "change");
  if (!usesHost(state.settings))
    throw new BadInput(`Run ${state.run} does its own jobs. \`next\` and \`submit\` are for a run with --agent host.`);
  return state;
}

export async function next(
  id: string | undefined,
  { wait, inline, json }: Common & { wait: number; inline?: boolean },
): Promise<Answer> {
  const { location } = await locateHost();
  const { run } = hostRun(location, id);
  const reply = await message<NextReply>(location, run, "next", { seconds: wait, inline });
  const state = new Runs(location.store).read(run);
  if (!reply || state.status !== "running") return runAnswer(location, state, json, EXIT[state.status]);
  const { ticket, out } = reply;
  const waiting =
    out.length > 0 && `Out, with no accepted result yet:\n${bullets(out.map(({ job, brief }) => `${job} (${brief})`))}`;
  if (!ticket)
    return {
      json: { run, status: state.status, job: null, out },
      text: paragraphs("No job is ready. Ask again when a job that is out, or a check, has finished.", waiting),
    };
  const prompt = readFileSync(ticket.brief, "utf8");
  const who = inline ? "Do it yourself, before you ask for another" : `Give it to a fresh agent (${ticket.model})`;
  const text = `Job ${ticket.job}${ticket.task ? `, task ${ticket.task}` : ""}. ${who}: the brief says all, including how to submit.\nBrief: ${ticket.brief} (${Math.ceil(prompt.length / 1000)} KB, all of which the agent must read)\nWorkspace: ${ticket.workspace}`;
  return {
    json: { run, status: state.status, ...ticket, prompt, out },
    text: paragraphs(text, !inline && "If you can't start a fresh agent, ask again with --inline.", waiting),
  };
}

export async function submit(id: string | undefined, file: string | undefined): Promise<Answer> {
  const { location, workspace } = await locateHost();
  const state = hostRun(location, id?.includes("/") ? id.split("/")[0] : undefined);
  const jobs = [...state.jobs.values()];
  const meant = id
    ? jobs.filter(({ job }) => job === id || job.endsWith(`/${id}`))
    : jobs.filter((job) => (workspace ? job.workspace === workspace : !job.ended));
  const [found] = meant;
  if (!found || meant.length > 1) {
    throw new BadInput(
      `${id ? `There is no job "${id}".` : "Say which job this is."} The open ones:\n${bullets(jobs.flatMap(({ job, ended }) => (ended ? [] : job))) || "none"}`,
    );
  }
  const { job } = found;
  if (found.ended)
    throw new BadInput(`Job ${job} is over, and takes no more results. \`slipway next\` hands out what is left.`);
  const text = file === "-" ? await readInput("result") : file && readText(file, "result");
  const reply = await message<SubmitReply>(location, state.run, "submit", { job, text });
  if (reply && reply.outcome !== "unknown")
    return { json: { run: state.run, job, ...reply }, text: reply.message, exit: reply.outcome === "again" ? 1 : 0 };
  const saved =
    "The run was stopped or restarted meanwhile. This job's files were saved, and you are done: whatever is left will come from `slipway next`.";
  return { json: { run: state.run, job, outcome: "closed", message: saved }, text: saved };
}
