import { z } from "zod";
import { list, numeric, text } from "./fields.ts";
import { EFFORTS, ROLES, type Role, TIERS } from "./job.ts";
import { STORES } from "./sdd.ts";

/** The programs that slipway knows how to drive over the Agent Client Protocol. */
export const PRESETS = ["codex", "gemini", "opencode"] as const;
export type PresetName = (typeof PRESETS)[number];

const NAMES = ["claude", ...PRESETS, "host"] as const;

const words = z.array(text).min(1, "names no program");
const agentSchema = z.union([z.enum(NAMES), z.strictObject({ command: words }), z.strictObject({ acp: words })], {
  error: ({ input }) =>
    `${JSON.stringify(input)} is not an agent that slipway can drive: use ${NAMES.join(", ")}, { acp: [program, argument] } or { command: [program, argument] }`,
});

export type AgentSetting = z.infer<typeof agentSchema>;

export function driverOf(agent: AgentSetting): "claude" | "acp" | "command" | "host" {
  if (typeof agent === "object") return "acp" in agent ? "acp" : "command";
  return agent === "claude" || agent === "host" ? agent : "acp";
}

/** The command line of an agent that the settings give as a program. It runs in the sandbox. */
export function programOf(agent: AgentSetting): string[] {
  if (typeof agent === "string") return [];
  return "acp" in agent ? agent.acp : agent.command;
}

/** A role's own agent comes before the run's. */
export const agentOf = ({ agent, roles }: Settings, role: Role): AgentSetting => roles?.[role]?.agent ?? agent;

/** Each role's agent, with repeats. */
export const agentsOf = (settings: Settings): AgentSetting[] => ROLES.map((role) => agentOf(settings, role));

/** Whether some of the run's jobs wait for `slipway next`. */
export const usesHost = (settings: Settings): boolean => agentsOf(settings).includes("host");

export const DEFAULT_JOBS = 16;
/** Many agents at once soon reach a subscription's limits. An ACP agent also takes hundreds of megabytes. */
const FEW_JOBS = 4;

export const slotsOf = (settings: Settings, subscription?: boolean): number =>
  settings.jobs ?? (subscription || driverOf(agentOf(settings, "builder")) === "acp" ? FEW_JOBS : DEFAULT_JOBS);

const positive = numeric(z.number().positive("must be above 0"));
const port = numeric(z.int().min(1).max(65535));

/** What the sandbox lets through beyond its defaults. */
const allowSchema = z.strictObject({
  ports: list(port),
  hosts: list(text),
  read: list(text),
  write: list(text),
  env: list(text),
});

const roleSchema = z.strictObject({
  agent: agentSchema.optional(),
  model: text.optional(),
  effort: z.enum(EFFORTS).optional(),
  mcp: list(text),
});
const keyed = <K extends string, T extends z.ZodType>(
  keys: readonly K[],
  value: T,
): z.ZodObject<Record<K, z.ZodOptional<T>>> =>
  z.strictObject(Object.fromEntries(keys.map((key) => [key, value.optional()])) as Record<K, z.ZodOptional<T>>);

export const settingsFileSchema = z
  .strictObject({
    agent: agentSchema,
    test: text,
    setup: text,
    build: text,
    lint: text,
    typecheck: text,
    budget: positive,
    jobs: numeric(z.int().positive("must be above 0")),
    timeout: positive,
    job_timeout: positive,
    models: keyed(TIERS, text),
    roles: keyed(ROLES, roleSchema),
    mcp: z.record(z.string(), z.record(z.string(), z.unknown())),
    database: z.strictObject({ create: text, drop: text }),
    sandbox: z.boolean(),
    allow: allowSchema,
    notify: text,
    store: z.enum(STORES),
    browser: text,
    gates: z.record(z.string().regex(/^[\w-]+$/, "must be one word"), text),
  })
  .partial();

export type SettingsFile = z.infer<typeof settingsFileSchema>;
export type Allow = z.infer<typeof allowSchema>;

/** The settings that reach outside the sandbox. From a repository's file they need the user's consent. */
export interface Grants {
  allow: Allow;
  /** Each role's MCP servers, by name. */
  mcp: Partial<Record<(typeof ROLES)[number], Record<string, Record<string, unknown>>>>;
  notify?: string;
}

type Defaulted = "agent" | "budget" | "timeout" | "job_timeout" | "sandbox";

/** A run's settings: flags over the repository's file over the user's own, with defaults filled in. */
export interface Settings
  extends Omit<SettingsFile, Defaulted | keyof Grants>,
    Required<Pick<SettingsFile, Defaulted>> {
  grants: Grants;
  /** `grants` as they will be once the user approves what the repository's file asks for. */
  asked?: Grants;
  /** Set when nobody named the agent, so that it is for slipway to choose. */
  unnamed?: boolean;
  yes: boolean;
  /** Whether `--test` replaced the project's own test command. */
  narrowed: boolean;
  /** Further paths that the sandbox hides. */
  unseen?: string[];
  /** The roles whose jobs a host has done in its own conversation. */
  inline?: Role[];
}
