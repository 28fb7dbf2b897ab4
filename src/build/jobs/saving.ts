import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { readResult } from "../../agents/result-file.ts";
import type { Work } from "../../domain/job.ts";
import { type JobState, refOf } from "../../journal/state.ts";
import { remove } from "../../workspace/disk.ts";
import { workspacesOf } from "../../workspace/site.ts";
import { keep, type Owned } from "../run.ts";

/** What a job's workspace holds now, kept as the job's kind says. */
export async function takeWork(run: Owned, job: JobState): Promise<Work> {
  const workspace = run.pool.at(job.workspace);
  const { start } = job;
  if (job.keep !== "commit")
    return { start, commit: start, apart: job.keep === "apart" ? await workspace.collect() : undefined };
  const commit = await workspace.capture(start, `Work of ${job.task ?? job.role}`);
  if (commit !== start) await keep(run, `work/${job.job.split("/").at(-1)}-${commit.slice(0, 7)}`, commit);
  return { start, commit };
}

/** Saves the files of a job that was cut short, and its result if it had got as far as writing one. */
export async function saveUnfinished(run: Owned, job: JobState): Promise<void> {
  const { isWhole, resultFile } = run.pool.at(job.workspace);
  if (run.state.steps.has(job.key) || !isWhole) return;
  const isFresh = (statSync(resultFile, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= job.turnAt - 10;
  const handed = isFresh ? readResult(resultFile) : undefined;
  const result = handed && "result" in handed ? run.secrets.redact(handed.result) : undefined;
  run.journal.record({ type: "saved", key: job.key, work: await takeWork(run, job), result });
}

/** Takes over from an owner that was killed: saves what its jobs left, and only then clears its workspaces. */
export async function recover(run: Owned): Promise<void> {
  const refs = join(run.repository.location.commonDir, refOf(run.state.run, ""));
  const locks = existsSync(refs)
    ? readdirSync(refs, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".lock"))
    : [];
  for (const name of locks) rmSync(join(refs, name), { force: true });
  for (const job of [...run.state.jobs.values()].filter(({ ended }) => !ended)) {
    rmSync(join(job.workspace, "index.lock"), { force: true });
    await saveUnfinished(run, job);
    run.journal.record({ type: "job-ended", job: job.job });
  }
  await remove(workspacesOf(run.repository, run.state.run));
}
