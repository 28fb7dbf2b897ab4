/** One test, as its runner reported it. */
export interface TestResult {
  /** Path from the repository's root. Where the runner names no file: the package's folder, or "". */
  file: string;
  /** Suite names and the test's own, joined by " > ". Empty for an entry that stands for the whole file. */
  name: string;
  status: "pass" | "fail" | "skip";
  /** Why it failed, in the runner's words. */
  message?: string;
}

export const testKey = (test: Pick<TestResult, "file" | "name">): string =>
  [test.file, test.name].filter(Boolean).join(" > ");
