import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { BadInput } from "../domain/errors.ts";
import { text } from "../domain/fields.ts";
import { parseYaml } from "../lifecycle/documents.ts";
import { fields, git } from "../workspace/git/git.ts";
import { locate } from "../workspace/location.ts";
import { readText } from "../workspace/text.ts";

export const EXAMPLES = fileURLToPath(new URL("../../examples/eval", import.meta.url));
/** Those of the examples, which are there when slipway runs from a clone. */
const SOLUTIONS = fileURLToPath(new URL("../../test/eval-solutions", import.meta.url));

const TASK_FILE = "task.yaml";
const taskSchema = z.strictObject({ request: text, check: text });

/** A request, the project to carry it out in, and tests that the agents never see. */
export interface Task extends z.infer<typeof taskSchema> {
  name: string;
  folder: string;
  /** The folder of the files that a trial starts from. A task that starts from nothing has none. */
  project: string;
  /** Text by path, to lay over a result before `check` runs. */
  hidden: Record<string, string>;
}

const isFolder = (path: string): boolean => existsSync(`${path}/.`);

/** The files under a folder, by their paths from it. */
export const filesIn = (folder: string): string[] =>
  (isFolder(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [])
    .filter((path) => !/(^|\/)(\.git|\.DS_Store|node_modules|__pycache__)(\/|$)/.test(path))
    .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
    .sort();

function readHidden(folder: string): Task["hidden"] {
  const paths = filesIn(folder);
  if (!paths.length) throw new BadInput(`${folder} holds no file. Put the task's hidden tests there.`);
  return Object.fromEntries(
    paths.map((path) => {
      const bytes = readFileSync(join(folder, path));
      if (!isUtf8(bytes)) throw new BadInput(`${join(folder, path)} is not UTF-8 text, as a hidden file must be.`);
      return [path, bytes.toString()];
    }),
  );
}

function readTask(given: string): Task {
  const file = join(given, TASK_FILE);
  const written = parseYaml(readText(file, "request"), file, taskSchema);
  const folder = realpathSync(given);
  const name = basename(given === "." ? folder : given);
  return { ...written, name, folder, project: join(folder, "project"), hidden: readHidden(join(given, "hidden")) };
}

/** Even a task whose file is missing or misnamed is one, so that it is refused and not passed over. */
const isTask = (folder: string): boolean => existsSync(join(folder, TASK_FILE)) || isFolder(join(folder, "hidden"));

/** The tasks in a folder, or the one that it is. */
export function readTasks(folder: string): Task[] {
  if (!isFolder(folder)) throw new BadInput(`There is no folder ${folder}.`);
  const inner = readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
  const tasks = (isTask(folder) ? [folder] : inner.filter(isTask)).map(readTask);
  if (!tasks.length)
    throw new BadInput(`${folder} holds no task. A task is a folder with ${TASK_FILE}, project/ and hidden/.`);
  return tasks;
}

/** The repository's history, and its other checkouts' copies of the folder. */
async function copiesOf(folder: string): Promise<string[]> {
  const holder = await locate(folder);
  if (!holder) return [];
  const listed = fields(await git(["worktree", "list", "--porcelain", "-z"], { cwd: folder }));
  const roots = listed.flatMap((line) => /^worktree (.*)/s.exec(line)?.[1] ?? []);
  return [holder.commonDir, ...roots.map((root) => join(root, relative(holder.root, folder)))];
}

/** Wherever an agent could find the answers to these tasks. */
export async function placesOf(tasks: readonly Task[]): Promise<string[]> {
  const folders = tasks.map(({ folder }) => folder);
  return [...new Set([...folders, ...(await Promise.all(folders.map(copiesOf))).flat(), SOLUTIONS])];
}
