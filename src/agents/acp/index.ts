import type { PresetName, Settings } from "../../domain/settings.ts";
import type { Driver, Login } from "../agent.ts";
import { findProgram } from "../program.ts";
import { presetLogin } from "./login.ts";
import { PRESET, type Preset } from "./presets.ts";
import { AcpSession } from "./session.ts";

const presetOf = ({ agent }: Settings): Preset | undefined =>
  typeof agent === "string" ? PRESET[agent as PresetName] : undefined;

/** Finding one out starts the program, so that is done once. */
const logins = new Map<Preset, Promise<Login>>();

/** Any agent that speaks the Agent Client Protocol, with one process for each job. */
export const driver: Driver = {
  async login(settings, root) {
    const preset = presetOf(settings);
    if (!preset) return { description: `the ACP agent ${findProgram(settings, root)}` };
    const login = logins.get(preset) ?? presetLogin(preset);
    logins.set(preset, login);
    return login;
  },
  create: (parts) => ({ open: (job) => new AcpSession(parts, job, presetOf(parts.settings())) }),
};
