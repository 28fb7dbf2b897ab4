import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { usesHost } from "../../domain/settings.ts";
import type { Chat } from "../chat.ts";
import { PAGE } from "../size.ts";
import { isBusy, standing } from "../standing.ts";
import { PATIENCE_SECONDS, runId, tool } from "../tool.ts";

export const status = tool({
  name: "status",
  description:
    "Wait until a run needs the user or ends, then say where it stands and what comes next. If it is still running, gives one line of progress.",
  input: {
    run: runId,
    wait: z.number().min(0).max(3600).default(PATIENCE_SECONDS).describe("The most seconds to wait."),
  },
  annotations: { readOnlyHint: true },
  async run({ run: id, wait }, chat) {
    const runs = await chat.runs();
    const { run, settings } = runs.find(id, "read");
    // A host's run gets nowhere while the host waits.
    const until = usesHost(settings) ? 0 : Date.now() + wait * 1000;
    while (Date.now() < until && isBusy(runs.read(run))) await sleep(500, undefined, { signal: chat.signal });
    return standing(chat, run);
  },
});

const BINARY = /^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:.+\n)*\n?)+/gm;

const TEXTS = {
  async diff(chat: Chat, named: string[]) {
    const { run, diff } = await chat.json<{ run: string; diff: string }>(["diff", ...named]);
    return chat.redact(run, diff.replace(BINARY, "A binary file, not shown.\n") || "The run has changed nothing.");
  },
  receipt: (chat: Chat, run: string[]) => chat.text(["report", ...run]),
  plan: (chat: Chat, run: string[]) => chat.text(["status", "--plan", ...run]),
  runs: (chat: Chat) => chat.text(["list"]),
};

export const read = tool({
  name: "read",
  description:
    "Read a run's diff, its receipt (each check with its evidence, findings, rulings and cost) or its plan, or list the project's runs.",
  input: {
    what: z.enum(["diff", "receipt", "plan", "runs"]),
    run: runId,
    offset: z.int().min(0).default(0).describe("Where to go on in a long text."),
  },
  annotations: { readOnlyHint: true },
  async run({ what, run: id, offset }, chat) {
    const text = await TEXTS[what](chat, id === undefined ? [] : [(await chat.find(id, "read")).run]);
    // A page never ends inside a character.
    const end = offset + PAGE + Number((text.codePointAt(offset + PAGE - 1) ?? 0) > 0xffff);
    const more = end < text.length ? `\n[${text.length - end} more characters: read on with offset ${end}]` : "";
    return offset < text.length ? text.slice(offset, end) + more : `The text ends at offset ${text.length}.`;
  },
});
