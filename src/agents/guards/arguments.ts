/** The arguments from the first one that is neither an option nor the value of one of the `valued` options. */
export function afterOptions(args: string[], valued: string[]): string[] {
  const [first, ...rest] = args;
  if (first === "--") return rest;
  if (!first || !/^[-+]./.test(first)) return args;
  return afterOptions(valued.includes(first) ? rest.slice(1) : rest, valued);
}

/** The arguments that are not options, wherever the options stand. */
export function operandsOf(args: string[], valued: string[] = []): string[] {
  const [first, ...rest] = afterOptions(args, valued);
  return first === undefined ? [] : [first, ...operandsOf(rest, valued)];
}

/** The value of an option, given as `-t value` or `--target=value`. */
export function optionValue(args: string[], names: string[]): string | undefined {
  const index = args.findIndex((arg) => names.includes(arg));
  if (index >= 0) return args[index + 1];
  return args.find((arg) => names.some((name) => arg.startsWith(`${name}=`)))?.replace(/^[^=]*=/, "");
}

/** The options with a value that come before a subcommand, by program. */
const GLOBAL_OPTIONS: Record<string, string[]> = {
  git: ["-C", "-c", "--git-dir", "--work-tree", "--namespace"],
  npm: ["--prefix", "-C", "--workspace", "-w", "--registry"],
  pnpm: ["--filter", "-F", "--dir", "-C"],
  yarn: ["--cwd"],
  bun: ["--cwd", "--filter"],
  uv: ["--directory", "--project"],
  go: ["-C"],
  make: ["-C", "-f"],
};

/** The subcommand and all that follows it. */
export function fromSubcommand(program: string, args: string[]): string[] {
  const rest = afterOptions(args, Object.hasOwn(GLOBAL_OPTIONS, program) ? (GLOBAL_OPTIONS[program] ?? []) : []);
  return program === "yarn" && rest[0] === "workspace" ? rest.slice(2) : rest;
}

export const onlyAsks = (args: string[]): boolean => args.includes("--version") || args.includes("--help");
