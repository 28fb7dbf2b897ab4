import { describe, test } from "vitest";
import { engram } from "./support/engram.js";
import { project, writeFiles } from "./support/project.js";
import { QUICK } from "./support/samples.js";
import { ARTIFACTS, CHANGE, FOLDER, filesOf, sdd, stages, WRITERS } from "./support/sdd.js";

/** A step that ends only once the other has begun. */
const meets = (own, other) => `touch $SHARED/${own}; until [ -e $SHARED/${other} ]; do sleep 0.05; done`;

describe.concurrent("planning a change", () => {
  test("explores topics side by side, and keeps everything in Engram where it answers", async (context) => {
    const { expect } = context;
    const server = await engram(context);
    const script = {
      ...WRITERS,
      surveyor: { result: { context: "Plain ESM.", tdd: true } },
      explorer: {
        sh: "touch $SHARED/in.$$; until [ $(ls $SHARED/in.* | wc -l) -ge 2 ]; do sleep 0.05; done",
        result: { detailed_report: "What was found." },
      },
      specifier: { ...WRITERS.specifier, sh: meets("specs", "design") },
      designer: { ...WRITERS.designer, sh: meets("design", "specs") },
    };
    const made = project(context, { ...QUICK, ".gitignore": "openspec/\n" }, { script });
    made.env.ENGRAM_PORT = `${server.port}`;

    const described = await sdd(made, "init");
    expect(described.json.sdd, described.all).toMatchObject({
      store: "engram",
      config: { context: "Plain ESM.", tdd: true, detected: { stack: ["Node.js"] } },
    });
    const planned = await sdd(made, "ff", CHANGE, "Give me numbers");
    expect(planned.json.next, planned.all).toBe(`slipway sdd apply ${CHANGE} --store engram`);
    expect(made.calls("proposer")[0].prompt).toContain("Plain ESM.");

    const explored = await made.cli("sdd", "explore", "numbers", "letters");
    expect(explored.stdout, explored.all).toMatch(/^What was found\./);
    const prompts = made.calls("explorer").map(({ prompt }) => prompt);
    expect(prompts).toHaveLength(3);
    expect(prompts.find((text) => text.includes("Your topic\n\nnumbers"))).toContain(`- ${CHANGE} (sdd/${CHANGE}/`);
    expect(prompts[2]).toMatch(/The report on: numbers[\s\S]*The report on: letters/);
    expect(made.git("status", "--porcelain", "--ignored")).toBe("");
  });

  test("marks what depends on an edit as stale, revises on request, and gives up on a silent writer", async (context) => {
    const { expect } = context;
    const revised = `${ARTIFACTS["design.md"]}One file after all.\n`;
    const designer = [WRITERS.designer, { write: { [`${FOLDER}/design.md`]: revised } }];
    const made = project(context, QUICK, { script: { ...WRITERS, designer, "task-writer": {} } });
    made.write(filesOf("proposal.md"));
    expect(await stages(made)).toMatchObject({ specs: "ready", design: "ready", tasks: "blocked" });

    const failed = await sdd(made, "ff", CHANGE);
    expect(failed.exit, failed.all).toBe(1);
    expect(failed.json.reason).toContain(`The task-writer gave no usable ${FOLDER}/tasks.md in 3 tries`);
    expect(made.calls("proposer")).toEqual([]);

    made.write({ [`${FOLDER}/proposal.md`]: `${ARTIFACTS["proposal.md"]}And more.\n` });
    const again = await sdd(made, "continue", "--revise", "design", "--comment", "Use one file");
    expect(again.exit, again.all).toBe(0);
    expect(made.calls("designer")[1].prompt).toMatch(/And more\.[\s\S]*Use one file/);
    expect(made.read(`${FOLDER}/design.md`)).toBe(revised);
    expect(await stages(made)).toMatchObject({ proposal: "done", specs: "stale", design: "done", tasks: "ready" });

    for (const [args, message] of [
      [["new", CHANGE], `${CHANGE} already exists`],
      [["new", "../out"], "can't name a change"],
      [["apply"], "has no task list yet"],
      [["verify", "add-number"], `Did you mean "${CHANGE}"?`],
    ]) {
      const { exit, stderr } = await sdd(made, ...args);
      expect([exit, stderr]).toEqual([2, expect.stringContaining(message)]);
    }
  });

  test("hands a host its jobs, checks each on submit, and goes on after a stop", async (context) => {
    const { expect } = context;
    const made = project(context, { ...QUICK, "openspec/config.yaml": "schema: spec-driven\n" });
    const ok = made.file("result.json", { status: "ok", executive_summary: "Written." });
    const take = async () => (await made.cli("next", "--json")).json;
    const started = await sdd(made, "new", CHANGE, "Give me numbers", "--agent", "host", "--detach");
    try {
      const explorer = await take();
      expect(explorer, started.all).toMatchObject({ role: "explorer" });
      writeFiles(explorer.workspace, filesOf("exploration.md"));
      expect((await made.cli("submit", explorer.job, ok)).stdout).toContain("Accepted.");
      await made.cli("stop");
      expect((await sdd(made, "continue", "--detach")).json.run).toBe(started.json.run);

      const proposer = await take();
      expect(proposer.role).toBe("proposer");
      writeFiles(proposer.workspace, { [`${FOLDER}/proposal.md`]: "## Why\nBecause.\n" });
      const refused = await made.cli("submit", proposer.job, ok);
      expect([refused.exit, refused.stdout]).toEqual([1, expect.stringContaining("there is no Rollback section")]);
      writeFiles(proposer.workspace, filesOf("proposal.md"));
      expect((await made.cli("submit", proposer.job, ok)).exit).toBe(0);
      const { stdout } = await made.cli("next");
      expect(stdout).toContain(`proposal: ${FOLDER}/proposal.md\n  Written.`);
      expect(stdout).toContain(`Next: slipway sdd continue ${CHANGE} --agent host --detach`);
    } finally {
      await made.cli("stop");
    }
  });
});
