import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent, Job } from "../agents/agent.ts";
import { driverFor } from "../agents/drivers.ts";
import { modelFor } from "../agents/models.ts";
import { prompt, schemaFor } from "../agents/roles.ts";
import { Failure } from "../domain/errors.ts";
import type { Role } from "../domain/job.ts";
import { agentOf, type Settings } from "../domain/settings.ts";
import { git } from "../workspace/git/git.ts";
import { Repository } from "../workspace/git/repository.ts";
import { mustLocate } from "../workspace/location.ts";
import { openSite } from "../workspace/site.ts";

const MOST_SECONDS = 120;
const nothing = (): undefined => undefined;

async function probe(
  agent: Agent,
  settings: Settings,
  place: Pick<Job, "role" | "workspace" | "signal">,
): Promise<string> {
  const session = agent.open({
    ...place,
    ...modelFor(settings, place.role, "small", "low"),
    id: "doctor",
    prime: prompt("doctor"),
    brief: "Begin.",
    schema: schemaFor("builder"),
    writes: false,
    env: { SLIPWAY_ROLE: "doctor" },
    guardWrite: nothing,
    report: nothing,
  });
  const { problem } = await session.next().finally(() => session.close("Thank you."));
  if (problem) throw new Failure(problem);
  return existsSync(join(place.workspace.dir, "proof"))
    ? `the agent answered, and ran a command ${settings.sandbox ? "in" : "without"} the sandbox`
    : "the agent answered, but ran no command";
}

/** Gives a role's agent one tiny job on the small model, in an empty repository: run a command, then hand in. */
export async function liveCall(settings: Settings, role: Role, root: string, stop: AbortController): Promise<string> {
  if (agentOf(settings, role) === "host") return "a host makes its own calls";
  const { signal } = stop;
  const late = new Failure(`No answer came in ${MOST_SECONDS} s. Check the network, and the provider's address.`);
  const timer = setTimeout(() => stop.abort(late), MOST_SECONDS * 1000).unref();

  const folder = mkdtempSync(join(tmpdir(), "slipway-doctor-"));
  await git(["init", "--quiet"], { cwd: folder });
  const scratch = new Repository(await mustLocate(folder));
  const snapshot = await scratch.empty();
  const terms = { settings: () => settings, setup: nothing, note: nothing, signal };
  const site = await openSite(scratch, { ...terms, name: "doctor", snapshot });
  try {
    const agent = (await driverFor(settings)).create({ ...terms, site, root, listen: nothing });
    return await probe(agent, settings, { role, workspace: await site.pool.take(snapshot), signal });
  } finally {
    clearTimeout(timer);
    await site.close();
    for (const path of [folder, scratch.location.cache]) rmSync(path, { recursive: true, force: true });
  }
}
