// Where the replays' own time and money went, as means of the runs.
import { markdown, most, percent, sum } from "./figures.js";

const firstRequest = (conversations) => Math.min(...conversations.map(({ exchanges }) => exchanges[0].startedAt));
const lastResponse = (conversations) => most(conversations, ({ exchanges }) => exchanges.at(-1).endedAt);

/** The three stretches in which no agent on the critical path is talking to the model. */
function stretchesOf({ conversations, startedAt, seconds, own }) {
  const of = (wanted) => conversations.filter(({ role }) => role === wanted);
  const stretches = [
    ["From the command to the planner's request", firstRequest(conversations) - startedAt],
    [
      "From the last builder's result to the verifier's request",
      firstRequest(of("verifier")) - lastResponse(of("builder")),
    ],
    ["From the last response to the exit", startedAt + 1000 * seconds - lastResponse(conversations)],
  ].map(([name, ms]) => [name, ms / 1000]);
  return [...stretches, ["Starting agents, and their own commands", own - sum(stretches, ([, spent]) => spent)]];
}

export function ownTimeTable(runs) {
  const all = runs.map(stretchesOf);
  const mean = (row) => (sum(all, (stretches) => stretches[row][1]) / all.length).toFixed(1);
  return markdown(
    ["Own time", "Mean, s"],
    all[0].map(([name], row) => [name, mean(row)]),
  );
}

const nameOf = ({ role, extra }) => (role === "reviewer" ? (extra ? "rest of the committee" : "final reviewer") : role);

export function costTable(runs) {
  const names = new Set(runs.flatMap(({ conversations }) => conversations.map(nameOf)));
  const shareOf = (name) =>
    sum(runs, (run) => sum(run.conversations, (one) => (nameOf(one) === name ? one.usd / run.usd : 0))) / runs.length;
  return markdown(
    ["Role", "Mean share of the cost"],
    [...names].sort((a, b) => shareOf(b) - shareOf(a)).map((name) => [name, percent(shareOf(name))]),
  );
}
