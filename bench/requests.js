// What builders' first requests hold, and how much of that comes from the cache.
import { countTokens } from "../dist/replay/cache.js";
import { scriptOf } from "../dist/replay/cast.js";
import { scriptedProject, submit, writes } from "../test/support/claude.js";
import { NODE, task } from "../test/support/samples.js";
import { most, percent, sum } from "./figures.js";
import { FIRST_TOKEN_SECONDS } from "./script.js";
import { tidily, timedRun } from "./timed.js";

const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));
const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} KB`;

/** The tokens that siblings have in common: the tools and the system prompt. */
export const primeTokens = ({ body }) =>
  countTokens(sum([...body.tools, ...body.system], ({ cache_control: _, ...block }) => bytesOf(block)));

/** The first exchange of each builder, in a given plan whose tasks are all ready at once. Model time is not scaled. */
const firstExchanges = (count) =>
  tidily(async (context) => {
    const ids = Array.from({ length: count }, (_, i) => `t${i + 1}`);
    const builder = (id) => [
      `builder:${id}`,
      [{ waitSeconds: FIRST_TOKEN_SECONDS, blocks: [...writes(id), submit()] }],
    ];
    const others = ["task-reviewer", "reviewer", "verifier"].map((role) => [role, [[submit()]]]);
    const cast = Object.fromEntries([...ids.map(builder), ...others]);
    const user = await scriptedProject(context, NODE, () => scriptOf(cast), { sandbox: true });
    await timedRun(user, ["--plan", user.file("plan.yaml", { goal: "Do the work", tasks: ids.map((id) => task(id)) })]);
    return user.exchanges("builder");
  });

export async function requestRows() {
  const [, ...siblings] = await firstExchanges(4);
  const whole = most(siblings, ({ request }) => request.bytes);
  const bare = most(siblings, ({ request }) => {
    const brief = request.prompt.slice(request.prompt.indexOf("# Task "));
    return request.bytes - bytesOf(request.body.system.at(-1).text) - bytesOf(brief);
  });
  const share = Math.min(
    ...siblings.map(({ request, tokens }) => Math.min(1, tokens.cacheRead / primeTokens(request))),
  );
  return [
    {
      measure: "A builder's first request",
      target: "at most 12 KB without prime and brief; 16 KB in all for a tiny plan",
      found: `${kilobytes(bare)}; ${kilobytes(whole)}`,
      met: bare <= 12_000 && whole <= 16_000,
    },
    {
      measure: "Share of the prime that sibling builders read from the cache on their first call",
      target: "at least 95%",
      found: `${percent(share)} (the least of ${siblings.length} that were ready with their leader)`,
      met: share >= 0.95,
    },
  ];
}
