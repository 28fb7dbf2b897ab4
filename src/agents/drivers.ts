import { isDeepStrictEqual } from "node:util";
import { BadInput } from "../domain/errors.ts";
import { ROLES, type Role } from "../domain/job.ts";
import { type AgentSetting, agentOf, driverOf, PRESETS, programOf, type Settings } from "../domain/settings.ts";
import { bullets } from "../domain/wording.ts";
import type { Agent, Driver } from "./agent.ts";

const DRIVERS = {
  claude: () => import("./claude/index.ts"),
  acp: () => import("./acp/index.ts"),
  command: () => import("./command.ts"),
  host: () => import("./host.ts"),
};

const load = async (agent: AgentSetting): Promise<Driver> => (await DRIVERS[driverOf(agent)]()).driver;

export const nameOf = (agent: AgentSetting): string => (typeof agent === "string" ? agent : programOf(agent).join(" "));

interface Member {
  agent: AgentSetting;
  roles: [Role, ...Role[]];
}

/** The different agents of a run, each with its roles. The builder's comes first. */
export function crewOf(settings: Settings): Member[] {
  const crew: Member[] = [];
  for (const role of new Set<Role>(["builder", ...ROLES])) {
    const agent = agentOf(settings, role);
    const member = crew.find((one) => isDeepStrictEqual(one.agent, agent));
    if (member) member.roles.push(role);
    else crew.push({ agent, roles: [role] });
  }
  return crew;
}

/** One driver for all of a run's agents. Each of them is given the settings as if it were the only one. */
export async function driverFor(settings: Settings): Promise<Driver> {
  const crew = await Promise.all(
    crewOf(settings)
      .toSorted((a, b) => b.roles.length - a.roles.length)
      .map(async (member) => ({ ...member, driver: await load(member.agent) })),
  );
  return {
    async login(given, root) {
      const logins = await Promise.all(crew.map(({ agent, driver }) => driver.login({ ...given, agent }, root)));
      const [first, ...others] = logins.map(({ description }) => description);
      const chosen = given.unnamed ? " (no `agent` is set, and this one is logged in)" : "";
      return {
        description: [
          `${first}${chosen}`,
          ...others.map((other, i) => `for the ${crew[i + 1]?.roles.join(" and ")}, ${other}`),
        ].join("; "),
        subscription: logins.some(({ subscription }) => subscription),
      };
    },
    create(parts) {
      const agents = new Map<Role, Agent>();
      for (const { agent, roles, driver } of crew) {
        const made = driver.create({ ...parts, settings: () => ({ ...parts.settings(), agent }) });
        for (const role of roles) agents.set(role, made);
      }
      return { open: (job) => (agents.get(job.role) as Agent).open(job) };
    },
  };
}

/** The agent that was named, or else the first that is installed and logged in. */
export async function chooseAgent(settings: Settings, root: string): Promise<AgentSetting> {
  if (!settings.unnamed) return settings.agent;
  const reasons: string[] = [];
  for (const agent of ["claude", ...PRESETS] as const) {
    try {
      const { anonymous } = await (await load(agent)).login({ ...settings, agent }, root);
      if (!anonymous) return agent;
      reasons.push(`${agent} has no login. To send the project to its free models, use --agent ${agent}.`);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      reasons.push(error.message);
    }
  }
  const [first, ...others] = reasons;
  throw new BadInput(`${first} No other agent is ready either:\n${bullets(others)}`);
}
