import { lstatSync } from "node:fs";
import { messageOf } from "../domain/errors.ts";
import { fenced, paragraphs, section } from "../domain/wording.ts";
import { readText } from "../workspace/text.ts";
import type { Handed, Job } from "./agent.ts";

export function parseResult(text: string): Handed {
  try {
    return { result: JSON.parse(text) };
  } catch (error) {
    return {
      problem: `The result is not JSON (${messageOf(error)}). Write one JSON object, with no prose or code fence round it.`,
    };
  }
}

/** The result that an agent wrote to a file, or undefined if there is none. A link could lead out of the sandbox. */
export function readResult(file: string): Handed | undefined {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  try {
    return parseResult(readText(file, "result"));
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** A job as one text, for an agent that has no `submit` tool. `then` says what follows writing the file. */
export const wholePrompt = (job: Job, then: string): string =>
  `${paragraphs(
    job.prime,
    job.brief,
    section(
      "Handing in",
      paragraphs(
        `Your workspace is ${job.workspace.dir}\nWhen you are done, write your result as one JSON object to ${job.workspace.resultFile}`,
        then,
        "The result's JSON Schema:",
        fenced(JSON.stringify(job.schema), "json"),
      ),
    ),
  )}\n`;
