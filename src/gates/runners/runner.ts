import type { TestResult } from "../../domain/tests.ts";
import type { Word } from "./shell.ts";

/** A test command that has ended. */
export interface Run {
  root: string;
  reports: string;
  /** Standard output and standard error, interleaved. */
  output: string;
}

/** One call of a runner in a shell command. */
export interface Call {
  /** Up to the runner's own arguments, launchers included: `uv run pytest`, `go test`. */
  head: Word[];
  args: Word[];
}

export interface Setting {
  reports: string;
  env: NodeJS.ProcessEnv;
  /** Whether the call is the whole command. */
  alone: boolean;
}

/** Files may be absolute or relative to the root. Undefined: this reader found no report. */
type Reader = (run: Run) => TestResult[] | undefined;

export interface Runner {
  /** How many of these words name the runner (2 for `go test`), or 0 if they call something else. */
  match(words: string[]): number;
  /** The call's arguments with those that make it report, as shell text. Undefined leaves it to `variables`. */
  instrument?(call: Call, setting: Setting): string[] | undefined;
  /** Text to add to variables, for calls that the command's own text doesn't show. */
  variables?(reports: string): Record<string, string>;
  read?: Reader;
  /** The output without what `instrument` made unreadable. */
  readable?(output: string): string;
  /** The arguments, as shell text, that run only these files. */
  narrow(call: Call, files: string[]): string[] | undefined;
}
