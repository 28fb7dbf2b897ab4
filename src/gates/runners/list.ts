import type { Command } from "unbash";
import { cargo } from "./cargo.ts";
import { go } from "./go.ts";
import { jest } from "./jest.ts";
import { mocha } from "./mocha.ts";
import { node } from "./node.ts";
import { pytest } from "./pytest.ts";
import type { Call, Runner } from "./runner.ts";
import { launcherLength, values, wordsOf } from "./shell.ts";
import { vitest } from "./vitest.ts";

export const runners: Runner[] = [node, vitest, jest, mocha, pytest, go, cargo];

/** The runner that a simple command calls, if it calls one. */
export function callIn(command: Command): (Call & { runner: Runner }) | undefined {
  const words = wordsOf(command);
  const start = launcherLength(values(words));
  for (const runner of runners) {
    const length = runner.match(values(words.slice(start)));
    if (length > 0) return { runner, head: words.slice(0, start + length), args: words.slice(start + length) };
  }
  return undefined;
}
