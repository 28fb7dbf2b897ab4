import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import { abortable, type Deferred, deferred } from "../../domain/deferred.ts";
import { LARGEST } from "../../domain/limits.ts";
import type { DriverParts, Job } from "../agent.ts";
import { guardFile } from "../guards/files.ts";
import { reportUse } from "../tool-use.ts";
import type { Preset } from "./presets.ts";

const USES: Record<string, "read" | "write"> = { read: "read", edit: "write", delete: "write", move: "write" };
const VERBS: Record<string, string> = { read: "Read", edit: "Edit", delete: "Delete", move: "Move" };

const OWN_SHELL = "Your own shell is switched off. Run commands with the `run` tool.";
const OTHER_TOOL = "That tool is switched off. Use your file tools, `run` and `submit`.";
const UNSEEN = "That is too large for your file tools. Use `run`.";
const HAS_SECRET = "That file holds a secret. Read or change it with `run`, which hides the value.";

const PATHS_WAIT_MS = 5000;

const diffedIn = ({ content }: ToolCallUpdate): string[] =>
  (content ?? []).flatMap((part) => (part.type === "diff" ? part.path : []));

const pathsOf = (call: ToolCallUpdate): string[] => [
  ...new Set([...(call.locations ?? []).map(({ path }) => path), ...diffedIn(call)]),
];

/** Follows the calls of an agent's own tools, and answers when it asks whether it may make one. */
export class Actions {
  readonly #parts: DriverParts;
  readonly #job: Job;
  readonly #cwd: string;
  readonly #preset: Preset | undefined;
  readonly #calls = new Map<string, ToolCallUpdate>();
  readonly #reported = new Set<string>();
  readonly #awaited = new Map<string, Deferred<void>>();
  readonly #untold: string[] = [];

  constructor(parts: DriverParts, job: Job, cwd: string, preset: Preset | undefined) {
    this.#parts = parts;
    this.#job = job;
    this.#cwd = cwd;
    this.#preset = preset;
  }

  /** Gives all that is known of the call, since an update holds only what changed. */
  see(update: ToolCallUpdate): ToolCallUpdate {
    const id = update.toolCallId;
    // An empty list takes nothing back: OpenCode leaves the paths of a read out when it asks.
    const given = Object.entries(update).filter(([, value]) => [value ?? []].flat().length);
    const call = { ...this.#calls.get(id), ...Object.fromEntries(given), toolCallId: id };
    this.#calls.set(id, call);
    const verb = VERBS[call.kind ?? ""];
    const paths = pathsOf(call);
    if (verb && paths.length && !this.#reported.has(id)) {
      this.#reported.add(id);
      reportUse(this.#job, verb, paths.join(", "));
      this.#awaited.get(id)?.resolve();
    }
    return call;
  }

  /** Never "always", which would end the asking. */
  async answer(request: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const call = await this.#located(this.see(request.toolCall));
    const refusal = this.#refusal(call, request);
    if (refusal) this.#untold.push(`Refused: ${pathsOf(call).join(", ") || call.title}. ${refusal}`);
    const option = request.options.find(({ kind }) => kind === (refusal ? "reject_once" : "allow_once"));
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }

  /** The protocol can't give a refusal's reason, so the reasons go with whatever the agent is told next. */
  takeReasons(): string {
    return this.#untold.splice(0).join("\n");
  }

  /** The question may overtake the update that has the call's paths. */
  async #located(call: ToolCallUpdate): Promise<ToolCallUpdate> {
    const { toolCallId } = call;
    if (!USES[call.kind ?? ""] || pathsOf(call).length) return call;
    const update = deferred();
    this.#awaited.set(toolCallId, update);
    await abortable(update.promise, AbortSignal.timeout(PATHS_WAIT_MS)).catch(() => {});
    return this.see({ toolCallId });
  }

  #refusal(call: ToolCallUpdate, { _meta }: RequestPermissionRequest): string | undefined {
    // Codex, of one of the role's MCP servers: it has no others.
    if (_meta?.is_mcp_tool_approval) return undefined;
    // It would have the provider's key.
    if (call.kind === "execute") return OWN_SHELL;
    const use = USES[call.kind ?? ""];
    const paths = pathsOf(call).map((path) => resolve(this.#cwd, path));
    if (use && paths.length)
      return paths.map((path) => guardFile(this.#parts, this.#job, use, path) ?? this.#guardText(path)).find(Boolean);
    // Any other program is itself in the sandbox. `think` is the kind that agents give to their subagents.
    return this.#preset || call.kind === "switch_mode" || call.kind === "think" ? OTHER_TOOL : undefined;
  }

  /** What a file tool shows goes straight to the provider, so no secret can be hidden in it. */
  #guardText(path: string): string | undefined {
    try {
      const stats = statSync(path);
      if (!stats.isFile()) return undefined;
      if (stats.size > LARGEST.log) return UNSEEN;
      return this.#parts.site.secrets.found(readFileSync(path, "utf8")).length ? HAS_SECRET : undefined;
    } catch {
      // The agent can't read it either.
      return undefined;
    }
  }
}
