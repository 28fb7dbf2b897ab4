import { BadInput } from "../domain/errors.ts";
import { quoted } from "./faults.ts";
import { type Line, scan, splitAt, textOf, titleOf } from "./markdown.ts";

export interface ListedTask {
  /** Its own number, such as 1.2, or else one made from its position. Unique, and the same after any ticking. */
  id: string;
  /** The number as written, if it has one. */
  number?: string;
  title: string;
  /** The indented lines under it that are not tasks themselves. */
  details: string;
  done: boolean;
  boxed: boolean;
  line: number;
}

export interface TaskPhase {
  /** Its heading, or nothing for tasks that come before any. */
  title: string;
  tasks: ListedTask[];
}

const ITEM = /^(\uFEFF?\s*(?:[-*+]|\d+[.)])(?:\s+|(?=\[))|\uFEFF?(?=\d+\.\d+\.?\s))(\[\s*(\S?)\s*\](?![([]))?\s*(.*)$/;
const LINE_END = /(?<=\n|\r(?!\n))/;
const NUMBER = /^[*_]*(\d+(?:\.\d+)+[a-z]?)\b[.:)]?[*_]*:?\s*/;
const ASIDE =
  /^\W*(notes?|summary|overview|dependencies|risks|references|legend|implementation order|next steps?)\W*$/i;

/** Gives each name once: a repeat gets a suffix. */
export function distinct(): (name: string) => string {
  const seen = new Set<string>();
  return (name) => {
    let unique = name;
    for (let n = 2; seen.has(unique); n++) unique = `${name}-${n}`;
    seen.add(unique);
    return unique;
  };
}

/** Reads tasks.md into phases. Code and comments hold no tasks. */
export function parseTasks(text: string): TaskPhase[] {
  const { lines } = scan({ file: "", text });
  const itemOf = ({ live }: Line): { box?: string; mark?: string; rest: string } | undefined => {
    const [item, , box, mark, rest = ""] = ITEM.exec(live) ?? [];
    return item && (box || /[^\s*-]/.test(rest)) ? { box, mark, rest } : undefined;
  };
  const items = lines.flatMap((line) => itemOf(line) ?? []);
  // Beside open boxes or numbered tasks, a plain bullet is a remark. Ticked boxes don't tell: ticking adds them.
  const plainList = !items.some(({ box, mark, rest }) => (box && !/x/i.test(mark ?? "")) || NUMBER.test(rest));
  const unique = distinct();
  const phases: TaskPhase[] = [];

  const isHeading = ({ live }: Line): boolean => /^#{1,6}\s/.test(live);
  for (const run of splitAt(lines, isHeading)) {
    const title = run[0] && isHeading(run[0]) ? titleOf(run[0].live) : "";
    const isTask = (line: Line): boolean => {
      const item = itemOf(line);
      if (!item) return false;
      return (
        Boolean(item.box) || (!ASIDE.test(title) && (NUMBER.test(item.rest) || (plainList && /^\S/.test(line.live))))
      );
    };
    const [, ...entries] = splitAt(run, isTask);
    const tasks = entries.map(([first, ...below], position): ListedTask => {
      const { box, mark = "", rest = "" } = itemOf(first) ?? {};
      const number = NUMBER.exec(rest)?.[1];
      const [details] = splitAt(below, ({ live }) => /^\S/.test(live));
      return {
        id: unique(number ?? `${phases.length + 1}.${position + 1}`),
        number,
        title: rest.replace(NUMBER, "").trim(),
        details: textOf(details).replace(/^\n+/, ""),
        done: /x/i.test(mark),
        boxed: Boolean(box),
        line: first.line,
      };
    });
    if (tasks.length) phases.push({ title, tasks });
  }
  return phases;
}

/** The text with these tasks ticked, and every other byte as it was. A task with no box gets one. */
export function tickTasks(text: string, ids: readonly string[]): string {
  const tasks = parseTasks(text).flatMap((phase) => phase.tasks);
  const unknown = ids.filter((id) => !tasks.some((task) => task.id === id));
  if (unknown.length) throw new BadInput(`The task list has no task ${quoted(unknown)}.`);
  const lines = text.split(LINE_END);
  for (const { line } of tasks.filter(({ id, done }) => !done && ids.includes(id))) {
    const old = lines[line - 1] as string;
    const [, marker = "", box] = ITEM.exec(old.trimEnd()) ?? [];
    const ticked = box ? "[x]" : `${/[-*+.)]/.test(marker) ? "" : "- "}[x] `;
    lines[line - 1] = marker + ticked + old.slice(marker.length + (box?.length ?? 0));
  }
  return lines.join("");
}

/** The text with these tasks' boxes emptied. */
export function untickTasks(text: string, ids: readonly string[]): string {
  const lines = text.split(LINE_END);
  for (const { id, done, line } of parseTasks(text).flatMap((phase) => phase.tasks))
    if (done && ids.includes(id)) lines[line - 1] = (lines[line - 1] as string).replace(/\[\s*x\s*\]/i, "[ ]");
  return lines.join("");
}

/** A task's id among a plan's requirements. */
export const itemId = (id: string): string => `T${id}`;
