import type { Commit } from "../../domain/job.ts";
import { isProse, isTestSide } from "../../domain/paths.ts";
import type { Plan } from "../../domain/plan.ts";
import type { Trials, Verdict } from "../../domain/verdict.ts";
import { bullets, paragraphs, section, some } from "../../domain/wording.ts";
import { findBrowser, NO_BROWSER } from "../../workspace/browser.ts";
import { digest } from "../../workspace/location.ts";
import { isManifest } from "../../workspace/packages/project.ts";
import { inspect } from "../inquiries/qa.ts";
import { Conversation } from "../jobs/conversation.ts";
import { intentSections } from "../jobs/packet.ts";
import type { Run } from "../run.ts";
import { optional } from "./hidden-tests.ts";

const PAGE = /\.(html?|s?css|less|[jt]sx|vue|svelte|astro|ejs|hbs|njk|pug|erb|jinja2?)$/;
const SCRIPT = /\.m?[jt]s$/;

/** Whether a file is part of a product, and not of what a project has before there is one. */
const isProduct = (path: string): boolean =>
  !(
    isProse(path) ||
    isTestSide(path) ||
    isManifest(path) ||
    /(^|\/)\.|^[^/]+\.(ya?ml|json|toml|txt|lock)$|^openspec\//.test(path)
  );

/** The changed files that a browser shows: pages, styles, components, and scripts in or under a page's folder. */
function uiAmong(changed: string[], files: string[]): string[] {
  const homes = [...files, ...changed].flatMap((path) => /^(.*\/|)[^/]+\.html?$/.exec(path)?.[1] ?? []);
  return changed.filter(
    (path) => PAGE.test(path) || (SCRIPT.test(path) && homes.some((home) => path.startsWith(home))),
  );
}

/** Has trials written for a new product or a changed UI. Gives nothing for any other change. */
export async function writeTrials(run: Run, plan: Plan, commit: Commit): Promise<Trials | undefined> {
  if (plan.size === "small") return undefined;
  const { repository, state, layout } = run;
  // An amendment's layout has the amended run's files too, and the product is no less new for that.
  const files = [...(state.parent ? await repository.files(state.snapshot) : layout.files).keys()].filter(isProduct);
  const changed = (await repository.changes(state.snapshot, commit)).map(({ path }) => path).filter(isProduct);
  const isNew = !files.length && changed.length > 0;
  const ui = uiAmong(changed, files);
  if (!isNew && !ui.length) return undefined;
  if (!isNew && !findBrowser(state.settings.browser))
    return { scripts: [], notes: [`The changed pages (${some(ui, 5)}) were not tried. ${NO_BROWSER}`] };
  const scope = isNew
    ? "The product is new: try all of it."
    : `Try what this change adds or alters. Its UI is in: ${some(ui, 30)}`;
  const intent = paragraphs(intentSections(run, plan), section("What to try", scope));
  const inspection = await inspect(run, commit, intent).catch(optional(run));
  if (!inspection) return { scripts: [], notes: ["The tester gave no usable result."] };
  const { text, tried, incomplete, notes } = inspection;
  return { text, scripts: tried.map(({ script }) => script), notes: [...incomplete, ...notes] };
}

/** A top-tier reviewer says, for trials that fail, whether the product or the trial is wrong. Wrong ones are dropped. */
export async function ruleOnTrials(
  run: Run,
  plan: Plan,
  commit: Commit,
  trials: Trials,
  verdict: Verdict,
  names: string[],
): Promise<Trials> {
  const brief = (): string =>
    paragraphs(
      intentSections(run, plan),
      section("The trials to rule on", bullets(names)),
      verdict.detail,
      section("The change", `\`git diff ${run.state.snapshot} HEAD\` shows it.`),
    );
  const { result } = await Conversation.once(
    run,
    { name: `trial-ruling/${digest(names)}`, role: "reviewer", prompt: "trial-judge", keep: "nothing" },
    { tier: "top", start: commit, brief },
  );
  const wrong = result.wrong_tests.filter(({ test }) => names.includes(test));
  return {
    ...trials,
    scripts: trials.scripts.filter(({ name }) => !wrong.some(({ test }) => test === name)),
    notes: [...trials.notes, ...wrong.map(({ test, reason }) => `Dropped as wrong: ${test}: ${reason}`)],
  };
}
