import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { readTrials } from "../dist/eval/results.js";
import { builds } from "./support/samples.js";
import { CHANGE } from "./support/sdd.js";
import { STORED, unpack } from "./support/stored.js";

describe.concurrent.each(readdirSync(STORED))("what was stored in %s", (name) => {
  test("shows the same receipts, and its verified run is accepted", async (context) => {
    const { expect } = context;
    const { user, shown } = unpack(context, name);
    for (const receipt of Object.values(shown.runs))
      expect((await user.cli("status", receipt.run, "--json")).json).toMatchObject(receipt);
    const { run } = shown.runs.verified;
    const page = join(user.top, "report.html");
    expect((await user.cli("report", run, "--html", page)).exit).toBe(0);
    expect(readFileSync(page, "utf8")).toContain("Make a and b");
    const accepted = await user.cli("accept", run, "--json");
    expect(accepted.json.status, accepted.all).toBe("accepted");
    expect(user.git("show", "HEAD:src/b.js")).toContain("return a();");
  });

  test("goes on with its paused run, and does no finished job again", async (context) => {
    const { expect } = context;
    const { user, shown } = unpack(context, name, { "builder:d": builds("d") });
    const done = await user.cli("approve", shown.runs.paused.run, "--json");
    expect(done.json.status, done.all).toBe("verified");
    expect(user.calls("builder").map(({ task }) => task)).toEqual(["d"]);
  });

  test("has a plan, a change, an install and trials that are still read", async (context) => {
    const { expect } = context;
    const { user, shown } = unpack(context, name);
    expect((await user.cli("lint", join(user.top, "plan.yaml"))).exit).toBe(0);
    expect((await user.cli("sdd", "status", CHANGE, "--json")).json).toMatchObject(shown.change);

    const settings = () => readFileSync(join(user.home, ".cursor/mcp.json"), "utf8");
    expect(settings()).toContain("slipway");
    await user.cli("install", "cursor", "--undo", "--yes");
    expect(settings()).toBe('{\n  // Mine\n  "mcpServers": {}\n}\n');

    const results = join(user.top, "results");
    const { design } = JSON.parse(readFileSync(join(results, "trials.json"), "utf8"));
    expect(shown.trials).toHaveLength(2);
    expect(readTrials(results, design)).toMatchObject(shown.trials);
  });
});
