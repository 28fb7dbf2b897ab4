import { type Deferred, deferred, later } from "../../domain/deferred.ts";
import type { Tier } from "../../domain/job.ts";
import { type Plan, planSchema, type Task } from "../../domain/plan.ts";
import { scheduleOf } from "../../plan/schedule.ts";

/** A plan whose outline is fixed. Its briefs may still be on their way. */
export interface Draft {
  plan: Plan;
  briefOf(task: Task): Promise<string>;
  whole: Promise<Plan>;
  /** The tier of every builder, where the usual rule doesn't hold. */
  tier?: Tier;
}

export const draftOf = (plan: Plan): Draft => ({
  plan,
  briefOf: async ({ brief, title }) => brief ?? title,
  whole: Promise.resolve(plan),
});

/** The plan of a small change: one task, which may change any file. */
export const soleTask = (goal: string, task: Partial<Task>): Plan =>
  planSchema.parse({ goal, size: "small", tasks: [{ title: goal, owns: ["."], lines: 20, ...task }] });

type Briefs = readonly { id: string; brief?: string }[];

/** A draft whose missing briefs come from `more`, which is called with the ids still wanted, the most urgent first. */
export function growingDraft(plan: Plan, first: Briefs, more: (wanted: string[]) => Promise<Briefs>): Draft {
  const briefs = new Map<string, Deferred<string>>(plan.tasks.map(({ id }) => [id, deferred()]));
  const { remaining } = scheduleOf(plan.tasks);
  const missing = new Set([...briefs.keys()].sort((a, b) => (remaining.get(b) ?? 0) - (remaining.get(a) ?? 0)));
  const briefOf = ({ id }: Task): Promise<string> => (briefs.get(id) as Deferred<string>).promise;
  const receive = (arrived: Briefs): void => {
    for (const { id, brief } of arrived) if (brief && missing.delete(id)) briefs.get(id)?.resolve(brief);
  };

  async function complete(): Promise<Plan> {
    try {
      receive([...plan.tasks, ...first]);
      while (missing.size) receive(await more([...missing]));
    } catch (error) {
      for (const pending of briefs.values()) pending.reject(error);
      throw error;
    }
    return {
      ...plan,
      tasks: await Promise.all(plan.tasks.map(async (task) => ({ ...task, brief: await briefOf(task) }))),
    };
  }
  return { plan, briefOf, whole: later(complete()) };
}
