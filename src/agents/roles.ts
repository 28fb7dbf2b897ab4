import { readFileSync } from "node:fs";
import { z } from "zod";
import type { Role } from "../domain/job.ts";
import { RESULTS } from "../domain/result.ts";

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
