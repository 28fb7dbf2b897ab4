import { charged } from "../domain/prices.ts";
import { usesHost } from "../domain/settings.ts";
import { count, dollars, paragraphs, some } from "../domain/wording.ts";
import { isOpen, type RunState } from "../journal/state.ts";
import type { Chat } from "./chat.ts";

/** Whether the run goes on by itself. One that asks at a terminal is running too, but gets nowhere. */
export const isBusy = ({ status, stop }: RunState): boolean => status === "running" && !stop;

function progress(state: RunState): string {
  const { run, tasks, jobs, usd, unpriced, settings } = state;
  const all = [...tasks];
  const active = [
    ...all.flatMap(([id, { status }]) => (status === "done" || status === "pending" ? [] : `${id} ${status}`)),
    ...new Set([...jobs.values()].flatMap(({ role, ended }) => (ended || role === "builder" ? [] : role))),
  ];
  return [
    `Run ${run} is running.`,
    all.length && `${all.filter(([, { status }]) => status === "done").length} of ${count(all.length, "task")} done.`,
    active.length && `Now: ${some(active)}.`,
    unpriced
      ? `No dollars are reported for some tokens; at top prices, ${dollars(Math.max(charged(state), 0.01))} of ${dollars(settings.budget)} is spent.`
      : usd && `Spent ${dollars(usd)} of ${dollars(settings.budget)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function nextCall(state: RunState): string | undefined {
  const { status, stop, settings } = state;
  if (!isOpen(state)) return undefined;
  if (isBusy(state)) return usesHost(settings) ? "next_job." : "status, which waits for news.";
  if (status === "verified") return "tell the user what was and was not checked, then accept, which asks them.";
  if (status === "failed")
    return "tell the user why. amend tries again with new words, ask_user once the cause is mended; stop can discard it.";
  return stop
    ? "show this to the user, then ask_user, which takes their answer."
    : "ask_user, if the user wants it to go on.";
}

/** The terminal's summary of a run, and apart from it the command that it ends with. */
export async function summaryOf(chat: Chat, { run }: RunState): Promise<{ summary: string; command?: string }> {
  const [, summary = "", command] = /^(.*?)(?:\n\nNext: ([^\n]*))?$/s.exec(await chat.text(["status", run])) ?? [];
  return { summary, command };
}

/** Where a run stands, and which tool comes next. */
export async function standing(chat: Chat, id: string): Promise<string> {
  const state = await chat.find(id, "read");
  if (isBusy(state)) return `${progress(state)}\nNext: ${nextCall(state)}`;
  const { summary, command } = await summaryOf(chat, state);
  // What follows a finished phase is another phase, which the sdd tool names as the command does.
  const next = nextCall(state) ?? command;
  return paragraphs(summary, next && `Next: ${next}`);
}
