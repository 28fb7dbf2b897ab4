import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { BadInput } from "../domain/errors.ts";
import { type Fault, parseWith, suggest } from "../domain/faults.ts";
import { type Allow, type Grants, type Settings, type SettingsFile, settingsFileSchema } from "../domain/settings.ts";
import { readText } from "../workspace/text.ts";
import { parseYaml } from "./documents.ts";

export const SETTINGS_FILES = ["slipway.yaml", "slipway.yml"];

/** The options that change a run's settings. */
export interface Flags {
  agent?: string;
  budget?: number;
  jobs?: number;
  test?: string;
  timeout?: number;
  notify?: string;
  sandbox?: boolean;
  allowPort?: number[];
  trust?: boolean;
  yes?: boolean;
}

const DEFAULTS = { agent: "claude", budget: 20, timeout: 1800, job_timeout: 3600, sandbox: true } as const;

const readSettings = (file: string | undefined, check?: (settings: SettingsFile) => Fault[]): SettingsFile =>
  file && existsSync(file) ? parseYaml(readText(file, "settings"), file, settingsFileSchema, check) : {};

const keepsSandbox = ({ sandbox }: SettingsFile): Fault[] =>
  sandbox === false
    ? [
        {
          path: ["sandbox"],
          problem: "a file in the repository can't switch the sandbox off",
          cure: "Remove it, and use --no-sandbox or your own settings.",
        },
      ]
    : [];

export const parseProjectSettings = (text: string, name: string): SettingsFile =>
  parseYaml(text, name, settingsFileSchema, keepsSandbox);

export const projectSettings = (root: string): SettingsFile =>
  readSettings(SETTINGS_FILES.map((name) => join(root, name)).find(existsSync), keepsSandbox);

function mcpFile(root: string): NonNullable<SettingsFile["mcp"]> {
  const file = join(root, ".mcp.json");
  return existsSync(file)
    ? (parseYaml(readText(file, "settings"), file, z.object({ mcpServers: settingsFileSchema.shape.mcp })).mcpServers ??
        {})
    : {};
}

/** What these files let a run do outside the sandbox. A role's servers are looked up in `servers`. */
function grantsOf(files: SettingsFile[], servers: () => NonNullable<SettingsFile["mcp"]>, strict: boolean): Grants {
  const all = <K extends keyof Allow>(key: K): Allow[K] =>
    [...new Set(files.flatMap(({ allow }): unknown[] => allow?.[key] ?? []))] as Allow[K];
  const mcp: Grants["mcp"] = {};
  for (const [role, settings] of files.flatMap(({ roles }) => Object.entries(roles ?? {}))) {
    for (const name of settings.mcp) {
      const server = servers()[name];
      if (server) mcp[role as keyof typeof mcp] = { ...mcp[role as keyof typeof mcp], [name]: server };
      else if (strict)
        throw new BadInput(
          `roles.${role}.mcp names "${name}", which is not under \`mcp\` or in .mcp.json. ${suggest(name, Object.keys(servers()))}`,
        );
    }
  }
  return {
    allow: { ports: all("ports"), hosts: all("hosts"), read: all("read"), write: all("write"), env: all("env") },
    mcp,
    notify: files.findLast(({ notify }) => notify)?.notify,
  };
}

/** A run's settings with these flags on top. */
export function withFlags(settings: Settings, flags: Flags): Settings {
  const { agent, budget, jobs, test, timeout, notify, allowPort = [] } = flags;
  const { value, faults } = parseWith(settingsFileSchema, {
    agent,
    budget,
    jobs,
    test,
    timeout,
    notify,
    allow: { ports: allowPort },
  });
  if (faults)
    throw new BadInput(
      faults
        .map(({ path, problem }) => `--${path[0] === "allow" ? "allow-port" : String(path[0])} ${problem}.`)
        .join("\n"),
    );
  const { allow: _allow, notify: _notify, ...plain } = value;
  const widen = (grants: Grants): Grants => ({
    ...grants,
    allow: { ...grants.allow, ports: [...new Set([...grants.allow.ports, ...allowPort])] },
    notify: notify ?? grants.notify,
  });
  const asked = settings.asked && widen(settings.asked);
  const grants = (flags.trust && asked) || widen(settings.grants);
  return {
    ...settings,
    ...Object.fromEntries(Object.entries(plain).filter(([, one]) => one !== undefined)),
    grants,
    asked: isDeepStrictEqual(asked, grants) ? undefined : asked,
    sandbox: settings.sandbox && flags.sandbox !== false,
    unnamed: agent === undefined ? settings.unnamed : undefined,
    yes: settings.yes || flags.yes === true,
    narrowed: settings.narrowed || test !== undefined,
  };
}

/** The user's own settings, under the project's, under the flags. What the project's would open needs consent. */
export function resolveSettings(root: string, flags: Flags, project: SettingsFile = projectSettings(root)): Settings {
  const user = readSettings(
    join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "slipway", "settings.yaml"),
  );
  const { allow: _allow, mcp: _mcp, notify: _notify, ...plain } = { ...user, ...project };
  const roles = Object.fromEntries(
    Object.keys({ ...user.roles, ...project.roles }).map((name) => {
      const role = name as keyof Grants["mcp"];
      return [role, { ...user.roles?.[role], ...project.roles?.[role] }];
    }),
  );
  const settings: Settings = {
    ...DEFAULTS,
    ...plain,
    roles,
    models: { ...user.models, ...project.models },
    grants: grantsOf([user], () => user.mcp ?? {}, false),
    asked: grantsOf([user, project], () => ({ ...mcpFile(root), ...project.mcp, ...user.mcp }), true),
    unnamed: plain.agent === undefined || undefined,
    yes: false,
    narrowed: false,
  };
  return withFlags(settings, flags);
}
