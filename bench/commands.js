// `node bench/commands.js`: times each command, from its start to its exit, on a small repository and a large one.
import { rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { paragraphs } from "../dist/domain/wording.js";
import { builds, NODE, task } from "../test/support/samples.js";
import { filesOf } from "../test/support/sdd.js";
import { markdown, middle } from "./figures.js";
import { standInProject } from "./stand-in.js";
import { tidily, timedRun } from "./timed.js";

const program = new Command("node bench/commands.js")
  .option("--files <number>", "the size of the large repository", Number, 50_000)
  .option("--repeats <number>", "how often each command is timed", Number, 3)
  .option("--no-sandbox", "leave the sandbox off")
  .parse();
const { files, repeats, sandbox } = program.opts();
if (![files, repeats].every((n) => Number.isSafeInteger(n) && n > 0))
  program.error("--files and --repeats must be whole numbers above 0.");

const bulk = (count) => Array.from({ length: count }, (_, i) => [`data/${i % 250}/${i}.txt`, `${i % 500}\n`]);

/** Seconds for each command, once. It leaves the repository as it found it, with no run and nothing remembered. */
async function round(user) {
  const seconds = new Map();
  const start = user.git("rev-parse", "HEAD");
  async function time(name, ...more) {
    const startedAt = performance.now();
    const { exit, all } = await user.cli(...name.split(" "), ...more);
    if (exit) throw new Error(`slipway ${name} exited ${exit}:\n${all}`);
    seconds.set(`\`${name}\``, (performance.now() - startedAt) / 1000);
  }
  async function run(name) {
    const { entries, startedAt, seconds: whole } = await timedRun(user, ["Make a", "--flow", "small"]);
    const firstJob = entries.find(({ type }) => type === "job-started");
    seconds.set(`${name}, up to the first job`, (firstJob.at - startedAt) / 1000).set(`${name}, to its end`, whole);
  }

  await time("--help");
  await time("doctor", ...(sandbox ? [] : ["--no-sandbox"]));
  await time("lint", user.file("plan.yaml", { goal: "Make a", tasks: [task("a")] }));
  await time("sdd status");
  await run("`run --flow small --yes`");
  for (const name of ["status", "list", "diff", "report", "report --json", "report --markdown"]) await time(name);
  await time("report --html", join(user.top, "report.html"));
  for (const name of ["verify", "open", "discard --yes"]) await time(name);
  await run("the same with its baseline remembered");
  for (const name of ["accept", "clean --closed"]) await time(name);

  user.git("reset", "-q", "--hard", start);
  rmSync(join(user.home, ".cache"), { recursive: true, force: true });
  return seconds;
}

const roundsOn = (more) =>
  tidily(async (context) => {
    const tree = {
      ...NODE,
      "openspec/config.yaml": "schema: spec-driven\n",
      ...filesOf(),
      ...Object.fromEntries(more),
    };
    const user = standInProject(context, tree, [{ id: "change", files: builds("a").write }], sandbox);
    const rounds = [];
    while (rounds.length < repeats) rounds.push(await round(user));
    return rounds;
  });

const [load] = loadavg();
const sizes = [await roundsOn([]), await roundsOn(bulk(files))];
const median = (rounds, name) => `${middle(rounds.map((seconds) => seconds.get(name))).toFixed(2)} s`;
console.log(
  paragraphs(
    `Medians of ${repeats}, with the sandbox ${sandbox ? "on" : "off"} and an agent that takes no time. A run's time includes its checks.`,
    `${availableParallelism()} cores of ${cpus()[0].model}, ${process.platform}, Node ${process.versions.node}, load ${load.toFixed(1)} at the start.`,
    markdown(
      ["Command", "A small repository", `With ${files.toLocaleString("en")} more files`],
      [...sizes[0][0].keys()].map((name) => [name, ...sizes.map((rounds) => median(rounds, name))]),
    ),
  ),
);
