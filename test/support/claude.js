import { isFrom, scriptOf } from "../../dist/replay/cast.js";
import { scriptedEnvironment } from "../../dist/replay/environment.js";
import { startModelServer } from "../../dist/replay/server.js";
import { project } from "./project.js";
import { builds } from "./samples.js";

export const bash = (command) => ({ tool: "Bash", input: { command } });
export const read = (file_path) => ({ tool: "Read", input: { file_path } });
export const write = (file_path, content) => ({ tool: "Write", input: { file_path, content } });
export const submit = (result) => ({ tool: "submit", input: { status: "ok", executive_summary: "Done.", ...result } });

/** The blocks that write a sample task's files. */
export const writes = (id, options) => Object.entries(builds(id, options).write).map((file) => write(...file));

/** A conversation that builds a sample task in one turn. */
export const built = (id) => [[...writes(id), submit()]];

export const refusal = (status, type, message, headers) => ({ error: { status, type, message, headers } });

/** A project whose agent is the real Claude Code, talking to the script that `scriptFor` gives for that project. */
export async function scriptedProject(context, files, scriptFor, { settings, timeScale, ...options } = {}) {
  const user = project(context, files, { ...options, settings: { agent: "claude", ...settings } });
  const server = await startModelServer(scriptFor(user), { timeScale });
  context.onTestFinished(() => server.close());
  // The server is no proxy, so whatever else Claude Code might ask for over HTTPS is refused on this machine.
  Object.assign(user.env, scriptedEnvironment(server.url, user.home), {
    HTTPS_PROXY: server.url,
    NO_PROXY: "127.0.0.1",
  });
  const exchanges = (name) => server.exchanges.filter(({ request }) => !name || isFrom(request, name));
  const requests = (name) => exchanges(name).map(({ request }) => request);
  return Object.assign(user, {
    server,
    exchanges,
    requests,
    wire: () => JSON.stringify(requests().map(({ body }) => body)),
  });
}

/** The same with a cast, or a function of the project that gives one. Roles that look for faults find none, unless it has them. */
export function claudeProject(context, files, cast, options) {
  const approving = Object.fromEntries(
    ["reviewer", "task-reviewer", "tester", "verifier", "qa"].map((name) => [name, [[submit()]]]),
  );
  const scriptFor = (user) => scriptOf({ ...approving, ...(typeof cast === "function" ? cast(user) : cast) });
  return scriptedProject(context, files, scriptFor, options);
}
