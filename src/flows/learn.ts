import { conclude, verdictOn } from "../build/conclude.ts";
import { describeNote, earlierNotes, NOTES, type Note, notesSection } from "../build/inquiries/notes.ts";
import { requestSection } from "../build/jobs/briefs.ts";
import { askUntil } from "../build/jobs/insist.ts";
import type { Run } from "../build/run.ts";
import { Failure } from "../domain/errors.ts";
import { paragraphs, section } from "../domain/wording.ts";
import { citations, faultsAmong, misplaced } from "../gates/citations.ts";

/** Explains the code, and keeps notes for later plans. None is kept unless every citation resolves. */
export async function learn(run: Run, leads?: string): Promise<void> {
  const { state, repository } = run;
  const brief = async (): Promise<string> =>
    paragraphs(requestSection(state), section("Where to look", leads), notesSection(await earlierNotes(run)));
  const { result, outcome, faults } = await askUntil(
    run,
    { name: "learn", role: "explainer", keep: "nothing" },
    { tier: "middle", effort: "high", start: state.snapshot, brief },
    async ({ result: { notes } }) => {
      const checked = await misplaced(
        repository,
        state.snapshot,
        notes.flatMap((note) => note.citations),
      );
      const bare = notes.flatMap(({ topic, citations: cited }) =>
        cited.length ? [] : `The note "${topic}" cites nothing.`,
      );
      return { outcome: citations([...checked, ...bare]), faults: [...faultsAmong(checked), ...bare] };
    },
  );
  const text = paragraphs(result.executive_summary, result.detailed_report);
  const verdicts = [await verdictOn(run, "citations", state.snapshot, outcome)];
  if (faults.length || result.status === "blocked" || result.status === "failed") {
    conclude(run, { title: "Explanation", text, verdicts });
    throw new Failure(`No notes were kept. ${faults[0] ?? result.executive_summary}`);
  }
  const notes = await run.journal.step(NOTES, async (): Promise<Note[]> => {
    const files = await repository.files(state.snapshot);
    return result.notes.map((note) => ({
      ...note,
      citations: note.citations.map((cited) => ({ ...cited, blob: files.get(cited.file)?.id ?? "" })),
    }));
  });
  conclude(run, { title: "Explanation", text: paragraphs(text, ...notes.map(describeNote)), verdicts });
}
