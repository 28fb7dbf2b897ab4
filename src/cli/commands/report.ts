import { dollars, duration, paragraphs } from "../../domain/wording.ts";
import { Runs } from "../../journal/runs.ts";
import type { JobState, RunState } from "../../journal/state.ts";
import { mustLocate } from "../../workspace/location.ts";
import { type Answer, table, titled } from "../output.ts";
import { taskVerdicts } from "../views/gates.ts";
import { runJson, summaryText } from "../views/summary.ts";
import { jobSeconds, jobSpend } from "../views/tasks.ts";

function spendBy(
  state: RunState,
  key: "role" | "model",
): { name: string; jobs: number; seconds: number; usd: number | null }[] {
  const groups = new Map<string, JobState[]>();
  for (const job of state.jobs.values()) groups.set(job[key], [...(groups.get(job[key]) ?? []), job]);
  return [...groups].map(([name, jobs]) => ({
    name,
    jobs: jobs.length,
    seconds: jobSeconds(jobs, state),
    usd: jobSpend(jobs) ?? null,
  }));
}

export async function report(id: string | undefined): Promise<Answer> {
  const location = await mustLocate(process.cwd());
  const state = new Runs(location.store).find(id, "read");
  const spend = { role: spendBy(state, "role"), model: spendBy(state, "model") };
  const tables = Object.entries(spend).map(([key, rows]) =>
    titled(
      `By ${key}`,
      table(
        rows.map(({ name, jobs, seconds, usd }) => [
          name,
          `${jobs}×`,
          duration(seconds),
          usd === null ? "" : dollars(usd),
        ]),
      ),
    ),
  );
  return {
    json: { ...runJson(state), taskGates: taskVerdicts(state), spend },
    text: paragraphs(await summaryText(location, state, true), ...tables),
  };
}
