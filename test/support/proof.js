import { join } from "node:path";
import { needs } from "./programs.js";
import { OUR_MODULES, project } from "./project.js";

/** A test for one row of a table: `files` is the project, and the agents follow `script` under `plan`, or else `--flow small`. */
export function rowTest({ name, programs = [], files, script, plan }, check) {
  needs(...programs)(name, async (context) => {
    const repo = project(context, files, { script });
    repo.env.PATH = `${repo.env.PATH}:${join(OUR_MODULES, ".bin")}`;
    await check(context, repo, await (plan ? repo.run(plan) : repo.small()));
  });
}

/** Every verdict of a run as "gate status: summary notes", the tasks' first. */
export const verdictLines = ({ json }) =>
  [...json.tasks.flatMap(({ gates }) => gates), ...json.gates].map(({ gate, status, summary, notes = [] }) =>
    [`${gate} ${status}: ${summary}`, ...notes].join(" "),
  );
