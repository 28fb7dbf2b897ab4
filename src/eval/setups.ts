import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { anchored } from "../agents/program.ts";
import { BadInput } from "../domain/errors.ts";
import { ROLES } from "../domain/job.ts";
import { agentOf, type Settings, type SettingsFile } from "../domain/settings.ts";
import { bullets } from "../domain/wording.ts";
import { type Flags, parseProjectSettings, projectSettings, resolveSettings } from "../lifecycle/settings.ts";
import { describeGrants } from "../plan/page.ts";
import { readText } from "../workspace/text.ts";
import type { Task } from "./tasks.ts";

/** One of the two ways of working that are compared. */
export interface Setup {
  name: string;
  /** Whether one agent works alone, and not through slipway. */
  plain: boolean;
  settingsFor(task: Task): Settings;
}

/** Settings that describe a project, as the rest describe how to work on one. */
const OF_A_PROJECT = ["test", "setup", "build", "lint", "typecheck", "database", "gates"];

const part = (file: SettingsFile, ofAProject: boolean): SettingsFile =>
  Object.fromEntries(Object.entries(file).filter(([key]) => OF_A_PROJECT.includes(key) === ofAProject));

/** A set-up's settings, and the folder that their paths start from. */
function sourceOf(name: string, root: string): { file: SettingsFile; home: string } {
  if (name === "slipway") return { file: part(projectSettings(root), false), home: root };
  if (!existsSync(name))
    throw new BadInput(`There is no set-up "${name}". Give slipway, plain, or the path of a settings file.`);
  return { file: parseProjectSettings(readText(name, "settings"), name), home: dirname(resolve(name)) };
}

/** A trial's repository is somewhere else, so an agent's script is found now. */
function anchor(settings: Settings, home: string): Settings {
  const found = (agent: Settings["agent"]): Settings["agent"] =>
    typeof agent === "object" && "command" in agent ? { ...agent, command: anchored(agent.command, home) } : agent;
  const roles = Object.entries(settings.roles ?? {}).map(([name, role]) => [
    name,
    role.agent ? { ...role, agent: found(role.agent) } : role,
  ]);
  return { ...settings, agent: found(settings.agent), roles: Object.fromEntries(roles) };
}

function readSetup(name: string, other: string, root: string, flags: Flags): Setup {
  const plain = name === "plain";
  const source = plain ? other : name;
  const { file, home } = sourceOf(source, root);
  const settingsFor = (task: Task): Settings => {
    const whole = { ...part(projectSettings(task.project), true), ...file, notify: undefined };
    const settings = anchor(resolveSettings(home, { ...flags, yes: true }, whole), home);
    if (settings.asked) {
      const granted = describeGrants(settings.grants);
      const asked = describeGrants(settings.asked).filter((line) => !granted.includes(line));
      throw new BadInput(
        `The set-up ${source} asks for more than --yes gives. Add --trust to let it:\n${bullets(asked)}`,
      );
    }
    if (ROLES.some((role) => agentOf(settings, role) === "host"))
      throw new BadInput("A host agent works outside the sandbox, where it could read the hidden tests. Use another.");
    return { ...settings, sandbox: true, grants: { ...settings.grants, notify: undefined } };
  };
  return { name, plain, settingsFor };
}

/** Each name is `slipway`, a settings file, or `plain`, which takes its agent and model from the other. */
export function readSetups(first: string, second: string, root: string, flags: Flags): [Setup, Setup] {
  if (first === second) throw new BadInput(`Both set-ups are ${first}. Give --setup and --against different ones.`);
  return [readSetup(first, second, root, flags), readSetup(second, first, root, flags)];
}
