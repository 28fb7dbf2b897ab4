import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Failure } from "../../domain/errors.ts";
import type { Stop } from "../../domain/event.ts";
import type { Verdict } from "../../domain/verdict.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { PROTOTYPE, prototype } from "../../gates/prototype.ts";
import { runnerCommand } from "../../gates/trials.ts";
import { refOf } from "../../journal/state.ts";
import { findBrowser, NO_BROWSER } from "../../workspace/browser.ts";
import { requestSection } from "../jobs/briefs.ts";
import { askUntil, type Checked } from "../jobs/insist.ts";
import { keep, originOf, type Run } from "../run.ts";
import { concludeTrials } from "./qa.ts";

/** A clickable page that has passed its check. */
export interface Mockup {
  html: string;
  /** What its maker says to the user. */
  text: string;
  /** All that the user has asked to have changed, oldest first. */
  comments: string[];
}

export const commentsSection = (comments: readonly string[]): string =>
  section("The user's comments on the prototype, oldest first", paragraphs(...comments.map((one) => fenced(one))));

/** Has a prototype made, or made again after a comment, until it works in a real browser. */
export async function makeMockup(run: Run, earlier?: Mockup, comment?: string): Promise<Mockup> {
  const { state, repository } = run;
  const browser = findBrowser(state.settings.browser);
  if (!browser) throw new Failure(`A prototype can't be checked. ${NO_BROWSER}`);
  const comments = [...(earlier?.comments ?? []), ...(comment === undefined ? [] : [comment])];
  const brief = (): string =>
    paragraphs(
      requestSection(state),
      commentsSection(comments),
      earlier && `\`${PROTOTYPE}\` is the version that the last comment is about.`,
      section("The check, to run in the workspace's root", fenced(runnerCommand(PROTOTYPE, browser))),
    );
  const version = comments.length + 1;
  const { result, apart, verdict, faults } = await askUntil(
    run,
    { name: `prototyper/${version}`, role: "prototyper", keep: "apart" },
    { tier: "middle", start: originOf(state), lay: earlier && { [PROTOTYPE]: earlier.html }, brief },
    async (handed): Promise<Checked & { verdict?: Verdict }> => {
      const html = handed.apart?.[PROTOTYPE];
      if (!html) return { faults: [`There is no new \`${PROTOTYPE}\` at the root of your workspace.`] };
      // Its commits hold nothing else and are no ancestor of the result, so it can't slip into the change.
      const parent = (await repository.resolve(refOf(state.run, "prototype"))) ?? (await repository.empty());
      const commit = await repository.edit(parent, [[PROTOTYPE, html]], `Prototype ${version}`);
      await keep(run, "prototype", commit);
      const checked = await prototype(run.checker, commit, browser);
      return { verdict: checked, faults: checked.detail ? [`${checked.summary}\n${checked.detail}`] : [] };
    },
  );
  const text = paragraphs(result.executive_summary, bullets(result.try));
  if (verdict) concludeTrials(run, `Prototype ${version}`, text, verdict);
  if (faults.length) throw new Failure(`The prototyper gave no prototype that works. ${faults[0]}`);
  return { html: apart?.[PROTOTYPE] as string, text, comments };
}

function write({ journal }: Run, name: string, file: string, html: string): string {
  const folder = join(journal.folder, name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, file), html);
  return folder;
}

/** The stop at which the user tries it. Every version has one address, so reloading the page shows the latest. */
export async function showMockup(run: Run, { html, text }: Mockup): Promise<Omit<Stop, "key">> {
  const folder = write(run, "prototype", PROTOTYPE, html);
  return {
    waits: `A prototype waits for you to try it: ${pathToFileURL(join(folder, PROTOTYPE))}`,
    page: text,
    prototype: { folder, page: PROTOTYPE },
  };
}

/** Gives every later job a copy, outside the project's files. */
export function attachMockup(run: Run, { html }: Mockup): void {
  const name = `approved-${PROTOTYPE}`;
  const file = join(write(run, "attachments", name, html), name);
  if (!run.state.attachments.includes(file)) run.journal.record({ type: "attached", file });
}
