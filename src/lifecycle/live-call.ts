import { existsSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { driverFor } from "../agents/drivers.ts";
import { modelFor, prompt, schemaFor } from "../agents/roles.ts";
import { Failure } from "../domain/errors.ts";
import type { Settings } from "../domain/settings.ts";
import { git } from "../workspace/git.ts";
import { mustLocate } from "../workspace/location.ts";
import { Repository } from "../workspace/repository.ts";
import { siteFor } from "./own.ts";

/** Gives the agent one tiny job on the small model, in a scratch repository: run a command, then hand in. */
export async function liveCall(settings: Settings, root: string): Promise<string> {
  if (settings.agent === "host") return "a host makes its own calls";
  const driver = await driverFor(settings);
  await driver.login(settings, root);
  const folder = mkdtempSync(join(tmpdir(), "slipway-doctor-"));
  await git(["init", "--quiet"], { cwd: folder });
  const repository = new Repository({ ...(await mustLocate(folder)), root });
  const scratch = new Repository({ ...repository.location, root: folder });
  const signal = AbortSignal.timeout(120_000);
  const empty = await scratch.empty();
  const site = await siteFor(scratch, "doctor", empty, {
    settings: () => settings,
    plan: () => undefined,
    logs: folder,
    note() {},
    signal,
  });
  const workspace = await site.pool.take(empty);
  const session = driver.create({ site: { ...site, repository }, settings: () => settings, listen() {} }).open({
    ...modelFor(settings, "builder", "small", "low"),
    id: "doctor",
    role: "builder",
    prime: prompt("doctor"),
    brief: "Begin.",
    schema: schemaFor("builder"),
    workspace,
    writes: false,
    env: { SLIPWAY_ROLE: "doctor" },
    signal,
    guardWrite: () => undefined,
    report() {},
  });
  try {
    const { problem } = await session.next();
    if (problem) throw new Failure(problem);
    const ran = existsSync(join(workspace.dir, "proof"));
    return `the agent answered${ran ? `, and ran a command ${settings.sandbox ? "in" : "without"} the sandbox` : ", but ran no command"}`;
  } finally {
    await session.close("Thank you.");
    await site.close();
    for (const path of [folder, scratch.location.cache]) await rm(path, { recursive: true, force: true });
  }
}
