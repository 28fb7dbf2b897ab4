import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readEntries } from "../dist/journal/journal.js";

/** Runs `slipway run` to its end, from the process's start to its exit. Throws unless the run is verified. */
export async function timedRun(user, args, env) {
  const usage = join(user.top, "usage.json");
  const probe = { NODE_OPTIONS: `--import=${new URL("probe.js", import.meta.url)}`, BENCH_USAGE: usage };
  const startedAt = Date.now();
  const { json, all } = await user.start(["run", ...args, "--yes", "--json"], { env: { ...probe, ...env } });
  const seconds = (Date.now() - startedAt) / 1000;
  if (json?.status !== "verified") throw new Error(`The run was not verified:\n${all.slice(0, 6000)}`);
  const { entries } = readEntries(join(user.root, ".git/slipway/runs", json.run));
  return { json, startedAt, seconds, entries, peakMb: JSON.parse(readFileSync(usage, "utf8")).maxRSS / 1024 };
}

/** Calls `use` with what the tests' projects take as a context, and then removes all that was made with it. */
export async function tidily(use) {
  const endings = [];
  try {
    return await use({ onTestFinished: (ending) => endings.unshift(ending) });
  } finally {
    for (const ending of endings) await ending();
  }
}
