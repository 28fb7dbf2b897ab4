import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { prompt } from "../agents/roles.ts";
import { BadInput, causeOf } from "../domain/errors.ts";
import { suggest } from "../domain/faults.ts";
import { Chat, projectOf } from "./chat.ts";
import { guard } from "./guard.ts";
import { fitted } from "./size.ts";
import { amend, sdd, start } from "./tools/begin.ts";
import { accept, askUser, stop } from "./tools/decide.ts";
import { read, status } from "./tools/follow.ts";
import { nextJob, submitJob } from "./tools/jobs.ts";
import { type Elicit, Unanswered, User } from "./user.ts";

/** What the server needs of the command that starts it. */
interface Program {
  /** The CLI's entry point. */
  main: string;
  inert(text: string): string;
}

const TOOLS = [start, status, askUser, read, accept, amend, stop, sdd, nextJob, submitJob];

/** A person may take their time over a plan. */
const DAY_MS = 24 * 60 * 60 * 1000;

/** A client knows its folders at once, and one that doesn't say must not use up the call's time. */
const ROOTS_MS = 5000;

/** Serves one client on standard input and output, until it goes away. */
export async function serve({ main, inert }: Program): Promise<void> {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  // A run's own agent may load its user's servers, and no agent can start agents.
  const tools = process.env.SLIPWAY_ROLE ? [] : TOOLS;
  const server = new Server(
    { name: "slipway", version },
    { capabilities: { tools: {} }, instructions: tools.length ? prompt("chat") : undefined },
  );

  // The SDK refuses the whole list if one root is not a file, as in an editor's remote window.
  async function roots(): Promise<string[]> {
    if (!server.getClientCapabilities()?.roots) return [];
    const listed = await server.listRoots(undefined, { timeout: ROOTS_MS }).catch(() => undefined);
    return listed?.roots.map(({ uri }) => uri) ?? [];
  }

  async function elicit(form: Parameters<Elicit>[0], signal: AbortSignal): ReturnType<Elicit> {
    // The SDK's clients ignore the cancelling of request 0, and would leave a dead dialog open. This takes that number.
    server.ping().catch(() => {});
    return server.elicitInput(form, { signal, timeout: DAY_MS });
  }

  async function open(folder: string | undefined, signal: AbortSignal): Promise<Chat> {
    const root = await projectOf(folder, roots);
    const hasDialogs = server.getClientCapabilities()?.elicitation?.form;
    const user = new User(main, root, inert, hasDialogs && ((form) => elicit(form, signal)));
    return new Chat(main, root, user, signal);
  }

  const reply = (text: string, isError?: boolean): CallToolResult => ({
    content: [{ type: "text", text: fitted(inert(text)) }],
    isError,
  });

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(({ listing }) => listing) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const { name, arguments: given = {}, _meta: { progressToken } = {} } = params;
    // For the plugin's hook, so it is not listed. A process for each edit would cost more than the whole answer.
    if (name === "guard") return reply(await guard(given));
    let progress = 0;
    // Keeps a client waiting for the user, or for a run.
    const pulse = setInterval(() => {
      if (progressToken !== undefined)
        sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++progress } }).catch(
          () => {},
        );
    }, 10_000);
    try {
      const names = tools.map(({ listing }) => listing.name);
      const called = tools[names.indexOf(name)];
      if (!called) throw new BadInput(`There is no tool "${name}". ${suggest(name, names)}`);
      return reply(await called.call(given, (folder) => open(folder, signal)));
    } catch (error) {
      return reply(causeOf(error), !(error instanceof Unanswered));
    } finally {
      clearInterval(pulse);
    }
  });
  server.onerror = (error) => process.stderr.write(`${fitted(inert(causeOf(error)))}\n`);
  // The transport closes by itself on a message that is too long, but not at the end of its input.
  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  process.stdin.once("end", () => server.close());
  await server.connect(new StdioServerTransport());
  await closed;
}
