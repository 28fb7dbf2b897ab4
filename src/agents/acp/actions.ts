import { resolve } from "node:path";
import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import type { DriverParts, Job } from "../agent.ts";
import { guardFile } from "../guards/files.ts";
import { reportUse } from "../tool-use.ts";

const USES: Record<string, "read" | "write"> = { read: "read", edit: "write", delete: "write", move: "write" };
const VERBS: Record<string, string> = { read: "Read", edit: "Edit", delete: "Delete", move: "Move" };

const OWN_SHELL = "Your own shell is switched off. Run commands with the `run` tool.";
const OTHER_TOOL = "That tool is switched off. Use your file tools, `run` and `submit`.";

const pathsOf = ({ locations, content }: ToolCallUpdate): string[] => [
  ...new Set([
    ...(locations ?? []).map(({ path }) => path),
    ...(content ?? []).flatMap((part) => (part.type === "diff" ? part.path : [])),
  ]),
];

/** Follows the calls of an agent's own tools, and answers when it asks whether it may make one. */
export class Actions {
  readonly #parts: DriverParts;
  readonly #job: Job;
  readonly #cwd: string;
  readonly #calls = new Map<string, ToolCallUpdate>();
  readonly #reported = new Set<string>();
  readonly #untold: string[] = [];

  constructor(parts: DriverParts, job: Job, cwd: string) {
    this.#parts = parts;
    this.#job = job;
    this.#cwd = cwd;
  }

  /** Gives all that is known of the call, since an update holds only what changed. */
  see(update: ToolCallUpdate): ToolCallUpdate {
    const id = update.toolCallId;
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...this.#calls.get(id), ...Object.fromEntries(given), toolCallId: id };
    this.#calls.set(id, call);
    const verb = VERBS[call.kind ?? ""];
    const paths = pathsOf(call);
    if (verb && paths.length && !this.#reported.has(id)) {
      this.#reported.add(id);
      reportUse(this.#job, verb, paths.join(", "));
    }
    return call;
  }

  /** Never "always", which would end the asking. */
  answer(request: RequestPermissionRequest): RequestPermissionResponse {
    const call = this.see(request.toolCall);
    const refusal = this.#refusal(call, request);
    if (refusal) this.#untold.push(`Refused: ${pathsOf(call).join(", ") || call.title}. ${refusal}`);
    const option = request.options.find(({ kind }) => kind === (refusal ? "reject_once" : "allow_once"));
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }

  /** The protocol can't give a refusal's reason, so the reasons go with whatever the agent is told next. */
  takeReasons(): string {
    return this.#untold.splice(0).join("\n");
  }

  #refusal(call: ToolCallUpdate, { _meta }: RequestPermissionRequest): string | undefined {
    // Codex, of one of the role's MCP servers: it has no others.
    if (_meta?.is_mcp_tool_approval) return undefined;
    // It would have the provider's key.
    if (call.kind === "execute") return OWN_SHELL;
    const use = USES[call.kind ?? ""];
    const paths = pathsOf(call).map((path) => resolve(this.#cwd, path));
    if (use && paths.length) return paths.map((path) => guardFile(this.#parts, this.#job, use, path)).find(Boolean);
    const isSandboxed = typeof this.#parts.settings().agent === "object";
    return isSandboxed && call.kind !== "switch_mode" ? undefined : OTHER_TOOL;
  }
}
