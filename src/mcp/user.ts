import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import { quote } from "shell-quote";

export type Fields = ElicitRequestFormParams["requestedSchema"]["properties"];
export type Filled = NonNullable<ElicitResult["content"]>;

/** The user gave no yes. The message tells the chat's agent what to do about that. */
export class Unanswered extends Error {}

export interface Form {
  message: string;
  /** What the user must fill in. None has a default, so a client that accepts forms unseen says yes to nothing. */
  required: Fields;
  optional?: Fields;
  /** The arguments of the command that does the same at a terminal. */
  terminal: string[];
}

export const choice = (title: string, options: readonly string[]): Fields[string] => ({
  type: "string",
  title,
  enum: [...options],
});

/** The person in the chat, reached through the client's own dialog, which its model can't fill in. */
export class User {
  readonly #root: string;
  readonly #elicit: ((form: ElicitRequestFormParams) => Promise<ElicitResult>) | undefined;

  constructor(root: string, elicit: ((form: ElicitRequestFormParams) => Promise<ElicitResult>) | undefined) {
    this.#root = root;
    this.#elicit = elicit;
  }

  /** Says what only the user may type. */
  atTerminal(args: readonly string[]): string {
    return `The user can do it in a terminal of their own. Give them this command, and don't run it yourself:\n${quote(["slipway", "-C", this.#root, ...args])}`;
  }

  async fill({ message, required, optional, terminal }: Form): Promise<Filled> {
    if (!this.#elicit)
      throw new Unanswered(
        `This needs the user's word, and this client can't ask for it. ${this.atTerminal(terminal)}`,
      );
    const { action, content } = await this.#elicit({
      message,
      requestedSchema: { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) },
    });
    if (action === "accept" && content) return content;
    throw new Unanswered(
      `The user gave no answer, so nothing changed. Don't ask again until they say so. ${this.atTerminal(terminal)}`,
    );
  }

  /** Returns only if the user chooses `yes`. */
  async confirm(message: string, yes: string, terminal: string[]): Promise<void> {
    const { decision } = await this.fill({
      message,
      required: { decision: choice("Decision", [yes, "No"]) },
      terminal,
    });
    if (decision !== yes) throw new Unanswered("The user said no, so nothing changed.");
  }
}
