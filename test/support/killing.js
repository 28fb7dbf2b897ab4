// Kills whole runs at seeded moments and checks what is left. scripts/kill-runs.js and the recovery tests share it.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { bytesOf, contentOf, killTree, locksOf, makeDirty, runFolder, workspacesOf } from "./checkout.js";
import { Project, until } from "./project.js";
import { builds, producer, QUICK, task } from "./samples.js";

const TASKS = [
  producer("base"),
  task("user", { consumes: ["base"] }),
  task("prose", { owns: ["docs"], proof: "none" }),
];

/** `base` is wrong until its prompt holds the verdict, so it does the same however often it is killed and started. */
const SCRIPT = {
  "builder:base": builds("base", {
    body: '(() => { throw new Error("wrong" + " answer"); })()',
    sh: `if grep -q "wrong answer" ../prompt.md; then echo "export const base = () => 1;" > src/base.js; fi`,
  }),
  "builder:user": builds("user", { uses: "base", body: "base() + 1", expected: 2 }),
  "builder:prose": { write: { "docs/a.md": "new\n", "docs/b.md": "changed\n", "docs/c.md": "new\n" } },
};

/** Numbers from 0 to 1 that depend on nothing but the seed. */
function randomFrom(seed) {
  let drawn = 0;
  return () => createHash("sha256").update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}

async function withProject(use) {
  const files = { ...QUICK, "docs/b.md": "old\n", ".gitattributes": "docs/* filter=slow\n" };
  const p = new Project(files, { script: SCRIPT });
  try {
    // Writing the checkout takes a few milliseconds; a slow filter gives a kill the time to fall inside it.
    p.git("config", "filter.slow.smudge", 'if [ -n "$SLOW_CHECKOUT" ]; then sleep 0.03; fi; cat');
    makeDirty(p);
    return await use(p);
  } finally {
    p.remove();
  }
}

const accept = (p) => p.start(["accept", "--json"], { env: { SLOW_CHECKOUT: "1" } });
const hasRun = async (p) => (await p.cli("list", "--json")).json.length > 0;
const finishes = (p, job) => p.sharedLines("finished.txt").filter((line) => line === job).length;

function journalLines(p) {
  const [run = ""] = existsSync(runFolder(p, "")) ? readdirSync(runFolder(p, "")).sort().slice(-1) : [];
  const file = join(runFolder(p, run), "journal.jsonl");
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").length - 1 : 0;
}

async function timed(command) {
  const began = performance.now();
  const answer = await command;
  assert.equal(answer.exit, 0, answer.all);
  return { ...answer, ms: performance.now() - began };
}

/** A run that nobody kills: what every other must end as, and how long its journal and its `accept` are. */
export const undisturbed = () =>
  withProject(async (p) => {
    const run = await timed(p.run(TASKS));
    assert.equal(finishes(p, "builder:base"), 2, "one attempt is refused");
    const lines = journalLines(p);
    const accepting = await timed(accept(p));
    return {
      lines,
      acceptMs: accepting.ms,
      tree: p.git("rev-parse", `${run.json.ref}^{tree}`),
      jobs: new Map(p.sharedLines("finished.txt").map((job) => [job, finishes(p, job)])),
      accepted: contentOf(p),
    };
  });

/** The command ended before its moment came. */
class Missed extends Error {}

/** Kills a command `delay` milliseconds after `isDue` holds. Says whether it was still there to kill. */
async function kill(command, isDue, delay, wholeTree) {
  const { child } = command;
  await until(() => child.exitCode !== null || isDue());
  await Promise.race([command, sleep(delay)]);
  if (child.exitCode !== null) return false;
  if (wholeTree) killTree(child.pid);
  else child.kill("SIGKILL");
  return (await command).exit === null;
}

async function killBuilding(p, random, expected, saw) {
  const before = bytesOf(p);
  const goOn = async () => ({ command: (await hasRun(p)) ? p.cli("resume", "--json") : p.run(TASKS) });
  for (let round = 1, kills = random() < 0.5 ? 1 : 2; round <= kills; round++) {
    // A moment is a place in the journal and a short delay, so that it falls inside the run on any machine.
    const line = journalLines(p) + Math.floor((random() * expected.lines) / round ** 2);
    const [delay, wholeTree] = [random() * 200, random() < 0.5];
    const { command } = await goOn();
    const killed = await kill(command, () => journalLines(p) >= line, delay, wholeTree);
    if (killed) saw(`kills of a run: ${wholeTree ? "tree" : "process"}`);
    else if (round === 1) throw new Missed();
    assert.deepEqual(bytesOf(p), before, "a run leaves the checkout alone");
  }
  const { json } = await timed((await goOn()).command);
  assert.equal(p.git("rev-parse", `${json.ref}^{tree}`), expected.tree, "the tree is the same");
  assert.deepEqual(bytesOf(p), before, "a resumed run leaves the checkout alone");
  return json.run;
}

async function killAccepting(p, run, random, expected, saw) {
  const before = contentOf(p);
  const [share, wholeTree, atLanding] = [random(), random() < 0.5, random() < 0.6];
  const command = accept(p);
  const isDue = () => !atLanding || existsSync(join(runFolder(p, run), "landing", "log"));
  const killed = await kill(command, isDue, share * (atLanding ? 150 : expected.acceptMs), wholeTree);
  if (killed) saw(`kills of accept: ${wholeTree ? "tree" : "process"}`);
  const isWhole = () => [before, expected.accepted].some((state) => isDeepStrictEqual(contentOf(p), state));
  if (!wholeTree) await until(() => !locksOf(p).length && isWhole(), "the landing to end by itself");
  else if (!isWhole()) saw("landings cut half-way, and mended by the next accept");
  assert.equal((await timed(accept(p))).json.status, "accepted");
  assert.deepEqual(contentOf(p), expected.accepted, "the checkout is fully accepted");
}

/** One run, killed once or twice while it builds, then in `accept` unless that ends first. Throws if it doesn't end as `expected`. */
export const killedRun = (seed, expected, saw = () => {}) =>
  withProject(async (p) => {
    const run = await killBuilding(p, randomFrom(`${seed}/run`), expected, saw);
    await killAccepting(p, run, randomFrom(`${seed}/accept`), expected, saw);
    for (const job of new Set(p.sharedLines("finished.txt")))
      assert.ok(finishes(p, job) <= expected.jobs.get(job), `${job} was finished, and done again`);
    assert.deepEqual(workspacesOf(p), [], "no workspace is left");
    p.git("fsck", "--connectivity-only");
  }).catch((error) => {
    // A run that nobody killed proves nothing, so another takes its place.
    if (error instanceof Missed) return killedRun(`${seed}+`, expected, saw);
    throw error;
  });
