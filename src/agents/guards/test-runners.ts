import { fromSubcommand, onlyAsks, operandsOf } from "./arguments.ts";
import type { Invocation } from "./invocations.ts";

const RUNNER = /^(vitest|jest|mocha|ava|tap|jasmine|pytest|py\.test|unittest|tox|nox|rspec|phpunit|ctest|gotestsum)$/;
const WATCHING_RUNNER = /^(ptw|pytest-watch(er)?)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const HAS_TEST_COMMAND = /^(go|cargo|deno|make|just|playwright|dotnet|mvnw?|gradlew?|mix|swift)$/;
const FILE_WATCHER = /^(nodemon|watchexec|entr|cargo-watch)$/;

/** The runner or the package script by which the invocation runs tests. */
function testCommand({ program, args }: Invocation): string | undefined {
  if (onlyAsks(args)) return undefined;
  if (RUNNER.test(program) || WATCHING_RUNNER.test(program)) return program;
  if (/^(node|tsx)$/.test(program)) return args.includes("--test") ? program : undefined;
  const [subcommand = "", ...rest] = fromSubcommand(program, args);
  if (HAS_TEST_COMMAND.test(program)) return /^(test|nextest)$/.test(subcommand) ? program : undefined;
  if (!PACKAGE_MANAGER.test(program)) return undefined;
  const script = /^run(-script)?$/.test(subcommand) ? (fromSubcommand(program, rest)[0] ?? "") : subcommand;
  return /^(t|test([:-].+)?)$/.test(script) || RUNNER.test(script) ? script : undefined;
}

export const runsTests = (invocation: Invocation): boolean => testCommand(invocation) !== undefined;

/** Whether it runs the tests again whenever a file changes. */
export function watchesTests(invocation: Invocation): boolean {
  const { program, args } = invocation;
  if (FILE_WATCHER.test(program) || (program === "cargo" && args[0] === "watch")) {
    return args.flatMap((arg) => arg.split(" ")).some((word) => word === "test" || RUNNER.test(word));
  }
  const command = testCommand(invocation);
  if (command === undefined) return false;
  if (WATCHING_RUNNER.test(command) || /[:-]watch$/.test(command)) return true;
  // For jest, -w is the number of workers.
  if (/^(vitest|mocha|ava)$/.test(program) && args.includes("-w")) return true;
  if (program === "vitest" && /^(watch|dev)$/.test(operandsOf(args, ["-t"])[0] ?? "")) return true;
  return args.some((arg, index) => /^--(watch(All)?(=true)?|looponfail)$/.test(arg) && args[index + 1] !== "false");
}
