import type { Effort, Role, Tokens } from "../domain/job.ts";
import type { Settings } from "../domain/settings.ts";
import type { Site } from "../workspace/site.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** For waits that slipway bounds itself: nearly the longest that a timer can hold. */
export const FOREVER_MS = 2_000_000_000;

export type AgentEvent =
  /** `usd` is absent where the agent reports only tokens. `closing` says that a result has come with it. */
  | { type: "spend"; usd?: number; tokens: Tokens; closing?: boolean }
  /** The provider asked for fewer requests. */
  | { type: "throttled" }
  /** A host took the job into its own conversation. */
  | { type: "inline" }
  /** The agent began to use a tool. */
  | { type: "doing"; text: string };

/** One piece of work for one agent. */
export interface Job {
  id: string;
  role: Role;
  task?: string;
  model: string;
  effort: Effort;
  /** Shared, byte for byte, by the jobs of a role and tier, so that the provider can cache it. */
  prime: string;
  brief: string;
  /** The JSON Schema of the result. */
  schema: Record<string, unknown>;
  workspace: Workspace;
  /** Whether the job's edits are kept. */
  writes: boolean;
  env: Record<string, string>;
  signal: AbortSignal;
  /** Why a path from the workspace's root is not this job's to change. */
  guardWrite(path: string): string | undefined;
  report(event: AgentEvent): void;
}

/** A result, not yet checked, or what the agent did instead of handing one in. */
export type Handed = { result: unknown; problem?: undefined } | { problem: string };

/** An agent at work on a job. */
export interface Session {
  /** Waits for the agent's next result. `reply` answers the one before. Throws `ProviderLimit`. */
  next(reply?: string): Promise<Handed>;
  /** Whether the agent can still take a reply. If not, more work takes a new job. */
  readonly warm: boolean;
  /** Says that the verdict must wait for other jobs. */
  park?(): void;
  /** Ends the agent and all that it started. `reply` is the last word on its result. */
  close(reply: string): Promise<void>;
}

export interface Agent {
  open(job: Job): Session;
}

export interface Login {
  description: string;
  /** On a subscription, dollars are notional. */
  subscription?: boolean;
  /** It works with no account, so it is used only where it is named. */
  anonymous?: boolean;
}

export interface DriverParts {
  site: Pick<Site, "shell" | "secrets">;
  /** The user's checkout. */
  root: string;
  settings(): Settings;
  /** Takes messages that other slipway commands send to this run. */
  listen(kind: string, handler: (body: never, gone: AbortSignal) => unknown): void;
}

export interface Driver {
  /** Says how the agent will be reached, without spending anything. Throws `BadInput` if it can't be. */
  login(settings: Settings, root: string): Promise<Login>;
  create(parts: DriverParts): Agent;
}

/** What the user is told of each limit. */
export const LIMITS = {
  busy: "The provider is overloaded, unreachable or limiting the rate.",
  usage: "The provider's usage limit is reached.",
  login: "The provider refused the login. Log in again, or check the API key.",
  credit: "The account has no credit left.",
  model: "The provider doesn't offer the model. Choose another under `models` in the settings.",
};

/** The provider won't answer for now. This is never the job's fault. */
export class ProviderLimit extends Error {
  /** `busy` passes in moments, `usage` at `resetsAt`, and `account` only when the user acts. */
  readonly kind: "busy" | "usage" | "account";
  readonly resetsAt?: number;

  constructor(kind: ProviderLimit["kind"], message: string, resetsAt?: number) {
    super(message);
    this.kind = kind;
    this.resetsAt = resetsAt;
  }
}
