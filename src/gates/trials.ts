import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { quote } from "shell-quote";
import type { Trial } from "../domain/conclusion.ts";
import type { Commit } from "../domain/job.ts";
import type { Script, Sighting } from "../domain/qa.ts";
import type { Evidence, Outcome } from "../domain/verdict.ts";
import { clip, count, fenced, paragraphs, some } from "../domain/wording.ts";
import { findBrowser, NO_BROWSER } from "../workspace/browser.ts";
import { entryAt } from "../workspace/disk.ts";
import { digest } from "../workspace/location.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Checker } from "./checker.ts";
import { type Subject, skip } from "./gate.ts";

const RUNNER = fileURLToPath(new URL("./trial/main.js", import.meta.url));
export const TRIALS_FILE = "../tmp/trials.json";
const OUTPUT = "../tmp/seen";
/** The runner's exit status when the fault is the machine's, such as a browser that doesn't start. */
const UNABLE = 2;
const MOST_SECONDS = 300;

/** The command that runs a file of trials, or sweeps a prototype, from a workspace's root. */
export const runnerCommand = (file: string, browser: string | undefined): string =>
  quote([process.execPath, RUNNER, file, OUTPUT, ...(browser ? [browser] : [])]);

/** Copies the runner's report and screenshots out of a workspace, and nothing that a link leads to. */
export function collectSighting({ dir }: Workspace, folder: string): void {
  const from = join(dir, OUTPUT);
  mkdirSync(folder, { recursive: true });
  for (const entry of entryAt(from)?.isDirectory() ? readdirSync(from, { withFileTypes: true }) : [])
    if (entry.isFile()) copyFileSync(join(from, entry.name), join(folder, entry.name));
}

/** What the runner reported, with its screenshots as paths from the run's folder. */
export function readSighting({ parts, site }: Checker, folder: string): Sighting | undefined {
  const report = join(folder, "report.json");
  if (!existsSync(report)) return undefined;
  const sightings: [Sighting] = site.secrets.redact(JSON.parse(readFileSync(report, "utf8")));
  writeFileSync(report, JSON.stringify(sightings));
  const place = (shot: string): string => relative(dirname(parts.logs), join(folder, basename(shot)));
  return { ...sightings[0], screenshots: sightings[0].screenshots.map(place) };
}

/** A script and what came of it. It is untried where this machine can't run it at all. */
export interface Tried extends Omit<Sighting, "status"> {
  script: Script;
  status: Sighting["status"] | "untried";
  evidence?: Evidence;
}

const fileOf = ({ start, url, ...trial }: Script): string => JSON.stringify({ start, url, trials: [trial] });

/** Runs one trial on a clean checkout of its own, after the project's build. */
export async function tryScript(checker: Checker, commit: Commit, script: Script): Promise<Tried> {
  const browser = findBrowser(checker.parts.settings().browser);
  if (!script.command && !browser) return { script, status: "untried", seen: NO_BROWSER, screenshots: [] };
  const folder = join(checker.parts.logs, `trial-${digest(await checker.site.repository.treeOf(commit), script)}`);
  const { evidence, output, broken, built } = await checker.run(commit, runnerCommand(TRIALS_FILE, browser), {
    build: (await checker.commands(commit)).build,
    lay: { [TRIALS_FILE]: fileOf(script) },
    timeout: MOST_SECONDS,
    sealed: true,
    after: (workspace) => collectSighting(workspace, folder),
  });
  const sighting = readSighting(checker, folder);
  const unbuilt = built?.evidence.exit ? `The project's build failed:\n${fenced(clip(built.output, 2000))}` : "";
  if (sighting) return { ...sighting, seen: paragraphs(sighting.seen, unbuilt), script, evidence };
  const seen = `The trial ${broken ?? "could not run"}.\n${fenced(clip(output, 2000))}`;
  return { script, status: evidence.exit === UNABLE && !broken ? "untried" : "stuck", seen, screenshots: [], evidence };
}

const trialOf = ({ script, status, seen, evidence, screenshots }: Tried): Trial => ({
  name: script.name,
  status: status === "pass" ? "PASS" : "FAIL",
  seen,
  evidence,
  screenshots,
});

/** A trial and what slipway saw, for an agent that must judge it or mend the product. */
const describeTried = ({ script, seen }: Tried): string =>
  `Trial: ${script.name}\n${fenced(fileOf(script), "json")}\n${seen}`;

export function outcomeOf(tried: Tried[], notes: string[]): Outcome {
  if (!tried.length) return { ...skip("No trial of the running product was made."), notes };
  const failed = tried.filter(({ status }) => status !== "pass");
  const common = { notes, trials: tried.map(trialOf), evidence: tried.flatMap(({ evidence }) => evidence ?? []) };
  if (!failed.length) return { status: "pass", summary: `${count(tried.length, "trial")} passed.`, ...common };
  const names = failed.map(({ script }) => script.name);
  return {
    status: "fail",
    summary: `${names.length} of ${count(tried.length, "trial")} failed: ${some(names, 3, "; ")}.`,
    detail: paragraphs(...failed.map(describeTried)),
    failed: names,
    ...common,
  };
}

/** The running product passes its black-box trials, but for those that a reviewer ruled wrong. */
export async function trials({ checker, commit, promises }: Subject): Promise<Outcome> {
  const { scripts = [], notes = [] } = promises.trials ?? {};
  const tried = await Promise.all(scripts.map((script) => tryScript(checker, commit, script)));
  // It ran once, so a machine that can no longer run it says nothing about the tree, either way.
  const untried = tried.find(({ status }) => status === "untried");
  if (untried) throw new Error(`The trial "${untried.script.name}" can't be run again. ${untried.seen}`);
  const outcome = outcomeOf(tried, notes);
  const command = runnerCommand(TRIALS_FILE, findBrowser(checker.parts.settings().browser));
  const again = `To run a trial, write its JSON to \`${TRIALS_FILE}\` and run \`${command}\`.`;
  return { ...outcome, detail: outcome.detail && paragraphs(outcome.detail, again) };
}
