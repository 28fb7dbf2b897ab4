import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import { quote } from "shell-quote";
import { messageOf } from "../domain/errors.ts";
import { paragraphs } from "../domain/wording.ts";
import { fitted } from "./size.ts";

export type Fields = ElicitRequestFormParams["requestedSchema"]["properties"];
export type Elicit = (form: ElicitRequestFormParams) => Promise<ElicitResult>;

/** The user gave no yes. The message tells the chat's agent what to do about that. */
export class Unanswered extends Error {}

/** Claude Code's dialog shows three lines of text: these two, and the name of a file that has it all. */
interface Asking {
  question: string;
  /** What the user must not miss. */
  caution?: string;
  details?: string;
  /** The arguments of the command that does the same at a terminal. */
  terminal: string[];
}

interface Form extends Asking {
  /** What the user must fill in. None has a default, so a client that accepts forms unseen says yes to nothing. */
  required: Fields;
  optional?: Fields;
}

export const choice = (title: string, options: readonly string[], description?: string): Fields[string] => ({
  type: "string",
  title,
  description,
  enum: [...options],
});

/** What starts this very program at a terminal. A host starts it by its whole path, so it may not be on the PATH. */
function commandFor(main: string): string[] {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "slipway"))
    .find(existsSync);
  return found && realpathSync(found) === main ? ["slipway"] : [process.execPath, main];
}

/** The person in the chat, reached through the client's own dialog, which its model can't fill in. */
export class User {
  readonly #main: string;
  readonly #root: string;
  readonly #inert: (text: string) => string;
  readonly #elicit: Elicit | undefined;

  constructor(main: string, root: string, inert: (text: string) => string, elicit: Elicit | undefined) {
    this.#main = main;
    this.#root = root;
    this.#inert = inert;
    this.#elicit = elicit;
  }

  /** Says what only the user may type. */
  atTerminal(args: readonly string[]): string {
    return `The user can do it in a terminal of their own. Give them this command, and don't run it yourself:\n${quote([...commandFor(this.#main), "-C", this.#root, ...args])}`;
  }

  async #show(elicit: Elicit, { question, caution, details, required, optional }: Form): Promise<ElicitResult> {
    const folder = mkdtempSync(join(tmpdir(), "slipway-"));
    try {
      const file = join(folder, "question.txt");
      const rest = paragraphs(details, `Project: ${this.#root}`);
      writeFileSync(file, this.#inert(`${paragraphs(question, caution, rest)}\n`));
      const head = [question, caution, details && `In full: ${file}`].filter(Boolean).join("\n");
      const properties = { ...required, ...optional };
      const form = {
        message: paragraphs(head, rest),
        requestedSchema: { type: "object", properties, required: Object.keys(required) },
      };
      return await elicit(
        JSON.parse(JSON.stringify(form, (_, one) => (typeof one === "string" ? fitted(this.#inert(one)) : one))),
      );
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  async fill(form: Form): Promise<NonNullable<ElicitResult["content"]>> {
    const instead = this.atTerminal(form.terminal);
    if (!this.#elicit) throw new Unanswered(`This needs the user's word, and this client can't ask for it. ${instead}`);
    const { action, content } = await this.#show(this.#elicit, form).catch((error) => {
      throw new Error(`The client's dialog failed, so nothing changed: ${messageOf(error)}\n${instead}`);
    });
    if (action === "accept" && content) return content;
    throw new Unanswered(`The user gave no answer, so nothing changed. Don't ask again until they say so. ${instead}`);
  }

  /** Returns only if the user chooses `yes`. */
  async confirm(asking: Asking, yes: string): Promise<void> {
    const { decision } = await this.fill({ ...asking, required: { decision: choice("Decision", ["No", yes]) } });
    if (decision !== yes) throw new Unanswered("The user said no, so nothing changed.");
  }
}
