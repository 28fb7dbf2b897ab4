import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { BadInput } from "../../domain/errors.ts";
import { duration, paragraphs } from "../../domain/wording.ts";
import { readEntries } from "../../journal/journal.ts";
import { Runs } from "../../journal/runs.ts";
import { cost, type NamedSpend, spendBy, spendOf } from "../../journal/spend.ts";
import type { RunState } from "../../journal/state.ts";
import { timelineOf } from "../../journal/timeline.ts";
import { criticalPath, type Stretch } from "../../lifecycle/critical-path.ts";
import { type Location, mustLocate } from "../../workspace/location.ts";
import { type Answer, table, titled } from "../output.ts";
import { taskVerdicts } from "../views/gates.ts";
import { runJson, summaryText } from "../views/summary.ts";

const MOST_ROWS = 30;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

const shortTable = (rows: string[][]): string =>
  table(rows.slice(0, MOST_ROWS)) + (rows.length > MOST_ROWS ? `\nand ${rows.length - MOST_ROWS} more, in --json` : "");

const spendTable = (rows: NamedSpend[]): string =>
  shortTable(
    rows.map((row) => [
      row.name,
      `${row.jobs}×`,
      duration(row.seconds),
      cost(row) ?? "",
      row.cacheHitRate === null ? "" : `${percent(row.cacheHitRate)} cached`,
    ]),
  );

const pathTable = (path: Stretch[]): string =>
  shortTable(
    path.map(({ job, seconds }) => [
      duration(seconds),
      job ? `${[job.role, job.task].filter(Boolean).join(" ")} (${job.model})` : "slipway",
    ]),
  );

async function writePage(location: Location, state: RunState, path: string): Promise<Answer> {
  const { reportHtml } = await import("../../board/report.ts");
  const html = await reportHtml(location, state.run, (one) => runJson(one).next as string | undefined);
  const file = resolve(path);
  await writeFile(file, html).catch(({ code }: NodeJS.ErrnoException) => {
    const why = { ENOENT: "its folder doesn't exist", EISDIR: "it is a folder", EACCES: "you may not write there" };
    throw new BadInput(`--html ${path} can't be written: ${why[code as keyof typeof why] ?? code}.`);
  });
  return { json: { ...runJson(state), html: file }, text: `Wrote the report of run ${state.run} to ${file}` };
}

export async function report(
  id: string | undefined,
  { html, markdown }: { html?: string; markdown?: boolean },
): Promise<Answer> {
  if (html !== undefined && markdown)
    throw new BadInput("--html and --markdown are two reports: ask for one at a time.");
  const location = await mustLocate(process.cwd());
  const runs = new Runs(location.store);
  const state = runs.find(id, "read");
  if (html !== undefined) return writePage(location, state, html);
  if (markdown) {
    const text = await (await import("../views/markdown.ts")).runMarkdown(location, state);
    return { json: { ...runJson(state), markdown: text }, text };
  }
  const spend = { role: spendBy(state, "role"), model: spendBy(state, "model"), task: spendBy(state, "task") };
  const { tokens, cacheHitRate } = spendOf([...state.jobs.values()], state);
  const timeline = timelineOf(readEntries(runs.folder(state.run)).entries);
  const path = criticalPath(state, timeline);
  const seconds = path.reduce((sum, stretch) => sum + (stretch.job ? 0 : stretch.seconds), 0);
  const own = { seconds, share: seconds / (timeline.seconds || 1) };
  return {
    json: {
      ...runJson(state),
      taskGates: taskVerdicts(state),
      spend,
      tokens,
      cacheHitRate,
      path: path.map(({ job, seconds }) => ({ role: job?.role ?? "slipway", task: job?.task, job: job?.job, seconds })),
      own,
    },
    text: paragraphs(
      await summaryText(location, state, true),
      ...Object.entries(spend).map(([key, rows]) => titled(`By ${key}`, spendTable(rows))),
      cacheHitRate !== null && `The provider's cache held ${percent(cacheHitRate)} of the input tokens.`,
      titled("The critical path as it ran", pathTable(path)),
      `slipway's own share of that path: ${duration(seconds)} of ${duration(timeline.seconds)} (${percent(own.share)}), on git, installs, checks and any wait for the provider's limits.`,
    ),
  };
}
