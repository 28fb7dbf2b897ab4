import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mainSpec, merge, PURPOSE, renaming, requirement, scenario, under } from "./support/specs.js";

const [A, B, C] = ["Sign in", "Sign out", "Lock out"].map((name) => requirement(name));
const MAIN = mainSpec(A, B, C);
const NEW = requirement("Reset");

describe("what OpenSpec loses", () => {
  test("an open fence is refused, also when a later example closes it", () => {
    const removal = under("REMOVED", "### Requirement: Sign out");
    const open = `${B}\n\`\`\`\ncode\n`;
    expect(merge(mainSpec(A, open, C), removal).faults).toMatch(/^main:22: this code fence is never closed.*Close it/);
    for (const info of ["js", ""]) {
      const { faults, text } = merge(mainSpec(A, open, `${C}\n\`\`\`${info}\ncode\n\`\`\`\n`), removal);
      expect(faults).toMatch(/^main:\d+: this code fence (seems to be left open|is never closed)/);
      expect(text).toBeUndefined();
    }
    const example = `${B}\n\`\`\`md\n### Requirement: Example\n\`\`\`\n`;
    expect(merge(mainSpec(A, example, C), removal).text).toBe(mainSpec(A, C));
  });

  test("entries in comments are not applied, and other comments are kept", () => {
    const hidden = `<!--\n${requirement("Hidden")}-->\n`;
    const removals = under(
      "REMOVED",
      "<!-- not yet\n### Requirement: Sign in\n-->",
      "<!-- - ### Requirement: Sign out -->",
    );
    expect(merge(MAIN, under("ADDED", NEW, hidden) + removals).text).toBe(mainSpec(A, B, C, NEW));
    expect(merge(MAIN, `<!--\n${under("REMOVED", A)}-->\n${under("ADDED", NEW)}`).text).toBe(mainSpec(A, B, C, NEW));
    const remark = requirement("Reset", "It SHALL strip <!-- and `<!--`.\n<!-- a\nremark -->");
    expect(merge(MAIN, under("ADDED", remark)).text).toBe(mainSpec(A, B, C, remark));
    expect(merge(MAIN, under("ADDED", NEW, "<!--", A)).faults).toMatch(/^delta:10: this comment is never closed/);
  });

  test("a rename is applied or refused, never skipped", () => {
    const rename = (text) => merge(MAIN, under("ADDED", NEW) + under("RENAMED", text));
    for (const text of [
      "- **FROM:** Sign out\n- **TO:** Log off",
      '### Requirement: Sign out\n* **From**: `### Requirement: Sign out`\n* **To**: "Log off"',
    ])
      expect(rename(text).text).toBe(mainSpec(A, requirement("Log off"), C, NEW));
    for (const text of ["- Sign out → Log off", "### Requirement: Log off", "Rename Sign out to Log off."])
      expect(rename(text).faults).toMatch(/^delta:12: this can't be read as a rename. Write "- FROM:/);
    expect(rename("- FROM: Sign out").faults).toMatch(/no FROM or TO to pair with/);
    expect(rename("(None)").faults).toBe("");
  });

  test("prose after the last scenario stays, unless the delta rewords it", () => {
    const note = "\nSessions are kept in Redis, for the sake of the mobile app.\n";
    const changed = requirement("Sign in", "The system SHALL ask twice.");
    const main = mainSpec(A + note, B);
    const { text, warnings } = merge(main, under("MODIFIED", changed));
    expect(text).toBe(mainSpec(changed + note, B));
    expect(warnings).toMatch(/leaves out the text after its last scenario/);
    const reworded = changed + note.replace("Redis", "Valkey");
    expect(merge(main, under("MODIFIED", reworded)).text).toBe(mainSpec(reworded, B));
  });

  test("a misspelt removal is refused, and one that is far from any name is warned about", () => {
    const remove = (entry) => merge(MAIN, under("ADDED", NEW) + under("REMOVED", entry));
    expect(remove("### Requirement: Lokc out").faults).toMatch(
      /^delta:12: REMOVED "Lokc out" .* Did you mean "Lock out"\?/,
    );
    expect(remove("- Lock out").faults).toMatch(/names "Lock out" but is not a REMOVED entry/);
    expect(remove("### Requirement: Billing")).toMatchObject({
      faults: "",
      warnings: expect.stringContaining("gone already"),
    });
  });

  test("a heading that is nearly right is refused", () => {
    const faultsOf = (more) => merge(MAIN, under("ADDED", NEW) + more).faults;
    expect(faultsOf(`## REMOVE Requirements\n${A}`)).toMatch(/is not a delta section/);
    for (const heading of [
      "### Requirment: X",
      "#### Requirement: X",
      " ### Requirement: X",
      "### REMOVED Requirements",
    ])
      expect(faultsOf(`${heading}\n`)).toMatch(/^delta:10: .* is not read as a heading/);
  });
});

describe("Agent Teams Lite's spellings", () => {
  test("a whole spec makes a new capability, and never replaces one", () => {
    const whole = `# Auth Specification\n\n## Purpose\n\n${PURPOSE}\n\n## Requirements\n\n${A}\n## Notes\n\nKept.\n`;
    expect(merge(undefined, whole)).toMatchObject({ text: whole, totals: { added: 1 } });
    expect(merge(MAIN, whole).faults).toMatch(/this is a whole spec, but main exists/);
  });

  test("a MODIFIED block may list only the scenarios that change", () => {
    const [one, two, changed, extra] = [
      scenario("One"),
      scenario("Two"),
      scenario("Two", "it is new"),
      scenario("Three"),
    ];
    const main = mainSpec(requirement("R", "It SHALL.", one, two));
    const modify = (...parts) => merge(main, under("MODIFIED", requirement("R", ...parts)));
    expect(modify("It MUST.", changed).text).toBe(mainSpec(requirement("R", "It MUST.", one, changed)));
    const marked = "It MUST.\n(Previously: it should)";
    expect(modify(marked, extra).text).toBe(mainSpec(requirement("R", marked, one, two, extra)));
    expect(modify("It SHALL.", one).faults).toMatch(/leaves out the scenario "Two"/);
    expect(modify("It MUST.", extra).faults).toMatch(/leaves out scenarios "One", "Two"/);
  });
});

test("line endings, byte order marks and repeated archives", () => {
  const delta = under("ADDED", NEW) + under("RENAMED", renaming("Sign in", "X"), renaming("X", "Y"));
  const windows = (text) => text.replaceAll("\n", "\r\n");
  const after = mainSpec(requirement("Y"), B, C, NEW);
  expect(merge(`\uFEFF${windows(MAIN)}`, delta).text).toBe(windows(after));
  expect(merge(MAIN, `\uFEFF${windows(delta)}`).text).toBe(after);
  expect(merge(after, under("ADDED", NEW) + under("RENAMED", renaming("Sign in", "Y")))).toMatchObject({
    faults: "",
    replaced: [],
  });
});

test("a spec is retired only when that is asked for and loses nothing else", () => {
  const removal = under("REMOVED", "### Requirement: Sign in");
  expect(merge(mainSpec(A), removal, { retire: true }).text).toBe(null);
  expect(merge(`${mainSpec(A)}\n## History\nLong.\n`, removal, { retire: true }).faults).toMatch(
    /^main:15: retiring auth/,
  );
});

test("a merge never changes a requirement that the delta doesn't name", () => {
  const tails = [
    "",
    "\nA note.\n",
    "\n---\n",
    "\n```md\n### Requirement: R1\n\n\n## ADDED Requirements\n```\n",
    "\n~~~~\n```\n~~~~\n",
    "\n<!--\n### Requirement: R2\n-->\n",
    "\n| a |\n|---|\n",
  ];
  const broken = ["\n```\nopen\n", "\n```js\nclosed\n```\n", "\n<!-- open\n"];
  const entry = fc.record({
    fate: fc.constantFrom("stay", "stay", "modify", "remove", "rename", "commented", "add"),
    tail: fc.oneof(
      { weight: 8, arbitrary: fc.constantFrom(...tails) },
      { weight: 1, arbitrary: fc.constantFrom(...broken) },
    ),
    words: fc.stringMatching(/^[a-z #`*<>-]{0,12}$/),
  });
  let merged = 0;
  const property = fc.property(fc.array(entry, { minLength: 2, maxLength: 7 }), fc.boolean(), (entries, crlf) => {
    const blocks = entries.map(({ tail, words }, i) => requirement(`R${i}`, `It SHALL ${words}.`) + tail);
    const deltas = entries.map(
      ({ fate }, i) =>
        ({
          stay: "",
          add: under("ADDED", requirement(`Added ${i}`)),
          modify: under("MODIFIED", requirement(`R${i}`, "It MUST differ.")),
          remove: under("REMOVED", `### Requirement: R${i}`),
          rename: under("RENAMED", renaming(`R${i}`, `Renamed ${i}`)),
          commented: `<!--\n${under("REMOVED", `### Requirement: R${i}`)}-->\n`,
        })[fate],
    );
    const ending = (text) => (crlf ? text.replaceAll("\n", "\r\n") : text);
    const { text, faults } = merge(ending(mainSpec(...blocks)), deltas.join(""));
    if (faults) expect(text).toBeUndefined();
    if (text === undefined) return;
    merged++;
    let from = 0;
    for (const block of blocks.filter((_, i) => !/modify|remove|rename/.test(entries[i].fate))) {
      from = text.indexOf(ending(block), from);
      expect(from).toBeGreaterThan(0);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 3000 });
  expect(merged).toBeGreaterThan(1500);
});
