import type { Run } from "../../build/run.ts";
import type { Commit } from "../../domain/job.ts";
import { ending } from "../../gates/checker.ts";

export interface Coverage {
  /** Both in per cent. */
  threshold: number;
  measured?: number;
  /** The command that measured it, or why none did. */
  how: string;
}

/** For each runner, how its plain call becomes one that prints a total. */
const MEASURING: [RegExp, string][] = [
  [/^node(?= .*--test(?: |$))/, "node --experimental-test-coverage"],
  [/^(?:npx )?(vitest\b.*)/, "npx --no-install $1 --coverage --coverage.reporter=text"],
  [/^(?:npx )?(jest\b.*)/, "npx --no-install $1 --coverage --coverageReporters=text"],
  [/\bpytest\b.*/, "$& --cov --cov-report=term"],
  [/^go test\b(.*)/, "go test -coverprofile=.slipway.cover$1 && go tool cover -func=.slipway.cover"],
];

/** The total as Istanbul and c8, Node, coverage.py and Go print it: of lines, where they tell those apart. */
const TOTALS = [
  /^All files *(?:\| *[\d.]+ *){3}\| *([\d.]+)/m,
  /\ball files *\| *([\d.]+)/,
  /^TOTAL\s.*?([\d.]+)%/m,
  /^total:.*?([\d.]+)%/m,
];

function measuring(test: string, scripts: Record<string, string>): string | undefined {
  const own = ["coverage", "test:coverage"].find((name) => scripts[name]);
  if (own) return `npm run ${own}`;
  const call = (/^(npm|pnpm|yarn)( run)? test$/.test(test) && scripts.test) || test;
  const [runner, replacement = ""] = MEASURING.find(([pattern]) => pattern.test(call)) ?? [];
  return runner && !/[;&|]/.test(call) ? call.replace(runner, replacement) : undefined;
}

/** Runs the suite once more, with its runner's coverage switched on. */
export async function coverageOf({ checker, projects }: Run, commit: Commit, threshold: number): Promise<Coverage> {
  const { test, build } = await checker.commands(commit);
  const command = test && measuring(test, (await projects.of(commit)).scripts);
  if (!command)
    return { threshold, how: test ? `slipway knows no way to measure \`${test}\`` : "there is no test command" };
  const run = await checker.run(commit, command, { build });
  const total = TOTALS.map((pattern) => pattern.exec(run.output)?.[1]).find(Boolean);
  return total
    ? { threshold, measured: Number(total), how: `\`${command}\`` }
    : { threshold, how: `${ending(run)} and printed no total` };
}
