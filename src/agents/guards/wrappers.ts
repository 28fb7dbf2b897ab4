import { posix } from "node:path";
import { afterOptions, fromSubcommand, optionValue } from "./arguments.ts";

/** Programs that run the command in their arguments, each with its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: "-u -g -h -p -C -D -U --user --group",
    doas: "-u",
    env: "-u -C --unset --chdir",
    timeout: "-s -k --signal --kill-after",
    nohup: "",
    setsid: "",
    nice: "-n",
    stdbuf: "-i -o -e",
    time: "-f -o",
    xargs: "-I -n -P -L -d -E -s -a --max-args --max-procs",
    command: "",
    builtin: "",
    exec: "-a",
    watch: "-n --interval",
    npx: "-p --package -w --workspace",
    bunx: "-p --package",
    uvx: "--from --with --python",
    "cross-env": "",
    "npm exec": "--package -w --workspace",
    "pnpm exec": "",
    "pnpm dlx": "--package",
    "yarn exec": "",
    "yarn dlx": "-p",
    "uv run": "--with --python -p --project --directory --extra --group",
    "poetry run": "",
    "pipx run": "--spec",
    "bundle exec": "",
  }).map(([name, options]) => [name, options.split(" ")]),
);

/** `/usr/bin/git`, `git.exe` and `@scope/git@latest` are all `git`. */
export const programName = (word: string): string => posix.basename(word).replace(/@.*|\.exe$/i, "");

/** What the program runs in turn: the words of a command, shell source, or nothing that we can see. */
export function wrapped(program: string, args: string[], input: string | undefined): string[] | string | undefined {
  if (program === "eval") return args.join(" ");
  if (/^(ba|da|z|k)?sh$/.test(program)) return shellSource(args, input);
  if (/^python[\d.]*$/.test(program)) return moduleCommand(args);
  if (program === "command" && /^-[vV]$/.test(args[0] ?? "")) return undefined;
  if (program === "npx" && /^(-c|--call)/.test(args[0] ?? "")) return optionValue(args, ["-c", "--call"]);
  const [subcommand, ...subArgs] = fromSubcommand(program, args);
  const valued = WRAPPERS.get(program) ?? WRAPPERS.get(`${program} ${subcommand}`);
  if (!valued) return undefined;
  const words = afterOptions(WRAPPERS.has(program) ? args : subArgs, valued).slice(program === "timeout" ? 1 : 0);
  while (/^\w+=/.test(words[0] ?? "")) words.shift();
  return program === "watch" ? words.join(" ") : words;
}

function shellSource(args: string[], input: string | undefined): string | undefined {
  const valued = args.filter((arg) => /^[-+][a-z]*o$/i.test(arg));
  const operands = afterOptions(args, valued);
  const options = args.slice(0, args.length - operands.length);
  if (options.includes("-n")) return undefined;
  if (options.some((option) => /^-[a-z]*c[a-z]*$/.test(option))) return operands[0];
  return operands.length === 0 ? input : undefined;
}

function moduleCommand(args: string[]): string[] | undefined {
  const operands = afterOptions(args, ["-W", "-X"]);
  return args[args.length - operands.length - 1] === "-m" ? operands : undefined;
}
