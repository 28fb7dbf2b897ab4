import { describe, test } from "vitest";
import { gateOf, project } from "./support/project.js";
import { verdictLines } from "./support/proof.js";
import { builds, NODE, nodeTest, task } from "./support/samples.js";

const SIGN_IMPORT = 'import { sign } from "../src/sign.js";';
const sign = (body) => ({ "src/sign.js": `export function sign(n) {\n  return ${body};\n}\n` });
/** Wrong for zero, which its own test doesn't try. */
const BUGGY = {
  ...sign("n > 0 ? 1 : -1"),
  "test/sign.test.js": nodeTest(SIGN_IMPORT, { "R1 positive": "assert.equal(sign(2), 1);" }),
};
const MENDED = sign("Math.sign(n)");

describe.concurrent("proof beyond the builder's own tests", () => {
  test("hidden tests catch a bug and stay hidden, and a wrong one is dropped by a ruling", async (context) => {
    const { expect } = context;
    const hidden = nodeTest(`${SIGN_IMPORT}\n// PELICAN`, {
      zero: "assert.equal(sign(0), 0);",
      wrong: "assert.equal(sign(5), 5);",
    });
    const search =
      "{ grep -rl PELICAN .; git cat-file --batch-all-objects --batch | grep -a PELICAN; echo looked; } >> $SHARED/seen.txt";
    const afterTester = "until grep -q tester $SHARED/finished.txt; do sleep 0.05; done";
    const ruling = {
      wrong_tests: [{ test: "wrong", reason: "A sign is never 5." }],
      findings: [{ severity: "critical", problem: "Zero is taken for negative." }],
    };
    const repo = project(context, NODE, {
      script: {
        tester: { write: { "test/hidden.test.js": hidden } },
        builder: { write: BUGGY, sh: `${afterTester}; ${search}` },
        reviewer: [{}, { result: ruling }, {}],
        fixer: { write: MENDED, sh: search },
      },
    });
    const plan = repo.file("plan.yaml", { goal: "Signs", tasks: [task("sign")] });
    const run = await repo.cli("run", "Give a number's sign, and 0 for 0", "--plan", plan, "--yes", "--json");

    expect(run.json.status, run.stderr).toBe("verified");
    expect(gateOf(run, "hidden")).toMatchObject({
      summary: "1 independent test passed.",
      notes: ["Dropped as wrong: test/hidden.test.js > wrong: A sign is never 5."],
    });
    expect(repo.calls("fixer").map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining("Zero is taken for negative."),
    ]);
    for (const { prompt } of [...repo.calls("builder"), ...repo.calls("fixer")])
      expect(prompt).not.toMatch(/PELICAN|sign\(0\)/);
    expect(repo.sharedLines("seen.txt")).toEqual(["looked", "looked"]);
    expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("PELICAN");
  });

  test("a verifier's finding counts only with a failing command, which stays as a regression test", async (context) => {
    const { expect } = context;
    const regression = nodeTest(SIGN_IMPORT, { zero: "assert.equal(sign(0), 0);" });
    const findings = [
      { severity: "critical", problem: "Zero is negative.", command: "node --test test/zero.test.js" },
      { severity: "critical", problem: "It may be slow." },
      { severity: "critical", problem: "The file is missing.", command: "test -f src/sign.js" },
    ];
    const verifier = { write: { "test/zero.test.js": regression }, result: { findings } };
    const builder = { write: BUGGY, result: { executive_summary: "Trust me." } };
    const repo = project(context, NODE, { script: { builder, verifier, fixer: { write: MENDED } } });
    const run = await repo.run([task("sign")]);

    expect(run.json.status, run.stderr).toBe("verified");
    expect(repo.calls("verifier")[0].prompt).not.toContain("Trust me.");
    expect(repo.calls("fixer")).toHaveLength(1);
    expect(gateOf(run, "regressions").summary).toBe("1 regression test held.");
    expect(repo.git("show", `${run.json.ref}:test/zero.test.js`)).toBe(regression.trimEnd());
    expect(run.json.findings.map(({ severity }) => severity)).toEqual(["suggestion", "suggestion"]);
  });

  test("survivors reach the reviewer and fail nothing, a bad check costs no attempt, and requirements name their tests", async (context) => {
    const { expect } = context;
    // Mutation only gets spare time, so the second builder keeps the build going until it has a verdict.
    const mutated = `until grep -rqs '"gate":"mutation"' $SHARED/../repo/.git/slipway; do sleep 0.05; done`;
    const script = {
      "builder:sign": { write: BUGGY },
      "builder:docs": { write: { "README.md": "# Signs\n" }, sh: mutated },
    };
    const repo = project(context, NODE, { script });
    const run = await repo.run({
      goal: "Signs",
      requirements: [
        { id: "R1", text: "Positive numbers have sign 1" },
        { id: "R2", text: "It is documented" },
      ],
      tasks: [
        task("sign", { covers: ["R1"], check: "nodetest test/sign.test.js" }),
        task("docs", { owns: ["README.md"], covers: ["R2"] }),
      ],
    });

    expect(run.json.status, run.stderr).toBe("verified");
    expect(repo.calls("builder")).toHaveLength(2);
    expect(run.json.rulings).toMatchObject([
      { question: expect.stringContaining("needs `nodetest`"), choice: "`node --test test/sign.test.js`" },
    ]);
    expect(verdictLines(run)).toContainEqual(expect.stringMatching(/^mutation pass: .*Survivor: src\/sign.js:2/));
    expect(repo.calls("reviewer").find((call) => !call.task).prompt).toMatch(
      /Weak proof[\s\S]*Survivor: src\/sign.js:2/,
    );
    expect(run.json.requirements).toMatchObject([
      { id: "R1", status: "PASS", shownBy: "test/sign.test.js > R1 positive" },
      { id: "R2", status: "SKIP", shownBy: "no test of docs shows it" },
    ]);
  });

  test("a requirement whose test a fix breaks is FAIL", async (context) => {
    const reviewer = [{ result: { findings: [{ severity: "critical", problem: "Simplify it." }] } }, {}];
    const repo = project(context, NODE, {
      script: { builder: { write: BUGGY }, reviewer, fixer: { write: sign("0") } },
    });
    const requirements = [{ id: "R1", text: "Positive numbers have sign 1" }];
    const { json } = await repo.run({
      goal: "Signs",
      size: "small",
      requirements,
      tasks: [task("sign", { covers: ["R1"] })],
    });
    context.expect(json).toMatchObject({
      status: "failed",
      requirements: [{ status: "FAIL", shownBy: "test/sign.test.js > R1 positive" }],
    });
  });

  test("checks that listen on one fixed port don't fail each other", async (context) => {
    const port = 20_000 + (process.pid % 10_000);
    const listening = (id) => ({
      [`test/${id}.test.js`]: nodeTest(
        `import { once } from "node:events";\nimport { createServer } from "node:net";\nimport { ${id} } from "../src/${id}.js";`,
        {
          listens: `const server = createServer().listen(${port}, "127.0.0.1");
  await once(server, "listening");
  await new Promise((done) => setTimeout(done, 300));
  server.close();
  assert.equal(${id}(), 1);`,
        },
      ),
    });
    const ids = ["one", "two"];
    const script = Object.fromEntries(ids.map((id) => [`builder:${id}`, builds(id, { write: listening(id) })]));
    const repo = project(context, { ...NODE, "slipway.yaml": "test: node --test --test-concurrency=1\n" }, { script });
    const run = await repo.run(ids.map((id) => task(id)));
    context
      .expect([run.json.status, repo.calls("builder").length, repo.calls("fixer").length], run.stderr)
      .toEqual(["verified", 2, 0]);
  });
});
