import { readFileSync } from "node:fs";
import { z } from "zod";
import type { Effort, Role, Tier } from "../domain/job.ts";
import { RESULTS } from "../domain/result.ts";
import type { Settings } from "../domain/settings.ts";

const MODELS: Record<Tier, string> = { small: "haiku", middle: "sonnet", top: "opus" };
const EFFORT: Record<Tier, Effort> = { small: "high", middle: "medium", top: "high" };

/** A role's own model and effort come before its tier's. */
export function modelFor(
  { roles, models }: Settings,
  role: Role,
  tier: Tier,
  effort?: Effort,
): { model: string; effort: Effort } {
  return {
    model: roles?.[role]?.model ?? models?.[tier] ?? MODELS[tier],
    effort: roles?.[role]?.effort ?? effort ?? EFFORT[tier],
  };
}

/** A file from `prompts/`. Prompts have no placeholders, so nothing that a user wrote is ever expanded. */
export const prompt = (name: string): string =>
  readFileSync(new URL(`../../prompts/${name}.md`, import.meta.url), "utf8").trim();

const schemas = new Map<Role, Record<string, unknown>>();

/** A role's result as JSON Schema, without what a model needn't read. */
export function schemaFor(role: Role): Record<string, unknown> {
  if (!schemas.has(role)) {
    const full = z.toJSONSchema(RESULTS[role], { io: "input" });
    const noise = (key: string, value: unknown): boolean =>
      ["$schema", "pattern", "propertyNames"].includes(key) || (key === "default" && typeof value === "object");
    schemas.set(role, JSON.parse(JSON.stringify(full, (key, value) => (noise(key, value) ? undefined : value))));
  }
  return schemas.get(role) as Record<string, unknown>;
}
