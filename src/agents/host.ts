import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { abortable, type Deferred, deferred } from "../domain/deferred.ts";
import type { Role } from "../domain/job.ts";
import type { Agent, Driver, DriverParts, Handed, Job, Session } from "./agent.ts";
import { parseResult, readResult, wholePrompt } from "./result-file.ts";

/** What `slipway next` hands out. */
export interface Ticket {
  job: string;
  role: Role;
  task?: string;
  model: string;
  workspace: string;
  /** The file that holds the whole prompt. */
  brief: string;
  result: string;
}

export interface NextOrder {
  seconds: number;
  /** The caller does each job itself, so it gets the one that is out again, not a second. */
  inline?: boolean;
}

export interface NextReply {
  ticket?: Ticket;
  /** Jobs that were handed out and have no accepted result yet. */
  out: Ticket[];
}

export interface SubmitReply {
  /** `again`: the same agent has more to do. `closed`: it has not, whatever the verdict. */
  outcome: "again" | "closed" | "unknown";
  message: string;
}

const THEN = (command: string): string =>
  `Then run this, which checks your work and may take minutes:\n\n    ${command}\n\nIt answers with a verdict. If it says that there is more to do, do that, update the result file and run it again. Otherwise you are done.`;

/** Agents' shells cut the middle out of longer output. */
const MOST_PRINTED = 25_000;
const lengthNote = (brief: string): string =>
  `This brief has ${brief.split("\n").length + 1} lines, more than a shell may print at once. Read all of it, in parts.`;

const HELD =
  "Held: your work is saved, and will be checked once the tasks that it consumes are in. You are done; if more is needed it will be a new job.";

class HostSession implements Session {
  readonly ticket: Ticket;
  warm = true;
  out = false;
  readonly #job: Job;
  readonly #forget: () => void;
  #handed: Deferred<Handed> | undefined = deferred();
  #reply: Deferred<SubmitReply> | undefined;

  constructor(job: Job, root: string, forget: () => void) {
    const { id, role, task, model, workspace } = job;
    this.#job = job;
    this.#forget = forget;
    this.ticket = {
      job: id,
      role,
      task,
      model,
      workspace: workspace.dir,
      brief: join(workspace.tmp, "brief.md"),
      result: workspace.resultFile,
    };
    const brief = wholePrompt(job, THEN(quote([process.execPath, process.argv[1] ?? "", "-C", root, "submit", id])));
    writeFileSync(this.ticket.brief, brief.length > MOST_PRINTED ? `${lengthNote(brief)}\n\n${brief}` : brief);
  }

  /** Whether the job waits for a result, not for a verdict. */
  get isAtWork(): boolean {
    return this.#handed !== undefined;
  }

  handOut(inline: boolean | undefined): void {
    this.out = true;
    if (inline) this.#job.report({ type: "inline" });
  }

  next(reply?: string): Promise<Handed> {
    this.#handed ??= deferred();
    this.#reply?.resolve({ outcome: "again", message: `There is more to do.\n\n${reply}` });
    return abortable(this.#handed.promise, this.#job.signal);
  }

  /** A repeat of a submit whose verdict is still to come waits for the same verdict. */
  submit(text: string | undefined): Promise<SubmitReply> | SubmitReply | undefined {
    if (this.#handed) {
      const handed = text === undefined ? readResult(this.ticket.result) : parseResult(text);
      if (!handed)
        return {
          outcome: "again",
          message: `There is no result at ${this.ticket.result}. Write it, then submit again.`,
        };
      this.#reply = deferred();
      this.#handed.resolve(handed);
      this.#handed = undefined;
    }
    return this.#reply?.promise;
  }

  /** A host that works through jobs one at a time could never hand in the producer while this submit waited. */
  park(): void {
    void this.close(HELD);
  }

  async close(message: string): Promise<void> {
    this.warm = false;
    this.#forget();
    this.#reply?.resolve({ outcome: "closed", message });
  }
}

function create({ root, listen }: DriverParts): Agent {
  const sessions = new Map<string, HostSession>();
  let arrival = deferred();
  listen("next", async ({ seconds, inline }: NextOrder, gone): Promise<NextReply> => {
    const waiting = (): HostSession | undefined => {
      const all = [...sessions.values()];
      return (inline && all.find(({ out, isAtWork }) => out && isAtWork)) || all.find(({ out }) => !out);
    };
    const patience = AbortSignal.any([gone, AbortSignal.timeout(seconds * 1000)]);
    while (!waiting() && !patience.aborted) await abortable(arrival.promise, patience).catch(() => {});
    const session = waiting();
    const out = [...sessions.values()].filter((one) => one.out && one !== session).map(({ ticket }) => ticket);
    session?.handOut(inline);
    return { ticket: session?.ticket, out };
  });
  listen(
    "submit",
    ({ job, text }: { job: string; text?: string }) =>
      sessions.get(job)?.submit(text) ?? { outcome: "unknown", message: `No job "${job}" is waiting for a result.` },
  );
  return {
    open(job) {
      const session = new HostSession(job, root, () => sessions.delete(job.id));
      sessions.set(job.id, session);
      arrival.resolve();
      arrival = deferred();
      return session;
    },
  };
}

/** Whoever drives slipway does the jobs: `next` hands one out, and `submit` takes its result. */
export const driver: Driver = {
  login: async () => ({ description: "the host, through `slipway next` and `slipway submit`" }),
  create,
};
