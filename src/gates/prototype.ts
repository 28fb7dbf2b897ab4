import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../domain/errors.ts";
import type { Commit } from "../domain/job.ts";
import type { Verdict } from "../domain/verdict.ts";
import { clip } from "../domain/wording.ts";
import type { Checker } from "./checker.ts";
import { collectSighting, readSighting, runnerCommand } from "./trials.ts";

export const PROTOTYPE = "prototype.html";

const MOST_SECONDS = 180;

/** A commit's prototype loads in a real browser, and its controls can be used, with no error. It needs no install. */
export async function prototype(checker: Checker, commit: Commit, browser: string): Promise<Verdict> {
  const { pool, shell, repository } = checker.site;
  const tree = await repository.treeOf(commit);
  const folder = join(checker.parts.logs, `prototype-${tree.slice(0, 16)}`);
  const command = runnerCommand(PROTOTYPE, browser);
  const { exit, output, seconds, cut } = await pool.with(commit, async (workspace) => {
    const { signal } = checker.parts;
    shell.seal(workspace);
    const ended = await shell.run({ script: command, workspace, party: "check", timeout: MOST_SECONDS, signal });
    collectSighting(workspace, folder);
    return ended;
  });
  const evidence = { tree, command, exit, seconds, log: `${folder}.log` };
  writeFileSync(evidence.log, output);
  const sighting = readSighting(checker, folder);
  if (!sighting && !cut) throw new Failure(`The browser ${browser} could not open a page.\n${clip(output, 2000)}`);
  const { status, seen = `The page hung for ${MOST_SECONDS} s.`, screenshots = [] } = sighting ?? {};
  const passed = status === "pass";
  return {
    gate: "prototype",
    tree,
    status: passed ? "pass" : "fail",
    summary: passed ? seen : "The prototype does not work cleanly in a browser.",
    detail: passed ? undefined : seen,
    evidence: [evidence],
    trials: [{ name: "The prototype loads and clicks", status: passed ? "PASS" : "FAIL", seen, evidence, screenshots }],
  };
}
