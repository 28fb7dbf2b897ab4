import { test } from "vitest";
import { bash, claudeProject, refusal, submit, writes } from "../support/claude.js";
import { NODE } from "../support/samples.js";

test("the user's variables take no tool, output or wait from slipway, and a huge command is answered", async (context) => {
  const { expect } = context;
  const refusals = Array(2).fill(refusal(429, "rate_limit_error", "Too many requests", { "retry-after": "0" }));
  const user = await claudeProject(context, NODE, {
    builder: [
      [bash("seq 3000"), bash(`true # ${"x".repeat(140_000)}`)],
      [...writes("a"), submit()],
    ],
    reviewer: [() => refusals.shift() ?? { blocks: [submit()] }],
  });
  Object.assign(user.env, {
    CLAUDE_CODE_COORDINATOR_MODE: "1",
    BASH_MAX_OUTPUT_LENGTH: "2000",
    CLAUDE_CODE_RETRY_WATCHDOG: "1",
    CLAUDE_CODE_MAX_RETRIES: "1",
  });
  const run = await user.small();
  expect(run.json.status, run.all).toBe("verified");
  const [counted, huge] = user.requests("builder")[1].replies;
  expect(counted.split("\n")).toHaveLength(3000);
  expect(huge).toContain("too long to start");
  expect(run.stderr).toContain("Going on shortly");
});
