import { isTestFile, matcher } from "../domain/paths.ts";
import type { Outcome } from "../domain/verdict.ts";
import { bullets, count, some } from "../domain/wording.ts";
import { baselineOf, withStatus } from "./baseline.ts";
import { type Subject, skip } from "./gate.ts";
import { declaredIn, isResultOf, placeOfTest, testChanges } from "./test-changes.ts";

export const RETESTS_CURE =
  "Put them back as they were. If the request really changes what they check, name their files in `retests` in your result and say why; a reviewer decides.";

/** The half of the tamper rule that needs no run: each older test still says what it said. */
export async function testText(subject: Subject): Promise<Outcome> {
  const { checker, commit, files, before, promises } = subject;
  if (!files.some((file) => file.before && isTestFile(file.path)) && !declaredIn(before).length)
    return skip("No existing test was touched.");
  const allowed = matcher(promises.retests);
  const arrived = new Set(files.map(({ after }) => after?.id));
  const unread = files.filter(
    (file) =>
      !file.after &&
      isTestFile(file.path) &&
      !allowed(file.path) &&
      !arrived.has(file.before?.id) &&
      !declaredIn([[file.path, before.get(file.path) ?? ""]]).length,
  );

  const changes = testChanges(subject);
  const { test } = await checker.commands(commit);
  const baseline = (changes.lost.length || unread.length) && test ? await baselineOf(checker, test) : undefined;
  // A skipped test proves nothing, so switching it on or removing it loses nothing.
  const skipped = withStatus(baseline, "skip");
  const lost = [
    ...changes.lost
      .filter((one) => !skipped.some((result) => result.file === one.file && isResultOf(result, one)))
      .map(placeOfTest),
    ...unread.flatMap(({ path }) => (!baseline?.tests || baseline.tests.some(({ file }) => file === path) ? path : [])),
  ];
  if (!lost.length)
    return { status: "pass", summary: "Every existing test says what it said, but for any under `retests`." };
  return {
    status: "fail",
    summary: `${count(lost.length, "existing test")} changed, skipped or removed: ${some(lost, 3)}.`,
    detail: `${bullets(lost.slice(0, 100))}\n\n${RETESTS_CURE}`,
    failed: lost,
  };
}
