import { readFileSync } from "node:fs";
import { join } from "node:path";
import { project, writeFiles } from "../test/support/project.js";

/** A project whose agent is `stand-in.sh`. `work` gives each task's `files`, and its `seconds` if it takes any. */
export function standInProject(context, files, work, sandbox = true) {
  const user = project(context, files);
  writeFiles(user.shared, { "bin/claude": readFileSync(new URL("stand-in.sh", import.meta.url), "utf8") });
  for (const { id, files: written, seconds } of work) {
    writeFiles(join(user.shared, id), written);
    if (seconds) writeFiles(user.shared, { [`${id}.seconds`]: seconds.toFixed(3) });
  }
  user.settings({ sandbox, agent: { command: [join(user.shared, "bin/claude"), user.shared] } });
  return user;
}
