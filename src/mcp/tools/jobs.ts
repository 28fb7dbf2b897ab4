import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { NextReply, SubmitReply, Ticket } from "../../agents/host.ts";
import { abortable } from "../../domain/deferred.ts";
import { paragraphs, some } from "../../domain/wording.ts";
import { isBusy, standing } from "../standing.ts";
import { PATIENCE_SECONDS, runId, tool } from "../tool.ts";

export const nextJob = tool({
  name: "next_job",
  description:
    "Take a job of a run that was started with `host`. By default you do it yourself, one job at a time, and the receipt says that the reviewer was not independent.",
  input: {
    run: runId,
    subagent: z
      .boolean()
      .optional()
      .describe("True only if a fresh subagent will do the job. Then call again for more jobs at once."),
  },
  async run({ run: id, subagent }, chat) {
    const { run } = await chat.find(id, "change");
    const {
      job,
      task,
      model,
      brief,
      workspace,
      out = [],
    } = await chat.json<Partial<Ticket & NextReply>>(["next", run, ...(subagent ? ["--wait=5"] : ["--inline"])]);
    if (!isBusy(await chat.find(run, "read"))) return standing(chat, run);
    const others = out.length > 0 && `Out, with no accepted result yet: ${some(out.map((ticket) => ticket.job))}.`;
    if (!job) return paragraphs("No job is ready. Ask again when a job or a check has finished.", others);
    const how = subagent
      ? `Start a fresh subagent (${model}) and tell it only to read the brief whole and follow it. Don't read it yourself.`
      : "Read the brief whole and do it, in the workspace only. Hand in with submit_job, in place of the brief's file and command.";
    return paragraphs(
      `Job ${job}${task ? `, task ${task}` : ""}. ${how}\nBrief: ${brief}\nWorkspace: ${workspace}`,
      others,
    );
  },
});

/** Verdicts that no call has carried back yet. Submitting again to learn one would cost the job an attempt. */
const awaited = new Map<string, Promise<SubmitReply>>();

export const submitJob = tool({
  name: "submit_job",
  description: "Hand in a job's result. slipway checks the workspace, and answers with the verdict.",
  input: {
    job: z.string().describe("The job's id."),
    result: z
      .looseObject({})
      .optional()
      .describe("In the schema that the brief gives. By default, the brief's result file is read."),
  },
  async run({ job, result }, chat) {
    const key = `${chat.root} ${job}`;
    const verdict =
      awaited.get(key) ??
      chat.json<SubmitReply>(["submit", "--", job, ...(result ? ["-"] : [])], JSON.stringify(result));
    awaited.set(key, verdict);
    const settled = verdict.catch(() => true);
    if (!(await abortable(Promise.race([settled, sleep(PATIENCE_SECONDS * 1000)]), chat.signal)))
      return "The checks are still running. Change nothing, and call submit_job again with only `job` for the verdict.";
    awaited.delete(key);
    const { outcome, message } = await verdict;
    return `${message}\nNext: ${outcome === "again" ? "mend that, then submit_job again." : "next_job."}`;
  },
});
