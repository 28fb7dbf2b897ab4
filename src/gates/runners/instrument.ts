import type { Command } from "unbash";
import { callIn, runners } from "./list.ts";
import type { Setting } from "./runner.ts";
import { commandsIn, quoted, soleCommand, wordsOf } from "./shell.ts";

interface Edit {
  pos: number;
  end: number;
  text: string;
}

const applyEdits = (source: string, edits: Edit[]): string =>
  edits
    .toSorted((a, b) => b.pos - a.pos)
    .reduce((text, edit) => text.slice(0, edit.pos) + edit.text + text.slice(edit.end), source);

/** Edits that give a runner's call its report flags. Words are replaced one by one: redirections may lie between. */
function flagEdits(command: Command, setting: Setting): Edit[] {
  const call = callIn(command);
  const assigned = command.prefix.flatMap((item) =>
    item.type === "Assignment" && item.value.type === "Word" ? [[item.name, item.value.value]] : [],
  );
  const args = call?.runner.instrument?.(call, {
    ...setting,
    env: { ...setting.env, ...Object.fromEntries(assigned) },
  });
  const last = call?.head.at(-1);
  if (!call || !args || !last) return [];
  const removals = call.args.map(({ pos, end }) => ({ pos: pos - 1, end, text: "" }));
  return [{ pos: last.pos, end: last.end, text: [last.text, ...args].join(" ") }, ...removals];
}

/** Edits that keep what slipway added to a variable where the command sets that variable itself. */
function assignmentEdits(command: Command, added: Record<string, string>): Edit[] {
  const words = wordsOf(command);
  const setters = /^(export|env|cross-env)$/.test(words[0]?.value ?? "");
  return [...command.prefix.filter((item) => item.type === "Assignment"), ...(setters ? words : [])].flatMap((word) => {
    const name = /^\w+(?==)/.exec(word.text)?.[0] ?? "";
    if (!Object.hasOwn(added, name)) return [];
    const pos = word.pos + name.length + 1;
    return [{ pos, end: pos, text: quoted(`${added[name]} `) }];
  });
}

/** The command and extra variables that make its runners write reports into the existing, empty folder `reports`. */
export function instrument(
  command: string,
  reports: string,
  env: NodeJS.ProcessEnv,
): { command: string; env: Record<string, string> } {
  const commands = commandsIn(command);
  const setting = { reports, env, alone: soleCommand(command) !== undefined };
  const edits = commands.flatMap((found) => (found.shown ? flagEdits(found.command, setting) : []));
  // A lone call that has its flags needs no variables, so nothing reaches the programs that its tests start.
  if (setting.alone && edits.length > 0) {
    return { command: applyEdits(command, edits), env: { SLIPWAY_REPORTS: reports } };
  }

  const added: Record<string, string> = Object.assign({}, ...runners.map((runner) => runner.variables?.(reports)));
  const variables = Object.entries(added).map(([name, text]) => [name, `${text} ${env[name] ?? ""}`.trim()]);
  return {
    command: applyEdits(command, [...edits, ...commands.flatMap((found) => assignmentEdits(found.command, added))]),
    env: { ...Object.fromEntries(variables), SLIPWAY_HOOKS: JSON.stringify(added), SLIPWAY_REPORTS: reports },
  };
}
