// What each lever is worth. "Measured" is a second replay with it off; "computed" comes from the replays' exchanges.
import { neighbours } from "../dist/build/tasks/task-reviews.js";
import { modelSeconds } from "./chain.js";
import { markdown, most, signed, sum } from "./figures.js";
import { OUTLINE_SHARE, planOf } from "./product.js";
import { OPUS_TOKENS_A_SECOND } from "./published.js";
import { contextOf, replay, usdOf } from "./replay.js";
import { primeTokens } from "./requests.js";
import { FIRST_TOKEN_SECONDS } from "./script.js";

/** A call that does no work: it opens a file, or says goodbye. */
export const SHORT_CALL = { seconds: FIRST_TOKEN_SECONDS + 1, output: 100 };

export const builders = ({ conversations }) => conversations.filter(({ role }) => role === "builder");

export const withBuilders = ({ workload, conversations }, secondsOf) =>
  modelSeconds(
    {
      ...workload,
      tasks: workload.tasks.map((task) => ({ ...task, part: { ...task.part, seconds: secondsOf(task) } })),
    },
    conversations,
  );

const chainChange = (levers) => (run) => modelSeconds(run.workload, run.conversations, levers) - run.model;

export const shortCall = ({ model }, { tokens }) =>
  usdOf(model, { cacheRead: contextOf(tokens), output: SHORT_CALL.output });

const rewritten = (model, tokens) => usdOf(model, { cacheWrite5m: tokens }) - usdOf(model, { cacheRead: tokens });

/** With every builder ready at once, as after an approval, all but the first of a model would write the prime again. */
function primesRewritten(run) {
  const siblings = builders(run).filter(({ model }, i, all) => all.findIndex((one) => one.model === model) < i);
  return sum(siblings, ({ model, exchanges }) => rewritten(model, primeTokens(exchanges[0].request)));
}

/** Every write at the hour's price, less what was written again because its five minutes had passed. */
const hourCache = ({ conversations }) =>
  sum(conversations, ({ model, exchanges }) => {
    const lost = sum([...exchanges.slice(1).entries()], ([i, { tokens }]) =>
      Math.max(0, contextOf(exchanges[i].tokens) - tokens.cacheRead),
    );
    const written = sum(exchanges, ({ tokens }) => tokens.cacheWrite5m);
    return usdOf(model, { cacheWrite1h: written - lost, cacheRead: lost }) - usdOf(model, { cacheWrite5m: written });
  });

/** A task reviewer is the only job that starts when a builder is idle. It saves its first write, and carries that builder's context. */
const warmReuse = (run) =>
  sum(
    run.conversations.filter(({ role }) => role === "task-reviewer"),
    ({ model, tasks, exchanges }) => {
      const carried = contextOf(
        builders(run)
          .find((one) => one.tasks[0] === tasks[0])
          .exchanges.at(-1).tokens,
      );
      const saved = primeTokens(exchanges[0].request);
      return usdOf(model, { cacheRead: (carried - saved) * exchanges.length });
    },
  );

/** Sharing is taken to save the whole of each reviewer that was not recorded, if a neighbour has one. */
const reviewersSaved = ({ workload, conversations }) =>
  sum(neighbours(planOf(workload).tasks), (group) => {
    const isHere = ({ role, tasks }) => role === "task-reviewer" && group.some(({ id }) => id === tasks[0].id);
    const all = conversations.filter(isHere);
    const further = all.filter(({ tasks }) => !tasks.some(({ review }) => review));
    return -sum(further.slice(further.length === all.length ? 1 : 0), ({ usd }) => usd);
  });

/** The members' first messages differ only in their last lines, so with a breakpoint there one write would serve all. */
const packetShared = ({ conversations }) =>
  -sum(conversations.filter(({ role }) => role === "reviewer").slice(1), ({ model, exchanges }) =>
    rewritten(model, exchanges[0].tokens.cacheWrite5m),
  );

const outlineSeconds = ({ workload }) => FIRST_TOKEN_SECONDS + workload.writeSeconds * OUTLINE_SHARE;
const outlineUsd = (run) => usdOf("opus", { output: outlineSeconds(run) * OPUS_TOKENS_A_SECOND });

/** The planner can be told only about the task with the most planned lines. At best, its halves take half as long. */
function splitLargest(run) {
  const largest = most(run.workload.tasks, ({ lines }) => lines);
  const chain = withBuilders(run, ({ lines, part }) => part.seconds / (lines === largest ? 2 : 1));
  return chain + outlineSeconds(run) - run.model;
}

/** Joining each task of under 100 lines to another saves at most its first request. */
const joinTiny = (run) =>
  outlineUsd(run) -
  sum(builders(run), ({ model, tasks, exchanges }) => (tasks[0].lines < 100 ? usdOf(model, exchanges[0].tokens) : 0));

const COMPUTED = [
  ["Streamed briefs: off", chainChange({ streamed: false })],
  ["Reviews, hidden tests and the verifier overlapped: off", chainChange({ overlapped: false })],
  ["Leader first: off, with all builders ready at once", chainChange({ stagger: false }), primesRewritten],
  [
    "Complete briefs: off, so one more short call",
    (run) => withBuilders(run, ({ part }) => part.seconds + SHORT_CALL.seconds) - run.model,
    (run) => sum(builders(run), (one) => shortCall(one, one.exchanges[0])),
  ],
  [
    "No closing turn: off, so one more short call",
    () => SHORT_CALL.seconds,
    (run) => sum(run.conversations, (one) => shortCall(one, one.exchanges.at(-1))),
  ],
  ["A reviewer shared up to 400 lines in small plans too: on", chainChange({ grouping: neighbours }), reviewersSaved],
  ["The committee reads one cached copy of the diff: on", () => 0, packetShared],
  ["The 1-hour cache: on", () => 0, hourCache],
  ["An idle builder reused as the next reviewer: on", () => 0, warmReuse],
  ["The planner told to split its largest task: on", splitLargest, outlineUsd],
  ["The planner told to join tiny tasks: on", outlineSeconds, joinTiny],
];

export async function leversTable(runs, scale) {
  const mean = (of) => signed(sum(runs, of) / runs.length);
  const computed = COMPUTED.map(([name, seconds, usd = () => 0]) => [
    name,
    mean((run) => seconds(run) / run.wall),
    mean((run) => usd(run) / run.usd),
    `computed, mean of ${runs.length}`,
  ]);
  const [on] = runs.toSorted((a, b) => a.seconds - b.seconds);
  const measured = [];
  for (const [name, levers] of [
    ["Streamed briefs: off", { streamed: false }],
    ["Gate results remembered: off", { remembered: false }],
  ]) {
    const off = await replay(on.workload, { scale, ...levers });
    measured.push([
      name,
      signed(off.wall / on.wall - 1),
      signed(off.usd / on.usd - 1),
      `measured on ${on.workload.name}`,
    ]);
  }
  return markdown(["Change", "Wall time", "Cost", "How"], [...measured, ...computed]);
}
