import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { client, RequestError } from "@agentclientprotocol/sdk/unstable";
import { abortable } from "../../domain/deferred.ts";
import { BadInput, messageOf } from "../../domain/errors.ts";
import { markPrefix, newMark } from "../../workspace/processes/marks.ts";
import { freePort } from "../../workspace/processes/ports.ts";
import { userEnvironment } from "../../workspace/processes/shell.ts";
import type { Login } from "../agent.ts";
import { isInstalled } from "../program.ts";
import { AUTH_REQUIRED } from "./limits.ts";
import { choiceOf } from "./options.ts";
import { Peer, startPreset } from "./peer.ts";
import type { Preset } from "./presets.ts";

const PATIENCE_MS = 180_000;

/** Opens a conversation in an empty folder and sends no prompt: only the program knows all the ways to log in to it. */
export async function presetLogin(preset: Preset): Promise<Login> {
  const { title, program, source, cure } = preset;
  if (!isInstalled(program))
    throw new BadInput(`${title} needs \`${program}\`, which was not found. Run \`npm install -g ${source}\`.`);
  const folder = mkdtempSync(join(tmpdir(), "slipway-login-"));
  const mark = newMark(markPrefix(folder));
  let peer: Peer | undefined;
  try {
    const setup = { folder, reach: [], granted: [], port: await freePort() };
    peer = new Peer(startPreset(preset, setup, { [mark]: "1" }), mark, client());
    const { configOptions } = await abortable(peer.begin(folder, [], preset), AbortSignal.timeout(PATIENCE_MS));
    const anonymous = preset.isAnonymous?.(choiceOf(configOptions, "model")?.current ?? "", userEnvironment());
    return { description: `${title}, ${anonymous ? "on its free models" : "with its own login"}`, anonymous };
  } catch (error) {
    if (error instanceof RequestError && error.code === AUTH_REQUIRED)
      throw new BadInput(`${title} has no login. ${cure}`);
    throw new BadInput(`${title} can't start: ${peer?.explain(error) ?? messageOf(error)}`);
  } finally {
    await peer?.end();
    rmSync(folder, { recursive: true, force: true });
  }
}
