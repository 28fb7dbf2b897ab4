import { parseDelta } from "./delta.ts";
import { textOf } from "./markdown.ts";
import { distinct } from "./tasks.ts";

export interface ListedScenario {
  /** `<requirement id>/<scenario>` */
  id: string;
  name: string;
  steps: string;
}

export interface ListedRequirement {
  /** `<capability>/<requirement>`, made from names alone, so that edits and reordering keep it. */
  id: string;
  capability: string;
  name: string;
  operation: "added" | "modified" | "removed";
  statement: string;
  scenarios: ListedScenario[];
}

const slug = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join("-") ?? "unnamed";

/** What a change asks for, from its deltas by capability. A rename alone asks for no behaviour, and is left out. */
export function listRequirements(deltas: ReadonlyMap<string, string>): ListedRequirement[] {
  const unique = distinct();
  return [...deltas].flatMap(([capability, text]) => {
    const delta = parseDelta({ file: capability, text });
    return (["added", "modified", "removed"] as const).flatMap((operation) =>
      delta[operation].map((entry) => {
        const id = unique(`${capability}/${slug(entry.name)}`);
        const { statement = [], scenarios = [] } = "scenarios" in entry ? entry : {};
        return {
          id,
          capability,
          name: entry.name,
          operation,
          statement: textOf(statement).trim(),
          scenarios: scenarios.map(({ name, lines }) => ({
            id: unique(`${id}/${slug(name)}`),
            name,
            steps: textOf(lines.slice(1)).trim(),
          })),
        };
      }),
    );
  });
}
