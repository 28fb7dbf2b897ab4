import { join } from "node:path";
import type { Trial } from "../../domain/conclusion.ts";
import { bullets, paragraphs, some } from "../../domain/wording.ts";
import { Runs } from "../../journal/runs.ts";
import type { RunState } from "../../journal/state.ts";
import type { Location } from "../../workspace/location.ts";
import { indent, titled } from "../output.ts";
import { findingsSection, gateLines } from "./gates.ts";

/** What the run's flow has to say, each with what slipway checked of it. */
export function conclusionSections(location: Location, state: RunState, full: boolean): string {
  const folder = new Runs(location.store).folder(state.run);
  const describe = ({ status, name, seen, screenshots }: Trial): string =>
    [
      `${status}  ${name}`,
      ...(full || status !== "PASS" ? [indent(seen, 6)] : []),
      ...screenshots.map((path) => indent(join(folder, path), 6)),
    ].join("\n");
  return paragraphs(
    ...[...state.conclusions.values()].map(({ title, text, verdicts, findings = [], trials = [] }) =>
      titled(
        title,
        paragraphs(text, trials.map(describe).join("\n"), findingsSection(findings), gateLines(verdicts, full)),
      ),
    ),
  );
}

/** The run's notes on files that have changed since. */
export async function staleSection({ root }: Location, state: RunState): Promise<string> {
  if (state.flow !== "learn") return "";
  const { notesOf, withChanges } = await import("../../build/inquiries/notes.ts");
  const notes = await withChanges(root, notesOf(state));
  return titled(
    "Stale notes",
    bullets(notes.flatMap(({ topic, changed }) => (changed?.length ? `${topic}: ${some(changed)} changed` : []))),
  );
}
