import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";
import type { Plan } from "../../domain/plan.ts";
import { SetupError } from "../../workspace/packages/installs.ts";
import { keep, originOf, type Run } from "../run.ts";

function prepare({ pool }: Run, commit: Commit, commands: readonly string[]): Promise<Commit> {
  return pool.with(commit, async (workspace) => {
    // The lockfile that an install needs may be what these commands are there to make.
    await pool.install(workspace, commit).catch(() => {});
    for (const command of commands) await pool.installs.setUp(workspace, command);
    return workspace.capture(commit, "Prepared");
  });
}

/** The tree that all tasks start from: the scaffold, the stubs, and what the `prepare` commands make of them. */
export function makeSkeleton(run: Run, plan: Plan): Promise<Commit> {
  const { parent, snapshot } = run.state;
  // What an amended run already wrote or ran has been built on since.
  const done = parent?.commit ? parent.plan : undefined;
  const scaffold = Object.entries(plan.scaffold).filter(([path, text]) => done?.scaffold[path] !== text);
  const commands = plan.prepare.filter((command) => !done?.prepare.includes(command));
  return run.journal.step("skeleton", async () => {
    const present = done && (await run.repository.files(originOf(run.state)));
    const stubs = plan.tasks.flatMap((task) => Object.entries(task.stubs)).filter(([path]) => !present?.has(path));
    let skeleton = await run.repository.edit(originOf(run.state), [...scaffold, ...stubs], "Skeleton");
    try {
      if (commands.length) skeleton = await prepare(run, skeleton, commands);
      if (skeleton !== snapshot) await run.pool.installs.of(skeleton);
    } catch (error) {
      throw error instanceof SetupError
        ? new Failure(`The plan's set-up failed before any builder started. ${error.message}`)
        : error;
    }
    await keep(run, "result", skeleton);
    return skeleton;
  });
}
