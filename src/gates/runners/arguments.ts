import { quoted, type Word } from "./shell.ts";

/** A runner's flags, as space-separated lists. One that is in none is kept, unless it might take the next word. */
export interface Flags {
  /** Take the next word. */
  valued: string;
  /** Take no word. */
  plain: string;
  /** Take the next word unless it is a flag. */
  optional?: string;
  /** Take every word up to the next flag. */
  lists?: string;
  /** Choose files themselves, so they go with the paths. */
  dropped?: string;
  /** Change what a path means, or which of the files would run. */
  unsafe?: string;
}

const has = (list: string | undefined, flag: string): boolean => list?.split(/\s+/).includes(flag) ?? false;

/** The flags and their values as shell text, or undefined where a value can't be told from a path. */
export function withoutPaths(args: Word[], flags: Flags): string[] | undefined {
  const kept: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const { value, text } = args[at] as Word;
    // A variable could hold flags as well as paths.
    if (!value.startsWith("-") && /[$`]/.test(text)) return undefined;
    if (!value.startsWith("-") || value === "--") continue;
    const [flag = ""] = value.split("=");
    if (has(flags.unsafe, flag)) return undefined;
    const start = at;
    const wordFollows = (): boolean => args[at + 1]?.value.startsWith("-") === false;
    if (has(flags.lists, flag)) while (wordFollows()) at++;
    else if (value === flag && has(flags.valued, flag)) at++;
    else if (value === flag && wordFollows()) {
      if (has(flags.optional, flag) || /^(true|false)$/.test(args[at + 1]?.value ?? "")) at++;
      else if (!has(flags.plain, flag) && !flag.startsWith("--no-")) return undefined;
    }
    if (!has(flags.dropped, flag)) kept.push(...args.slice(start, at + 1).map((word) => word.text));
  }
  return kept;
}

/** The flags, then those of the files that match `runnable`. */
export function withFiles(flags: string[] | undefined, files: string[], runnable: RegExp): string[] | undefined {
  const paths = files.filter((file) => runnable.test(file)).map((file) => (file.startsWith("-") ? `./${file}` : file));
  return flags && paths.length > 0 ? [...flags, ...paths.map(quoted)] : undefined;
}
