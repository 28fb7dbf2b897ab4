import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { middle, sum } from "./figures.js";

export const FOLDER = fileURLToPath(new URL("../../shared/bench/", import.meta.url));

export const OPUS_TOKENS_A_SECOND = 83;

/** The system prompt and tools of a published agent: its peak context less its cache writes, where it shared them. */
const THEIR_PREFIX = 4677;

function readCsv(file) {
  const [head, ...rows] = readFileSync(file, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const value = (cell) => (cell === "" ? undefined : Number.isNaN(Number(cell)) ? cell : Number(cell));
  return rows.map((cells) => Object.fromEntries(head.map((name, i) => [name, value(cells[i])])));
}

/** Shares a model's billed output among its agents by their estimates, or by their seconds where there is none. */
function outputOf(agent, run, agents) {
  if (agent.model === "opus") return agent.seconds * OPUS_TOKENS_A_SECOND;
  const peers = agents.filter(({ model }) => model === agent.model);
  const known = peers.filter((peer) => peer.output_estimate);
  const rate = sum(known, (peer) => peer.output_estimate) / sum(known, (peer) => peer.seconds) || 1;
  const weight = (peer) => peer.output_estimate ?? peer.seconds * rate;
  return (run[`${agent.model}_output_tokens`] * weight(agent)) / sum(peers, weight);
}

/** The tokens added by each call, on the curve from 0 to the recorded peak whose sum is the recorded input. */
function growthOf({ calls, peak_context, cache_read, cache_write }) {
  const curve = (power) =>
    Array.from({ length: calls }, (_, call) => (peak_context - THEIR_PREFIX) * (call / (calls - 1)) ** power);
  let [low, high] = [0.01, 10];
  while (high - low > 1e-4) {
    const power = (low + high) / 2;
    if (sum(curve(power)) + calls * THEIR_PREFIX > cache_read + cache_write) low = power;
    else high = power;
  }
  return curve(low).map((tokens, call, all) => (all[call + 1] ?? tokens) - tokens);
}

/** An agent's recorded work: each call's seconds, output tokens, and the tokens that it adds to the context. */
function partOf(agent, run, agents) {
  const { role, model, label, seconds, calls, lines } = agent;
  const output = Math.ceil(outputOf(agent, run, agents) / calls);
  const steps = growthOf(agent).map((growth) => ({ seconds: seconds / calls, output, growth }));
  return { role, model, label, lines, seconds, steps };
}

/** The published runs with their agents' parts, or undefined if the folder doesn't hold them. */
export function readPublished(folder = FOLDER) {
  if (!existsSync(`${folder}/runs.csv`)) return undefined;
  const all = readCsv(`${folder}/agents.csv`);
  const usualLines = (model) =>
    middle(all.flatMap((one) => (one.role === "builder" && one.model === model && one.lines) || []));
  for (const agent of all) agent.lines ??= agent.label.split("+").length * usualLines(agent.model);
  return readCsv(`${folder}/runs.csv`).map((run) => {
    const agents = all.filter((agent) => agent.run === run.run);
    return {
      name: run.run,
      recorded: { seconds: run.wall_seconds, usd: run.cost_usd },
      writeSeconds: run.plan_write_seconds,
      parts: agents.map((agent) => partOf(agent, run, agents)),
    };
  });
}
