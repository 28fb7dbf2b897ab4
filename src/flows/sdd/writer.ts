import { Conversation } from "../../build/jobs/conversation.ts";
import { Failure } from "../../domain/errors.ts";
import { cleanPath } from "../../domain/fields.ts";
import type { Role, Tier } from "../../domain/job.ts";
import type { ResultOf } from "../../domain/result.ts";
import { openspecPath } from "../../domain/sdd.ts";
import { bullets, clip, paragraphs, section } from "../../domain/wording.ts";
import type { SddRun } from "./project.ts";

const MOST_TRIES = 3;

/** Text by path in the workspace. */
export type Files = Record<string, string>;

export interface Writing<T> {
  /** Names its steps in the journal. */
  name: string;
  role: Extract<Role, "explorer" | "proposer" | "specifier" | "designer" | "task-writer">;
  prompt: string;
  tier: Tier;
  /** The path to write, as the brief names it. */
  path: string;
  brief: string;
  /** The artifact so far, where it is revised. */
  existing?: Files;
  /** Picks the artifact out of what was handed in, if it is there. */
  pick(files: Files, result: ResultOf<"explorer">): T | undefined;
  check?(artifact: T): Promise<string[]> | string[];
  /** Runs before the writer hears that it is done. */
  save?(artifact: T): Promise<void>;
}

export interface Written<T> {
  artifact: T;
  summary: string;
  risks: string[];
}

/** The main specs that the checkout doesn't give a workspace. Ignored files aren't collected, so ours mustn't be. */
async function furnishings({ order, store, layout, repository, state }: SddRun, path: string): Promise<Files> {
  const files: Files = {};
  for (const capability of await store.capabilities()) {
    const file = openspecPath(order, "specs", capability, "spec.md");
    if (!layout.files.has(file)) files[file] = (await store.spec(capability)) ?? "";
  }
  if (await repository.git(["check-ignore", "--no-index", "--", path], { allow: "any" })) {
    const rules = (await repository.read(state.snapshot, [".gitignore"])).get(".gitignore") ?? "";
    files[".gitignore"] = `${rules}\n!/${openspecPath(order)}\n!/${openspecPath(order, "**")}\n`;
  }
  return files;
}

/** Has a fresh agent write one artifact, and sends it back until it is there and passes its checks. */
export async function write<T>(run: SddRun, writing: Writing<T>): Promise<Written<T>> {
  const { name, role, path, tier } = writing;
  const writer = new Conversation(run, { name, role, prompt: `sdd/${writing.prompt}`, keep: "apart" });
  const where = `Write \`${path}\` in your workspace. If you can't write files, put the text in your result's \`files\`, under that path. Whatever else you change is thrown away.`;
  const brief = (): string => paragraphs(writing.brief, section("What to hand in", where));
  let files = { ...(await furnishings(run, path)), ...writing.existing };
  let feedback: string | undefined;
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const { result, apart } = await writer.ask({ tier, start: run.state.snapshot, lay: files, brief, feedback });
    const inResult = Object.entries(result.files).map(([file, text]) => [cleanPath(file), text]);
    files = run.secrets.redact({ ...files, ...apart, ...Object.fromEntries(inResult) });
    const said = `The result had status "${result.status}", saying: "${clip(result.executive_summary, 500)}".`;
    const artifact =
      result.status === "blocked" || result.status === "failed" ? undefined : writing.pick(files, result);
    const faults = artifact === undefined ? [] : ((await writing.check?.(artifact)) ?? []);
    if (artifact !== undefined && !faults.length) {
      await writing.save?.(artifact);
      await writer.close("Accepted. You are done.");
      return { artifact, summary: result.executive_summary, risks: result.risks };
    }
    feedback = faults.length
      ? `It has faults. Mend them, and hand in again:\n${bullets(faults.slice(0, 30))}`
      : `No finished artifact came. ${said} Where something is unclear, take the most conventional reading and say so in \`risks\`. ${where}`;
    run.journal.note(`${name}: sent back. ${faults[0] ?? "No finished artifact came."}`);
  }
  await writer.close(`Refused, and no attempt is left. You are done.\n\n${feedback}`);
  throw new Failure(`The ${role} gave no usable ${path} in ${MOST_TRIES} tries. ${feedback}`);
}

/** Lets all finish, so that one failure doesn't waste the others' work. */
export async function sideBySide<T>(jobs: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}
