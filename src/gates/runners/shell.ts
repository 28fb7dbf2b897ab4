import { basename } from "node:path";
import { quote } from "shell-quote";
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

export interface Word {
  /** As written, quotes included. */
  text: string;
  value: string;
  pos: number;
  end: number;
}

export const texts = (words: Word[]): string[] => words.map((word) => word.text);
export const values = (words: Word[]): string[] => words.map((word) => word.value);
export const quoted = (value: string): string => (/^[\w./=:@+-]+$/.test(value) ? value : quote([value]));
export const programOf = (word: string | undefined): string => basename(word ?? "");

export const wordsOf = (command: Command): Word[] =>
  [...(command.name ? [command.name] : []), ...command.args].map((word) => ({
    text: word.text,
    value: word.type === "Word" ? word.value : word.text,
    pos: word.pos,
    end: word.end,
  }));

/** The one simple command that `source` consists of, if it does. */
export function soleCommand(source: string): Command | undefined {
  const { commands, errors } = parse(source);
  const [statement] = commands;
  if (errors?.length || commands.length !== 1 || statement?.background) return undefined;
  return statement?.command.type === "Command" ? statement.command : undefined;
}

const passesOutputOn = (node: SyntaxNode): boolean =>
  node.type === "Command" && ["tee", "cat"].includes(programOf(node.name?.value));

const keepsOutput = (command: Command): boolean =>
  command.redirects.every((redirect) => redirect.operator.startsWith("<") || redirect.operator === ">&");

/** Every simple command in `source`, in order. `shown` is false if a file or another program takes its output. */
export function commandsIn(source: string): { command: Command; shown: boolean }[] {
  const found: { command: Command; shown: boolean }[] = [];
  const visit = (node: SyntaxNode, shown: boolean): void => {
    if (node.type === "Command") {
      found.push({ command: node, shown: shown && keepsOutput(node) });
    } else if (node.type === "Pipeline") {
      for (const [index, stage] of node.commands.entries()) {
        visit(stage, shown && node.commands.slice(index + 1).every(passesOutputOn));
      }
    } else if (node.type !== "Word") {
      forEachChild(node, (child) => visit(child, shown));
    }
  };
  const script = parse(source);
  if (!script.errors?.length) visit(script, true);
  return found;
}

// Only forms that start the program once and in the same folder: no `pnpm -r exec`, no `uv run --directory`.
const LAUNCHER = new RegExp(
  `^(${[
    String.raw`(env|cross-env)( \w+=\S*)*`,
    String.raw`timeout \d\S*`,
    "npx( -y| --yes| --no| --no-install)*( --)?",
    "(npm|pnpm|yarn) exec( --)?",
    "pnpm|yarn|c8|nyc|exec",
    String.raw`(uv|poetry|pdm|pipenv|hatch) run( --(with|extra|group|python)[ =]\S+| -q| --(frozen|locked|offline|quiet|dev|no-sync|all-extras|all-groups))*( --)?`,
  ].join("|")}) `,
);

/** How many leading words only start the program that follows them, as `npx` and `uv run` do. */
export function launcherLength(words: string[]): number {
  const launcher = LAUNCHER.exec(words.map((word) => word.replace(/\s/g, "_")).join(" "))?.[1];
  const length = launcher?.split(" ").length ?? 0;
  return length && length + launcherLength(words.slice(length));
}

/** The arguments as shell text, with `flags` after the last one that the program itself reads as a flag. */
export function withFlags(args: Word[], flags: string[]): string[] {
  const end = values(args).indexOf("--");
  return texts(args).toSpliced(end < 0 ? args.length : end, 0, ...flags.map(quoted));
}
