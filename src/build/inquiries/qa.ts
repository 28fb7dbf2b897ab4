import { isDeepStrictEqual } from "node:util";
import type { Commit } from "../../domain/job.ts";
import { faultIn, type Script, scriptsOf } from "../../domain/qa.ts";
import type { ResultOf } from "../../domain/result.ts";
import { agentOf, type Settings } from "../../domain/settings.ts";
import type { Verdict } from "../../domain/verdict.ts";
import { fenced, paragraphs, section } from "../../domain/wording.ts";
import { runnerCommand, TRIALS_FILE, type Tried, tryScript } from "../../gates/trials.ts";
import { findBrowser } from "../../workspace/browser.ts";
import { conclude } from "../conclude.ts";
import { askUntil, type Checked } from "../jobs/insist.ts";
import type { Run } from "../run.ts";

export const QA_TITLE = "Trials of the running product";

/** What a tester said of the running product, and what slipway saw when it ran the trials itself. */
export interface Inspection {
  text: string;
  tried: Tried[];
  /** Why some trials were not run. */
  incomplete: string[];
  notes: string[];
}

interface Round extends Checked {
  tried: Tried[];
  /** Why some trials would show nothing. */
  refused: string[];
  notes: string[];
}

const STUCK =
  "If the trial is at fault, mend it and keep its name. If the product is, hand the trial in unchanged, and it fails.";

/** The journal keeps scripts as JSON, in which a field that is undefined is absent. */
const isSame = (a: Script, b: Script): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

/** What kept the tester and its trials from the user's data, or why nothing did. */
function describeDatabase(settings: Settings): string[] {
  if (!settings.sandbox || process.platform !== "linux")
    return ["Nothing kept the trials from a database on this machine: that takes the sandbox, on Linux."];
  const hosted =
    agentOf(settings, "qa") === "host" ? ["The tester was your own agent, whose commands slipway can't confine."] : [];
  if (!settings.grants.allow.ports.length) return hosted;
  return [
    ...hosted,
    settings.database
      ? "Each trial had a throwaway database. Its server's port was open, so only that server's logins guard its other databases."
      : `To keep your data unchanged, the allowed ports (${settings.grants.allow.ports.join(", ")}) were closed to the trials. The \`database\` setting gives them a throwaway database.`,
  ];
}

function briefFor({ state: { settings } }: Run, intent: string): string {
  const browser = findBrowser(settings.browser);
  const isClosed = settings.sandbox && settings.grants.allow.ports.length > 0 && !settings.database;
  return paragraphs(
    intent,
    section(
      "How to rehearse",
      paragraphs(
        `Write your \`start\` and \`trials\` as JSON to \`${TRIALS_FILE}\`, and run this in the workspace's root. It prints what each trial saw, with each page's roles and names, and the paths of screenshots to look at. Rehearsals share your workspace, so mind the files that they leave, and run the project's build first if it has one.`,
        fenced(runnerCommand(TRIALS_FILE, browser)),
        !browser &&
          "This machine has no browser. Still hand in the page trials that the product needs: the user is told that they were not run.",
      ),
    ),
    section(
      "Data",
      paragraphs(
        "Never write to a database or service that exists outside your workspace.",
        settings.database && "A throwaway database, which you may change, is named in your variables and each trial's.",
        isClosed && "The user's local services are closed to you. Leave out what needs them, and say so.",
      ),
    ),
  );
}

async function check(run: Run, commit: Commit, result: ResultOf<"qa">, before: Round | undefined): Promise<Round> {
  // A failure is final: an agent that is sent back for another trial can't soften or drop it.
  const failed = before?.tried.filter((one) => one.status === "fail") ?? [];
  const faults: string[] = [];
  const scripts = scriptsOf(result).filter((script, i, all) => {
    const isRepeat = all.findIndex(({ name }) => name === script.name) < i;
    const fault = isRepeat ? "Another trial has this name." : faultIn(script);
    if (fault) faults.push(`The trial "${script.name}" can't be used. ${fault}`);
    return !fault && !failed.some((one) => one.script.name === script.name);
  });
  const fresh = await Promise.all(scripts.map((script) => tryScript(run.checker, commit, script)));
  const standsBy = ({ script }: Tried): boolean =>
    before?.tried.some((one) => one.status === "stuck" && isSame(one.script, script)) === true;
  const doubted = fresh.filter((one) => one.status === "stuck" && !standsBy(one));
  const tried = [...failed, ...fresh];
  const withdrawn = (before?.tried ?? []).filter(
    ({ script, status }) => status === "stuck" && !result.trials.some(({ name }) => name === script.name),
  );
  return {
    tried,
    refused: faults,
    notes: [
      ...(before?.notes ?? []),
      ...withdrawn.map(({ script }) => `Withdrawn by the tester, after it could not run: ${script.name}`),
    ],
    faults: [
      ...faults,
      ...doubted.map(({ script, seen }) => `The trial "${script.name}" could not run.\n${STUCK}\n\n${seen}`),
    ],
  };
}

/** Records a verdict with its trials and their screenshots, for the receipt. */
export const concludeTrials = (
  run: Run,
  title: string,
  text: string,
  { trials, detail: _, ...verdict }: Verdict,
): void => conclude(run, { title, text, verdicts: [verdict], trials });

/** Has a tester explore the product and hand in trials, and runs them. `intent` says what the product is to do. */
export async function inspect(run: Run, commit: Commit, intent: string): Promise<Inspection> {
  const { result, tried, refused, notes } = await askUntil<"qa", Round>(
    run,
    { name: "qa", role: "qa", keep: "apart" },
    { tier: "middle", start: commit, brief: () => briefFor(run, intent) },
    (handed, _, before) => check(run, commit, handed.result, before),
  );
  const untried = tried.filter(({ status }) => status === "untried");
  const unable = untried[0] && `Not tried: ${untried.map(({ script }) => script.name).join("; ")}. ${untried[0].seen}`;
  return {
    text: paragraphs(result.executive_summary, result.detailed_report),
    tried: tried.filter((one) => !untried.includes(one)),
    incomplete: [...refused, ...(unable ? [unable] : [])],
    notes: [...notes, ...(tried.length ? describeDatabase(run.state.settings) : [])],
  };
}
