import { isNode, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { BadInput, messageOf } from "../domain/errors.ts";
import { describeFault, type Fault, parseWith } from "../domain/faults.ts";
import { type Plan, planSchema } from "../domain/plan.ts";
import { count } from "../domain/wording.ts";
import { type Layout, lint } from "../plan/lint.ts";
import { readText } from "../workspace/text.ts";

const MOST_SHOWN = 30;

/** Undoes what copying from a chat or a web page adds: a code fence round it all, and no-break spaces in its layout. */
const asTyped = (text: string): string =>
  text
    .replace(/^\s*```\w*(\n.*\n)```\s*$/s, "$1")
    .replace(/^[ \u00A0-]*([\w./-]+:\u00A0)?/gm, (layout) => layout.replaceAll("\u00A0", " "));

/** Reads YAML that a user wrote. Every fault comes with its file, line, place and cure. */
export function parseYaml<T>(
  text: string,
  name: string,
  schema: z.ZodType<T>,
  check: (value: T) => Fault[] = () => [],
): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(asTyped(text), { lineCounter, prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error) {
    const hint = error.code === "BLOCK_AS_IMPLICIT_KEY" ? " Put quotes round text that holds a colon." : "";
    throw new BadInput(
      `${name}:${lineCounter.linePos(error.pos[0]).line}: this is not valid YAML: ${error.message}.${hint}`,
    );
  }
  // It tells an editor what to complete, and means nothing here.
  if (document.has("$schema")) document.delete("$schema");
  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (unresolved) {
    throw new BadInput(
      `${name}: this is not valid YAML: ${messageOf(unresolved)}. Put quotes round text that starts with *.`,
    );
  }
  const parsed = parseWith(schema, data);
  const faults = parsed.faults ?? check(parsed.value);
  if (!faults.length) return parsed.value as T;

  const lineOf = (path: Fault["path"]): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return path.length ? lineOf(path.slice(0, -1)) : 1;
  };
  const lines = faults.slice(0, MOST_SHOWN).map((fault) => `${name}:${lineOf(fault.path)}: ${describeFault(fault)}`);
  throw new BadInput(
    [...lines, ...(faults.length > MOST_SHOWN ? [`and ${count(faults.length - MOST_SHOWN, "more fault")}.`] : [])].join(
      "\n",
    ),
  );
}

export const readPlan = (file: string, layout: Layout): Plan =>
  parseYaml(readText(file, "plan"), file, planSchema, (plan) => lint(plan, layout));
