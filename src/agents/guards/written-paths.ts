import { posix } from "node:path";
import { operandsOf, optionValue } from "./arguments.ts";
import { type Invocation, pathOf } from "./invocations.ts";

const TARGET_DIRECTORY = ["-t", "--target-directory"];

/** The absolute paths that the invocation plainly changes or removes. */
export function writtenPaths({ program, args, outputs, cwd }: Invocation): string[] {
  return [...outputs, ...writtenOperands(program, args)]
    .flatMap((word) => pathOf(word, cwd) ?? [])
    .filter((path) => !path.startsWith("/dev/"));
}

function writtenOperands(program: string, args: string[]): string[] {
  if (/^(tee|rm|unlink)$/.test(program)) return operandsOf(args);
  if (/^g?sed$/.test(program)) return editedInPlace(args);
  if (program !== "cp" && program !== "mv") return [];
  const sources = operandsOf(args, [...TARGET_DIRECTORY, "-S", "--suffix"]);
  const directory = optionValue(args, TARGET_DIRECTORY);
  const target = directory ?? sources.pop();
  if (target === undefined) return [];
  const inside = sources.filter((source) => pathOf(source, "/")).map((source) => `${target}/${posix.basename(source)}`);
  const isDirectory = directory !== undefined || sources.length > 1 || /(^|\/)\.{0,2}$/.test(target);
  // Without a look at the disk, a target with no extension may be a file or a directory.
  const targets = isDirectory ? inside : [target, ...(posix.extname(target) ? [] : inside)];
  return program === "mv" ? [...targets, ...sources] : targets;
}

function editedInPlace(args: string[]): string[] {
  if (!args.some((arg) => /^(-[nErsuz]*i|--in-place)/.test(arg))) return [];
  const scriptOptions = args.filter((arg) => /^(-[nErsuz]*[ef]|--expression|--file)(=|$)/.test(arg));
  // BSD sed takes an empty backup suffix as an argument of its own.
  const operands = operandsOf(
    args.filter(Boolean),
    scriptOptions.filter((option) => !option.includes("=")),
  );
  return operands.slice(scriptOptions.length > 0 ? 0 : 1);
}
