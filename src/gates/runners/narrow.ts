import { callIn } from "./list.ts";
import { soleCommand, texts, values, type Word, wordsOf } from "./shell.ts";

const QUIET = /^(-s|--silent)$/;

/** The script that `npm test`, `pnpm run x` or `yarn x` names, and the words that it passes on. */
function scriptCall(words: Word[]): { name: string; extra: Word[] } | undefined {
  const [manager = "", ...rest] = values(words);
  if (!/^(npm|pnpm|yarn)$/.test(manager)) return undefined;
  const verbAt = rest.findIndex((word) => !QUIET.test(word));
  const explicit = /^run(-script)?$/.test(rest[verbAt] ?? "");
  const nameAt = explicit ? rest.findIndex((word, at) => at > verbAt && !QUIET.test(word)) : verbAt;
  const name = explicit ? rest[nameAt] : rest[nameAt]?.replace(/^(t|tst)$/, "test");
  if (!name || (manager === "npm" && !explicit && name !== "test")) return undefined;
  const after = words.slice(nameAt + 2);
  const dashes = values(after).indexOf("--");
  const own = dashes < 0 ? after : after.slice(0, dashes);
  // npm keeps the flags before `--` for itself. Of the others', these mean more packages or another folder.
  const managers = manager === "npm" ? /^-/ : /^(-r|--recursive|-F|--filter|-C|--dir|--cwd|-w)(=|$)/;
  if (values(own).some((word) => managers.test(word) && !QUIET.test(word))) return undefined;
  const passed = manager === "npm" ? own.filter((word) => !QUIET.test(word.value)) : own;
  return { name, extra: [...passed, ...(dashes < 0 ? [] : after.slice(dashes + 1))] };
}

/**
 * A command that runs only these test files (paths from the root) with the same runner and flags, or undefined where
 * that can't be done safely. `scripts` is the root package.json's scripts.
 */
export function narrow(command: string, files: string[], scripts: Record<string, string>): string | undefined {
  const sole = soleCommand(command);
  // Only the package manager sets the npm_ variables.
  if (!sole || sole.redirects.length > 0 || /\$\{?npm_/.test(command)) return undefined;
  const assignments = sole.prefix.map(({ pos, end }) => command.slice(pos, end));

  const script = scriptCall(wordsOf(sole));
  if (script && Object.hasOwn(scripts, script.name)) {
    if (scripts[`pre${script.name}`]) return undefined;
    // A script that calls itself finds nothing the second time.
    const { [script.name]: text, ...others } = scripts;
    return narrow([...assignments, text, ...texts(script.extra)].join(" "), files, others);
  }

  const call = callIn(sole);
  const args = call?.runner.narrow(call, files);
  return call && args && [...assignments, ...texts(call.head), ...args].join(" ");
}
