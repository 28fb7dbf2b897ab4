#!/usr/bin/env node
// Usage: scripts/kill-runs.js [count] [seed], after `npm run build`. Run n has the seed `seed + n`, so a failure's
// choices can be repeated with `scripts/kill-runs.js 1 <its seed>`.
import { killedRun, undisturbed } from "../test/support/killing.js";

const [count = 100, first = 1] = process.argv.slice(2).map(Number);
if (!Number.isInteger(count) || count < 1 || !Number.isInteger(first)) {
  console.error("Usage: scripts/kill-runs.js [count] [seed]");
  process.exit(2);
}

const began = performance.now();
const expected = await undisturbed();
const seen = new Map();
let failures = 0;
for (let seed = first; seed < first + count; seed++) {
  try {
    await killedRun(seed, expected, (what) => seen.set(what, (seen.get(what) ?? 0) + 1));
    console.log(`seed ${seed}: ok`);
  } catch (error) {
    failures++;
    console.log(`seed ${seed}: FAILED\n${error.stack}`);
  }
}
for (const what of [...seen.keys()].sort()) console.log(`${String(seen.get(what)).padStart(4)} ${what}`);
const seconds = Math.round((performance.now() - began) / 1000);
console.log(`${count - failures} of ${count} runs ended on tree ${expected.tree.slice(0, 10)}, in ${seconds} s.`);
process.exitCode = failures ? 1 : 0;
