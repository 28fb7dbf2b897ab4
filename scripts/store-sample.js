// Writes test/stored/VERSION.json: one of each thing that this version stores, which every later version must open.
// Run it once for a release, after `npm run build`.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../test/support/project.js";
import { builds, critical, producer, QUICK, task } from "../test/support/samples.js";
import { CHANGE, sdd, WRITERS } from "../test/support/sdd.js";
import { pack, STORED } from "../test/support/stored.js";

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

const plan = {
  goal: "Make a and b",
  requirements: [{ id: "R1", text: "b gives what a gives" }],
  rulings: [{ question: "Which number?", choice: "1", cost: "one edit" }],
  tasks: [producer("a"), task("b", { consumes: ["a"], covers: ["R1"] })],
};
const note = { topic: "sums", text: "One function adds.", citations: [{ file: "src/add.js", line: 1, says: "add" }] };
const user = new Project(
  { ...QUICK, ".slipway/guides/money.md": "---\npaths: [src/a.js]\n---\nCount in cents.\n" },
  {
    script: {
      ...WRITERS,
      planner: { result: { flow: "build", why: "Two modules.", plan, cost_usd: 0.25 } },
      "builder:a": [builds("a", { body: "2" }), builds("a")],
      "builder:b": builds("b", { uses: "a", body: "a()" }),
      "builder:c": builds("c"),
      "builder:d": { result: { consent: "Drop the users table" } },
      reviewer: critical("It could say more.", { severity: "warning" }),
      explainer: { result: { notes: [note] } },
      builder: { write: { "answer.md": "42\n" } },
    },
  },
);

async function ends(status, ...args) {
  const { json, all } = await user.cli(...args, "--json");
  assert.equal(json.status, status, all);
  return json.run;
}

try {
  const runs = { learnt: await ends("verified", "run", "Explain sums", "--flow", "learn") };
  runs.verified = await ends("verified", "run", "Make a and b", "--yes");
  const later = { goal: "Make c and d", tasks: [task("c"), task("d", { after: ["c"] })] };
  runs.paused = await ends("paused", "run", "--plan", user.file("later.yaml", later));
  await ends("paused", "approve", runs.paused);
  user.file("plan.yaml", (await user.cli("status", runs.verified, "--plan")).stdout);

  user.write({ "openspec/config.yaml": "schema: spec-driven\n" });
  await sdd(user, "new", CHANGE, "Give me numbers");
  await sdd(user, "ff");

  user.file("home/.cursor/mcp.json", '{\n  // Mine\n  "mcpServers": {}\n}\n');
  await user.cli("install", "cursor", "--yes");

  const shown = { runs: {}, change: (await user.cli("sdd", "status", CHANGE, "--json")).json };
  for (const [name, id] of Object.entries(runs)) shown.runs[name] = (await user.cli("status", id, "--json")).json;

  user.file("tasks/answer/task.yaml", "request: Write the answer\ncheck: sh hidden.sh\n");
  user.file("tasks/answer/project/README.md", "A project\n");
  user.file("tasks/answer/hidden/hidden.sh", "grep -qx 42 answer.md\n");
  user.settings({ sandbox: true });
  user.script({
    builder: { write: { "answer.md": "42\n" } },
    planner: { result: { flow: "small", why: "One line." } },
  });
  const results = `--results=${join(user.top, "results")}`;
  const compared = await user.cli("eval", join(user.top, "tasks"), "--repeats=1", results, "--yes", "--json");
  assert.equal(compared.exit, 0, compared.all);
  shown.trials = compared.json.trials;
  user.settings({ sandbox: false });

  mkdirSync(STORED, { recursive: true });
  // A released sample is never written again.
  writeFileSync(join(STORED, `${version}.json`), pack(user, shown), { flag: "wx" });
} finally {
  user.remove();
}
