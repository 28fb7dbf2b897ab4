import { serve } from "../../mcp/server.ts";
import { type Answer, inert } from "../output.ts";
import { MAIN } from "../owner.ts";

export async function mcp(): Promise<Answer> {
  await serve({ main: MAIN, inert });
  return { json: undefined, text: "" };
}
