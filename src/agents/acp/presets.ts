import type { McpServer, McpServerStdio } from "@agentclientprotocol/sdk/unstable";
import type { PresetName } from "../../domain/settings.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import type { Tally } from "./meter.ts";
import { opencode } from "./opencode.ts";

/** What a preset is told before its program starts. */
export interface Setup {
  /** A folder for its files, which no job can write to. */
  folder: string;
  /** The folders that its file tools must reach. */
  reach: string[];
  /** slipway's tools, and the names of the role's other MCP servers. */
  tools?: McpServerStdio;
  granted: string[];
  /** For a program that listens on one. */
  port: number;
  /** The user's variables. */
  env: NodeJS.ProcessEnv;
}

/**
 * A known program. Like Claude Code it runs outside the sandbox, where its login is, so it is left only with file
 * tools that ask first. Its shell, its subagents and whatever else could act unasked are switched off.
 */
export interface Preset {
  title: string;
  program: string;
  /** The npm package that has the program. */
  source: string;
  /** How to log in. */
  cure: string;
  /** What it would load from a project's root. That could run code outside the sandbox, or change who is billed. */
  loads: string[];
  /** Capabilities that it needs from a client. */
  meta?: Record<string, unknown>;
  /** The oldest version that the guards can hold. */
  oldest?: string;
  /** The name under which it must be given one of a role's MCP servers. */
  nameFor?(server: McpServer, env: NodeJS.ProcessEnv): string;
  start(setup: Setup): { args: string[]; env: NodeJS.ProcessEnv };
  /** All that a conversation has used so far, from a program that says too little of that over the protocol. */
  tally?(port: number, sessionId: string): Promise<Tally>;
  /** Whether it would use this model with no account. */
  isAnonymous?(model: string, env: NodeJS.ProcessEnv): boolean;
}

export const PRESET: Record<PresetName, Preset> = { codex, gemini, opencode };
