import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { z } from "zod";
import type { Guidance, Guide } from "../agents/guides.ts";
import { prompt } from "../agents/roles.ts";
import { BadInput } from "../domain/errors.ts";
import { suggest } from "../domain/faults.ts";
import { path, text } from "../domain/fields.ts";
import { ROLES, type Role } from "../domain/job.ts";
import { readText } from "../workspace/text.ts";
import { parseYaml } from "./documents.ts";

const OUR_GUIDES = ["ui", "security", "data"];

const oneOrMore = (item: z.ZodType<string>): z.ZodType<string[]> =>
  z.preprocess((value) => [value].flat(), z.array(item)).default([]);
const headSchema = z.strictObject({ paths: oneOrMore(path), words: oneOrMore(text) });

function guideIn(name: string, source: string, file?: string): Guide {
  const [whole = "", head = ""] = /^---[^\S\n]*(\n.*?)(?<=\n)---[^\S\n]*(\n|$)/s.exec(source) ?? [];
  return { name, file, text: source.slice(whole.length).trim(), ...parseYaml(head, file ?? name, headSchema) };
}

/** The Markdown files in a folder of the project: their names, paths and texts. */
function filesIn(root: string, folder: string): { name: string; file: string; source: string }[] {
  const names = existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [];
  return names
    .filter((name) => /^[^.].*\.md$/i.test(name))
    .map((name) => {
      const file = `${folder}/${name}`;
      const source = readText(join(root, file), "settings").trim();
      // Its text goes to a model, so a link must not fetch it from elsewhere on the machine.
      if (!realpathSync(join(root, file)).startsWith(realpathSync(root) + sep))
        throw new BadInput(`${file} is a link that leads out of the repository. Copy the file in.`);
      if (!source) throw new BadInput(`${file} is empty. Write it, or remove it.`);
      return { name: name.slice(0, -3).toLowerCase(), file, source };
    });
}

/** Reads `.slipway/guides` and `.slipway/prompts`. A guide with the name of one of ours takes its place. */
export function readGuidance(root: string): Guidance {
  const own = filesIn(root, ".slipway/guides").map(({ name, source, file }) => guideIn(name, source, file));
  const ours = OUR_GUIDES.filter((name) => !own.some((guide) => guide.name === name));
  const prompts = filesIn(root, ".slipway/prompts").map(({ name, file, source }) => {
    if (!ROLES.includes(name as Role)) throw new BadInput(`${file} is not named after a role. ${suggest(name, ROLES)}`);
    return [name, source];
  });
  return {
    guides: [...ours.map((name) => guideIn(name, prompt(`guides/${name}`))), ...own],
    prompts: Object.fromEntries(prompts),
  };
}
