import { describe, test } from "vitest";
import { outcomes, project } from "./support/project.js";

describe.concurrent("doctor", () => {
  test("tries a command agent that lives in the checkout, and misses one that isn't there", async (context) => {
    const { expect } = context;
    const agent = `#!/bin/sh\ntouch proof\necho '{"status":"ok","executive_summary":"It works."}' > "$SLIPWAY_RESULT"\n`;
    const user = project(context, { "agent.sh": agent }, { settings: { agent: { command: ["./agent.sh"] } } });
    const live = await user.cli("doctor", "--live", "--json");
    expect(outcomes(live)["live call"]).toBe("ok: the agent answered, and ran a command without the sandbox");
    expect(user.git("status", "--porcelain")).toBe("");
    user.write({ "agent.sh": null });
    expect(outcomes(await user.cli("doctor", "--json")).agent).toMatch(/^failed: .*agent\.sh` was not found/);
  });
});
