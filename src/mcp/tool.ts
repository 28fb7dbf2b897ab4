import type { Tool as Listing, ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { BadInput } from "../domain/errors.ts";
import { describeFault, parseWith } from "../domain/faults.ts";
import type { Chat } from "./chat.ts";

export interface Tool {
  listing: Listing;
  call(given: Record<string, unknown>, open: (folder: string | undefined) => Promise<Chat>): Promise<string>;
}

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  input: Shape;
  annotations?: ToolAnnotations;
  run(input: z.output<z.ZodObject<Shape>>, chat: Chat): Promise<string>;
}

/** Many clients give up on a call after a minute. */
export const PATIENCE_SECONDS = 45;

export const runId = z.string().optional().describe("The run's id. By default, the latest.");

const folder = z.string().optional().describe("The project's absolute path, if it is not the open folder.");

/** An argument that a tool doesn't have, such as `yes`, is refused, never ignored. */
export function tool<Shape extends z.ZodRawShape>({ input, run, ...about }: Definition<Shape>): Tool {
  const schema = z.strictObject({ ...input, folder });
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return {
    listing: { ...about, inputSchema: inputSchema as Listing["inputSchema"] },
    async call(given, open) {
      // Some models fill in every argument, with null or "" for those that they mean to leave out.
      const meant = Object.fromEntries(Object.entries(given).filter(([, one]) => one !== null && one !== ""));
      const { value, faults } = parseWith(schema as z.ZodType<Parameters<typeof run>[0] & { folder?: string }>, meant);
      if (faults) throw new BadInput(faults.map(describeFault).join("\n"));
      return run(value, await open(value.folder));
    },
  };
}
