import { priceOf } from "../dist/domain/prices.js";
import { scriptedProject } from "../test/support/claude.js";
import { NODE } from "../test/support/samples.js";
import { floorOf, modelSeconds } from "./chain.js";
import { sum } from "./figures.js";
import { requestOf } from "./product.js";
import { scriptFor } from "./script.js";
import { tidily, timedRun } from "./timed.js";

export const contextOf = ({ input, cacheRead, cacheWrite5m, cacheWrite1h }) =>
  input + cacheRead + cacheWrite5m + cacheWrite1h;

export const usdOf = (model, { input = 0, output = 0, cacheRead = 0, cacheWrite5m = 0, cacheWrite1h = 0 }) =>
  priceOf(model, { input, output, cacheRead, cacheWrite: cacheWrite5m + cacheWrite1h }, cacheWrite1h);

/** Each conversation with its exchanges and their price. `extra` marks the roles that only slipway has. */
function billed(conversations, exchanges) {
  const all = [...conversations].map(([prompt, conversation]) => {
    const own = exchanges.filter(({ request }) => request.prompt === prompt);
    const { model } = own[0].request;
    return { ...conversation, model, exchanges: own, usd: sum(own, ({ tokens }) => usdOf(model, tokens)) };
  });
  const [finalReviewer] = all.filter(({ role }) => role === "reviewer").sort((a, b) => b.usd - a.usd);
  const isExtra = (one) => ["tester", "verifier", "reviewer"].includes(one.role) && one !== finalReviewer;
  return all.map((one) => ({ ...one, extra: isExtra(one) }));
}

/** A replay that did less than the recorded work proves nothing, so it is an error. */
function insistOnFairness({ name, tasks, final }, conversations) {
  const played = conversations.flatMap(({ parts }) => parts);
  for (const part of [final, ...tasks.flatMap((task) => [task.part, ...(task.review ?? [])])])
    if (!played.includes(part)) throw new Error(`${name} never played its ${part.role} ${part.label}.`);
  for (const { role, steps, exchanges } of conversations.filter(({ parts }) => parts.length)) {
    const grown = contextOf(exchanges.at(-1).tokens) - contextOf(exchanges[0].tokens);
    const recorded = sum(steps, ({ growth }) => growth);
    if (exchanges.length < steps.length || grown < 0.98 * recorded)
      throw new Error(
        `A ${role} of ${name} made ${exchanges.length} calls and grew by ${grown} of ${recorded} tokens.`,
      );
  }
}

/**
 * Replays a workload through the CLI and Claude Code, with model time multiplied by `scale`.
 *
 * Every path through the run holds at most `model` seconds of model time, so at full scale none is longer than the
 * measured wall time plus the `(1 - scale) * model` that scaling took out. That bound is `wall`.
 */
export const replay = (workload, { scale, sandbox = true, streamed = true, remembered = true }) =>
  tidily(async (context) => {
    const { script, conversations: played } = scriptFor(workload, { streamed });
    const user = await scriptedProject(context, NODE, () => script, { sandbox, timeScale: scale });
    const args = [user.file("request.md", requestOf(workload))];
    const run = await timedRun(user, args, remembered ? {} : { BENCH_FORGET: "1" });
    const conversations = billed(played, user.server.exchanges);
    insistOnFairness(workload, conversations);
    const model = modelSeconds(workload, conversations, { streamed });
    const own = run.seconds - scale * model;
    const extras = conversations.filter(({ extra }) => extra);
    const usd = sum(conversations, (one) => one.usd);
    return {
      ...run,
      workload,
      scale,
      conversations,
      floor: floorOf(workload),
      model,
      own,
      wall: model + own,
      usd,
      sharedUsd: usd - sum(extras, (one) => one.usd),
      unscripted: user.server.exchanges.length - sum(conversations, ({ steps }) => steps.length),
    };
  });
