import { DEFAULT_JOBS } from "../../domain/settings.ts";
import { Runs } from "../../journal/runs.ts";
import { pastRuns } from "../../journal/timeline.ts";
import { readPlan } from "../../lifecycle/documents.ts";
import { layoutOf, NO_LAYOUT } from "../../lifecycle/layout.ts";
import { projectSettings } from "../../lifecycle/settings.ts";
import { estimateOf } from "../../plan/estimate.ts";
import { describePlan } from "../../plan/page.ts";
import { scheduleOf } from "../../plan/schedule.ts";
import { snapshot } from "../../workspace/git/checkout.ts";
import { Repository } from "../../workspace/git/repository.ts";
import { locate } from "../../workspace/location.ts";
import type { Answer } from "../output.ts";

export async function lint(file: string): Promise<Answer> {
  const location = await locate(process.cwd());
  const repository = location && new Repository(location);
  const plan = readPlan(
    file,
    repository ? await layoutOf(repository, (await snapshot(repository)).snapshot) : NO_LAYOUT,
  );
  const schedule = scheduleOf(plan.tasks);
  const jobs = (location && projectSettings(location.root).jobs) || DEFAULT_JOBS;
  const estimate = estimateOf(plan, schedule, jobs, location ? pastRuns(new Runs(location.store)) : []);
  const tasks = plan.tasks.map(({ id }) => ({ id, tier: schedule.tiers.get(id), edges: schedule.graph.get(id) }));
  return {
    json: { goal: plan.goal, tasks, critical: schedule.critical, estimate },
    text: describePlan(plan, schedule, estimate),
  };
}
