import { prompt } from "../agents/roles.ts";
import { attachMockup, commentsSection, makeMockup, showMockup } from "../build/inquiries/mockup.ts";
import { untilApproved } from "../build/planning/stops.ts";
import type { Run } from "../build/run.ts";
import { paragraphs, section } from "../domain/wording.ts";
import { build } from "./build.ts";

/** A clickable prototype, revised until the user approves it, and then the build. */
export async function mvp(run: Run, notes?: string): Promise<void> {
  const approved = await untilApproved(
    run,
    "mockup",
    await makeMockup(run),
    (shown) => showMockup(run, shown),
    (shown, comment) => makeMockup(run, shown, comment),
  );
  attachMockup(run, approved);
  await build(
    run,
    paragraphs(notes, section("The prototype", prompt("planner-prototype")), commentsSection(approved.comments)),
  );
}
