import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../dist/workspace/location.js";
import { needs, withoutShim } from "./programs.js";
import { OUR_MODULES, project } from "./project.js";

/** Lends slipway this machine's Go cache. With an empty one, Go vets its standard library again for every row. */
function lendGoCache(repo) {
  repo.env.GOCACHE = execFileSync("go", ["env", "GOCACHE"], { encoding: "utf8" }).trim();
  const caches = join(repo.home, ".cache/slipway", digest(join(repo.root, ".git")), "build");
  for (const folder of [caches, repo.env.GOCACHE]) mkdirSync(folder, { recursive: true });
  symlinkSync(repo.env.GOCACHE, join(caches, "go"));
}

/** A test for one row of a table: `files` is the project, and the agents follow `script` under `plan`, or else `--flow small`. */
export function rowTest({ name, programs = [], files, script, plan }, check) {
  needs(...programs)(name, async (context) => {
    const repo = project(context, files, { script });
    repo.env.PATH = `${repo.env.PATH}:${join(OUR_MODULES, ".bin")}`;
    if (programs.includes("pytest")) repo.env.PATH = withoutShim(repo.env.PATH);
    if (programs.includes("go")) lendGoCache(repo);
    await check(context, repo, await (plan ? repo.run(plan) : repo.small()));
  });
}

/** Every verdict of a run as "gate status: summary notes", the tasks' first. */
export const verdictLines = ({ json }) =>
  [...json.tasks.flatMap(({ gates }) => gates), ...json.gates].map(({ gate, status, summary, notes = [] }) =>
    [`${gate} ${status}: ${summary}`, ...notes].join(" "),
  );
