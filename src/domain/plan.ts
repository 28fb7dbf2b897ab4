import { z } from "zod";
import { cleanPath, list, numeric, path, text } from "./fields.ts";

const files = z
  .record(z.string(), z.string())
  .transform((byPath) => Object.fromEntries(Object.entries(byPath).map(([name, body]) => [cleanPath(name), body])))
  .prefault({});

const contractSchema = z.strictObject({ name: text, signature: text.optional(), examples: list(text) });

export const rulingSchema = z.strictObject({
  question: text,
  choice: text,
  cost: text.describe("What it costs if the choice is wrong"),
});

export const proofSchema = z.enum(["new", "same", "none"]);

const taskSchema = z.strictObject({
  id: text,
  title: text,
  brief: text,
  owns: z.array(path).min(1, "names no path"),
  kind: z.enum(["standard", "mechanical"]).default("standard"),
  lines: numeric(z.number().nonnegative()).optional(),
  risk: list(z.enum(["security", "data", "concurrency"])),
  produces: list(contractSchema),
  stubs: files,
  consumes: list(text),
  after: list(text),
  covers: list(text),
  check: text.optional(),
  proof: proofSchema.default("new"),
  retests: list(path),
});

export const planSchema = z.strictObject({
  goal: text,
  size: z.enum(["small", "full"]).default("full"),
  constraints: list(text),
  requirements: list(z.strictObject({ id: text, text })),
  rulings: list(rulingSchema),
  setup: text.optional(),
  test: text.optional(),
  scaffold: files,
  prepare: list(text),
  tasks: z.array(taskSchema).min(1, "holds no task"),
});

/** A plan whose briefs may be still to come. */
export const outlineSchema = planSchema.extend({
  tasks: z.array(taskSchema.extend({ brief: text.optional() })).min(1, "holds no task"),
});

export type Plan = z.infer<typeof outlineSchema>;
export type Task = Plan["tasks"][number];
export type Contract = z.infer<typeof contractSchema>;
export type Ruling = z.infer<typeof rulingSchema>;

/** What it took to build and prove a plan, without the planning. */
export interface PastRun {
  plan: Plan;
  jobs: number;
  seconds: number;
  /** Absent where the agent reported no spend. */
  usd?: number;
}
