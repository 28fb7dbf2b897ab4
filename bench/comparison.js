// The replays against their floors and against superlite's recorded runs.
import { geometricMean, markdown, most, sum, times } from "./figures.js";
import { builders, SHORT_CALL, shortCall, withBuilders } from "./levers.js";
import { usdOf } from "./replay.js";
import { describeGraph } from "./workloads.js";

/** The modelled row's assumptions: which builders the planner splits in two, and what each half spends on starting. */
const SPLIT_ABOVE_SECONDS = 150;
const START_SECONDS = 15;

const overFloor = ({ wall, floor }) => wall / floor;
const faster = ({ workload, wall }) => workload.recorded.seconds / wall;
const cheaper = (key) => (run) => run.workload.recorded.usd / run[key];

function floorRow(what, runs) {
  const worst = most(runs, overFloor);
  return {
    measure: `Wall time over the floor set by model time, ${what}`,
    target: "at most 1.05×",
    found: `${times(geometricMean(runs, overFloor), 3)} (geometric mean; the worst ${times(worst, 3)})`,
    met: worst <= 1.05,
  };
}

export const drawnRows = (runs, seed) => [floorRow(`${runs.length} graphs from seed ${seed}`, runs)];

export function replayRows(runs) {
  const [speed, shared, all] = [faster, cheaper("sharedUsd"), cheaper("usd")].map((of) => geometricMean(runs, of));
  const ceiling = geometricMean(runs, ({ workload, floor }) => workload.recorded.seconds / floor);
  const unscripted = sum(runs, (run) => run.unscripted);
  const calls = sum(runs, ({ conversations }) => sum(conversations, ({ exchanges }) => exchanges.length));
  return [
    floorRow(`${runs.length} published runs`, runs),
    {
      measure: "Against superlite's recorded runs, same model work: time",
      target: "at least 1.65× faster",
      found: `${times(speed, 3)} (the floor would give ${times(ceiling)})`,
      met: speed >= 1.65,
    },
    { measure: "Cost, for the roles that both have", target: "2× cheaper", found: times(shared), met: shared >= 2 },
    { measure: "Cost, with our extra proof", target: "1.6× cheaper", found: times(all), met: all >= 1.6 },
    {
      measure: "Model calls spent on coordination",
      target: "0",
      found: `${unscripted} of ${calls}`,
      met: unscripted === 0,
    },
  ];
}

/**
 * A run as it would be if each builder needed neither an opening nor a closing call, and the planner knew which tasks
 * will be long and split them. Two halves keep the whole's output and growth, each reads half as much context, and
 * the second pays for a start of its own.
 */
function modelled(run) {
  const isLong = ({ part }) => part.seconds > SPLIT_ABOVE_SECONDS;
  const secondsOf = (task) =>
    (isLong(task) ? task.part.seconds / 2 + START_SECONDS : task.part.seconds) - 2 * SHORT_CALL.seconds;
  const saved = sum(builders(run), (builder) => {
    const { model, tasks, exchanges } = builder;
    const cacheRead = sum(exchanges, ({ tokens }) => tokens.cacheRead) / 2;
    const bySplit = isLong(tasks[0]) ? usdOf(model, { cacheRead }) - usdOf(model, exchanges[0].tokens) : 0;
    return bySplit + shortCall(builder, exchanges[0]) + shortCall(builder, exchanges.at(-1));
  });
  return { ...run, wall: withBuilders(run, secondsOf) + run.own, sharedUsd: run.sharedUsd - saved };
}

export function modelledRows(runs) {
  const [speed, cost] = [faster, cheaper("sharedUsd")].map((of) => geometricMean(runs.map(modelled), of));
  const measure = `Modelled, not measured: two calls fewer a builder, and each over ${SPLIT_ABOVE_SECONDS} s split in two`;
  return [
    { measure: `${measure}: time`, target: "at least 2× faster", found: times(speed), met: speed >= 2 },
    {
      measure: "The same: cost, for the roles that both have",
      target: "3× (a goal)",
      found: times(cost),
      met: cost >= 3,
    },
  ];
}

export function runsTable(runs) {
  const seconds = (value) => value?.toFixed(0) ?? "";
  const dollars = (value) => (value ? `$${value.toFixed(2)}` : "");
  return markdown(
    [
      "Run",
      "Tasks",
      "Floor, s",
      "Model, s",
      "Own, s",
      "Wall, s",
      "Over floor",
      "superlite, s",
      "Shared roles",
      "All roles",
      "superlite",
    ],
    runs.map((run) => [
      run.workload.name,
      run.workload.tasks.length,
      seconds(run.floor),
      seconds(run.model),
      run.own.toFixed(1),
      seconds(run.wall),
      times(overFloor(run), 3),
      seconds(run.workload.recorded?.seconds),
      dollars(run.sharedUsd),
      dollars(run.usd),
      dollars(run.workload.recorded?.usd),
    ]),
  );
}

export const graphsTable = (runs) =>
  markdown(
    ["Run", "Graph"],
    runs.map(({ workload }) => [workload.name, describeGraph(workload)]),
  );
