import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";

/** Something wrong in a plan, a settings file or a result. */
export interface Fault {
  path: readonly PropertyKey[];
  problem: string;
  cure: string;
}

export type Parsed<T> = { value: T; faults?: undefined } | { value?: undefined; faults: Fault[] };

/** "Did you mean…" for a near miss, else the whole choice. */
export function suggest(word: string, choices: readonly string[]): string {
  const nearest = closest(word, choices as string[]);
  if (nearest && distance(word.toLowerCase(), nearest.toLowerCase()) <= 2) return `Did you mean "${nearest}"?`;
  return choices.length ? `Choose from: ${choices.slice(0, 20).join(", ")}.` : "Remove it.";
}

export const placeOf = (path: readonly PropertyKey[]): string => z.core.toDotPath(path) || "the top level";

export const describeFault = (fault: Fault): string => `${placeOf(fault.path)}: ${fault.problem}. ${fault.cure}`;

/** A key with no value, in YAML or in a model's JSON, means that the field was left out. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).flatMap(([k, v]) => (v === null ? [] : [[k, withoutNulls(v)]])));
}

type Shape = z.core.JSONSchema.BaseSchema;

function fieldsAt(schema: z.ZodType, path: readonly PropertyKey[]): string[] {
  const objectIn = (shape?: Shape): Shape | undefined => shape?.anyOf?.find((one) => one.properties) ?? shape;
  let shape = objectIn(z.toJSONSchema(schema, { io: "input" }));
  for (const key of path) {
    const inner = typeof key === "number" ? shape?.items : shape?.properties?.[String(key)];
    shape = objectIn((inner ?? shape?.additionalProperties) as Shape | undefined);
  }
  return Object.keys(shape?.properties ?? {});
}

const KINDS: Record<string, string> = { array: "a list", object: "a mapping", record: "a mapping", string: "text" };

function faultsOf(schema: z.ZodType, issue: z.core.$ZodIssue): Fault[] {
  const { path } = issue;
  if (issue.code === "unrecognized_keys") {
    const fields = fieldsAt(schema, path);
    return issue.keys.map((key) => ({
      path: [...path, key],
      problem: `unknown field "${key}"`,
      cure: suggest(key, fields),
    }));
  }
  if (issue.input === undefined && path.length) return [{ path, problem: "is missing", cure: "Add it." }];
  if (issue.code === "invalid_value") {
    const cure = suggest(String(issue.input), issue.values.map(String));
    return [{ path, problem: `${JSON.stringify(issue.input)} is not allowed`, cure }];
  }
  if (issue.code === "invalid_type") {
    const found = JSON.stringify(issue.input)?.slice(0, 60) ?? "nothing";
    const quoting = issue.expected === "string" ? " In YAML, put quotes round text that holds a colon." : "";
    return [
      { path, problem: `found ${found}`, cure: `Write ${KINDS[issue.expected] ?? `a ${issue.expected}`}.${quoting}` },
    ];
  }
  if (issue.code === "invalid_union") {
    const deeper = issue.errors.flat().filter((inner) => inner.path.length || inner.code === "unrecognized_keys");
    if (deeper.length) return deeper.flatMap((inner) => faultsOf(schema, { ...inner, path: [...path, ...inner.path] }));
  }
  return [{ path, problem: issue.message, cure: "Correct it." }];
}

/** Checks data against a schema, and gives each fault its place and its cure. */
export function parseWith<T>(schema: z.ZodType<T>, data: unknown): Parsed<T> {
  const parsed = schema.safeParse(withoutNulls(data), { reportInput: true });
  if (parsed.success) return { value: parsed.data };
  return { faults: parsed.error.issues.flatMap((issue) => faultsOf(schema, issue)) };
}
