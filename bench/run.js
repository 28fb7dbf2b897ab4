// `npm run bench`: measures slipway against its targets. docs/benchmark.md gives the method.
import { randomInt } from "node:crypto";
import { availableParallelism, cpus, loadavg } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { paragraphs } from "../dist/domain/wording.js";
import { sandboxProblem } from "../dist/workspace/sandbox/sandbox.js";
import { drawnRows, graphsTable, modelledRows, replayRows, runsTable } from "./comparison.js";
import { latencyRows, scaleRows, workspaceRows } from "./engine.js";
import { markdown } from "./figures.js";
import { hookRows } from "./hook.js";
import { leversTable } from "./levers.js";
import { peerRows } from "./peer.js";
import { costTable, ownTimeTable } from "./profile.js";
import { FOLDER, readPublished } from "./published.js";
import { replay } from "./replay.js";
import { requestRows } from "./requests.js";
import { drawnWorkloads, publishedWorkloads } from "./workloads.js";

const NEED_DATA = ["replays", "drawn", "levers", "peer"];
const PARTS = [...NEED_DATA, "requests", "latency", "workspace", "scale", "hook"];

const numberThat = (holds, wanted) => (text) => {
  if (text.trim() && holds(Number(text))) return Number(text);
  throw new InvalidArgumentError(`It must be ${wanted}.`);
};
const wholeNumber = numberThat((n) => Number.isSafeInteger(n) && n >= 0, "a whole number");
const fraction = numberThat((n) => n > 0 && n <= 1, "above 0 and at most 1");

const {
  only = PARTS,
  seed = randomInt(1e6),
  scale,
  runs: names,
  data = FOLDER,
} = new Command("npm run bench --")
  .addOption(new Option("--only <row...>", "measure only these").choices(PARTS))
  .option("--seed <number>", "the seed of the drawn graphs (default: a new one)", wholeNumber)
  .option("--scale <fraction>", "what model time is multiplied by", fraction, 0.05)
  .option("--runs <name...>", "replay only these published runs")
  .option("--data <folder>", "where the published runs are (default: ../shared/bench)")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const tell = (text) => console.error(text);

function refuse(reason) {
  tell(reason);
  process.exit(2);
}

const published = readPublished(data);
const parts = only.filter((part) => published || !NEED_DATA.includes(part));
const absent = only.filter((part) => !parts.includes(part));
const absence =
  absent.length > 0 && `The published runs are absent from ${data}, so not measured: ${absent.join(", ")}.`;
if (!parts.length) refuse(absence);
const workloads = publishedWorkloads(published ?? []);
const unknown = names?.find((name) => !workloads.some((one) => one.name === name));
if (unknown) refuse(`There is no published run "${unknown}".`);
const noSandbox = await sandboxProblem();
if (noSandbox) refuse(`The benchmark runs with the sandbox on. ${noSandbox}`);

const startedAt = Date.now();
const [load] = loadavg();
const failures = [];

/** What `measure` gives, or an empty list if the part isn't wanted. One that fails leaves the others to be measured. */
async function part(name, measure, wanted = parts.includes(name)) {
  if (!wanted) return [];
  tell(`${((Date.now() - startedAt) / 1000).toFixed(0).padStart(4)} s  ${name}`);
  return measure().catch((error) => {
    failures.push(`${name} failed: ${error.message}`);
    return [];
  });
}

async function replayAll(list) {
  const runs = [];
  for (const workload of list) runs.push(await replay(workload, { scale }));
  return runs;
}

const chosen = workloads.filter(({ name }) => names?.includes(name) ?? true);
const replays = await part("replays", () => replayAll(chosen), parts.includes("replays") || parts.includes("levers"));
const drawn = await part("drawn", () => replayAll(drawnWorkloads(published, seed, 2)));
const [levers] = await part("levers", async () => (replays.length ? [await leversTable(replays, scale)] : []));
const rows = [
  ...(replays.length ? replayRows(replays) : []),
  ...(drawn.length ? drawnRows(drawn, seed) : []),
  ...(await part("peer", () => peerRows(workloads[0], tell))),
  ...(await part("requests", requestRows)),
  ...(await part("latency", latencyRows)),
  ...(await part("workspace", workspaceRows)),
  ...(await part("scale", scaleRows)),
  ...(await part("hook", hookRows)),
];

const targets = (list) =>
  markdown(
    ["Measure", "Target", "Result", "Met"],
    list.map(({ measure, target, found, met }) => [measure, target, found, met ? "yes" : "**no**"]),
  );
const runs = [...replays, ...drawn];
console.log(
  paragraphs(
    `A replay with a scripted model: no live model was asked. Seed ${seed}, model time × ${scale}, ${((Date.now() - startedAt) / 60_000).toFixed(1)} minutes.`,
    `${availableParallelism()} cores of ${cpus()[0].model}, ${process.platform}, Node ${process.versions.node}, load ${load.toFixed(1)} at the start.`,
    rows.length > 0 && targets(rows),
    replays.length > 0 && targets(modelledRows(replays)),
    runs.length > 0 && paragraphs(runsTable(runs), graphsTable(runs)),
    replays.length > 0 && paragraphs(ownTimeTable(replays), costTable(replays)),
    levers,
    absence,
    ...failures,
  ),
);
process.exitCode = failures.length ? 1 : 0;
