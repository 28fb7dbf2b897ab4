import { z } from "zod";
import { list, numeric, text } from "./fields.ts";
import { EFFORTS, ROLES, type Role, TIERS } from "./job.ts";
import { STORES } from "./sdd.ts";

export const DRIVERS = ["claude", "host"] as const;

export const DEFAULT_JOBS = 16;
/** A subscription's limits are soon reached by many agents at once. */
const SUBSCRIPTION_JOBS = 4;

export const slotsOf = ({ jobs }: Settings, subscription?: boolean): number =>
  jobs ?? (subscription ? SUBSCRIPTION_JOBS : DEFAULT_JOBS);

/** A role's own agent comes before the run's. */
export const agentOf = ({ agent, roles }: Settings, role: Role): Settings["agent"] => roles?.[role]?.agent ?? agent;

const agentSchema = z.union([z.enum(DRIVERS), z.strictObject({ command: z.array(text).min(1, "names no program") })], {
  error: ({ input }) =>
    `${JSON.stringify(input)} is not an agent that slipway can drive: use ${DRIVERS.join(", ")} or { command: [program, argument] }`,
});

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
  yes: boolean;
  /** Whether `--test` replaced the project's own test command. */
  narrowed: boolean;
  /** Further paths that the sandbox hides. */
  unseen?: string[];
  /** The roles whose jobs a host has done in its own conversation. */
  inline?: Role[];
}
