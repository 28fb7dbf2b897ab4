import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { block, code, prose, quotedBlocks } from "../dist/cli/views/markdown-text.js";
import { recordRun } from "./support/journal.js";
import { project } from "./support/project.js";

const PIECES = [
  ..."` `` ``` * _ ~~ \\ | # > - = [ ] ( ) ! < & : @ $ 1. a".split(" "),
  ...[
    " ",
    "\n",
    "\n\n",
    "\r",
    "\t",
    "    ",
    "\x07",
    "`".repeat(300),
    "@all",
    "&#64;all",
    "fixes #12",
    "GH-3",
    ":tada:",
  ],
  ...[
    "<img src=x>",
    "<!--",
    "![a](b)",
    "[a]: b",
    "https://a.invalid",
    "www.a.invalid",
    "a@b.invalid",
    "|a|\n|-|",
    "[!NOTE]",
  ],
];
const HOSTILE = PIECES.join(" ");

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const kindsIn = (markdown) => [...new Set(nodesOf(fromMarkdown(markdown)).map(({ type }) => type))];

/** Nothing links, loads or mentions, and no pipe is left from which GitHub could make a table. */
function expectInert(markdown) {
  expect(kindsIn(markdown).filter((kind) => /html|link|image|definition/i.test(kind))).toEqual([]);
  for (const { type, value, position } of nodesOf(fromMarkdown(markdown))) {
    if (type !== "text") continue;
    expect(value).not.toMatch(/@|#\d|GH-\d|:\/\/|www\.|:tada:/);
    expect(markdown.slice(position.start.offset, position.end.offset).replace(/\\./g, "")).not.toMatch(/[|~[]/);
  }
}

test("whatever an agent or a repository wrote stays text", () => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));
  const stays = (text) => {
    const line = `${prose(text)}\n\n${code(text)} ${prose(text)}`;
    expect(kindsIn(line).filter((kind) => !/^(root|paragraph|text|inlineCode)$/.test(kind))).toEqual([]);
    expect(kindsIn(block(text))).toEqual(["root", "code"]);
    const said = quotedBlocks(text).join("\n\n");
    expect(fromMarkdown(said).children.filter(({ type }) => type !== "blockquote")).toEqual([]);
    expectInert(`${line}\n\n${said}`);
  };
  fc.assert(fc.property(texts, stays), { numRuns: 60 });
  expect(prose("Ask @ann (`a|b`), *not* <b>\nfixes #1")).toBe("Ask `@ann` (`a|b`), \\*not\\* \\<b\\> fixes `#1`");
});

test("report --markdown describes a run, and a huge one still fits in a pull request", async (context) => {
  const repo = project(context, { "a.js": "1\n" });
  const record = (run, text, n, status) => {
    const times = (make) => Array.from({ length: n }, (_, i) => make(i));
    const verdict = (gate, outcome) => ({
      gate,
      status: outcome,
      summary: text,
      detail: text,
      notes: [`Note: ${text}`],
      tree: "",
    });
    const evidence = [{ command: text, exit: 0, log: "/private/log", counts: { pass: 3, fail: 0, skip: 0 } }];
    const proof = {
      type: "proof",
      verdicts: [
        ...times(() => ({ ...verdict("clean-room", "pass"), evidence })),
        ...times(() => verdict("hidden", "skip")),
        ...(status === "failed" ? times(() => verdict("lint", "fail")) : []),
      ],
      findings: [
        { severity: "critical", problem: "Long since mended.", mended: true },
        ...times(() => ({ severity: "warning", file: text, line: 2, problem: text })),
        ...(status === "failed" ? [{ severity: "critical", problem: "The worst." }] : []),
      ],
      requirements: times(() => ({ id: "R1", text, status: "PASS", shownBy: text })),
    };
    const conclusion = {
      title: "Diagnosis",
      text: `# Cause\n\n- ${text}\n\n${times(() => text).join("\n\n")}`,
      verdicts: [],
      trials: times(() => ({ name: text, status: "PASS", seen: text })),
    };
    const events = [
      ...times((i) => ({ type: "checkpoint", checkpoint: { task: `t${i}`, summary: text, unplanned: [] } })),
      ...times((i) => ({ type: "ruling", by: `t${i}`, ruling: { question: text, choice: "yes", cost: "little" } })),
      ...times((i) => ({ type: "note", text: `${text} ${i}` })),
      proof,
      { type: "conclusion", conclusion },
    ];
    const tasks = times((i) => ({ id: `t${i}`, title: "T", brief: "B", owns: [`${i}.js`] }));
    const jobs = [{ role: "builder", task: "t0", turns: [1, 9], usd: 1.5 }];
    recordRun(repo, run, {
      tasks,
      jobs,
      more: events.map((event) => [10, event]),
      end: 60,
      status,
      settings: { sandbox: true },
    });
    repo.commit({ "a.js": `${run}\n`, [`@all|${run}.bin`]: "\0" });
    repo.git("update-ref", `refs/slipway/${run}/result`, "HEAD");
    return repo.cli("report", run, "--markdown");
  };

  expect((await record("small", "Plain.", 1, "verified")).stdout.replaceAll("\n\n", "\n")).toMatchInlineSnapshot(`
    "✅ **Verified.** slipway itself ran the hard gates on this change, in run \`small\`.
    ## What changed
    Goal: Do the work
    - \`t0\`: Plain.
    2 files:
    - \`@all|small.bin\` (binary)
    - \`a.js\` +1 −1
    ## What was proved
    - ✅ **clean-room**: Plain.
      - Note: Plain.
      - \`Plain.\`: exit 0, 3 passed, 0 failed, 0 skipped
    ## What was not checked
    - ➖ **hidden**: Plain.
      - Note: Plain.
    ## Requirements
    - **PASS** \`R1\` Plain. (Plain.)
    ## Rulings
    - Plain. → yes (if wrong: little)
    ## Open findings
    - **warning**, \`Plain.:2\`: Plain.
    ## Diagnosis
    > **Cause**
    > - Plain.
    > Plain.
    Checked by slipway:
    - ✅ Plain.
    ## Time and cost
    60 s, 1 job, $1.50 of $20.00.
    "
  `);

  const local = await record("local", `See ${repo.root}/my_file.js and ${repo.home}/my_notes`, 1, "failed");
  expect(local.stdout).toContain("See ./my\\_file.js and \\~/my\\_notes");
  expect(local.stdout).not.toContain(repo.top);

  const { stdout } = await record("huge", HOSTILE, 25, "failed");
  expectInert(stdout);
  expect(stdout.length).toBeLessThan(65_536);
  expect(stdout).toMatch(
    /^❌ \*\*Not verified.*## What failed.*## Open findings\n\n- \*\*critical\*\*: The worst.*more\*.*## Time and cost/s,
  );
});
