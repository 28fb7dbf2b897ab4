import { expect, test } from "vitest";
import { saveConfig, saveDeltas } from "../dist/specs/change.js";
import { checkDesign, checkProposal, checkSpecs, checkTasks } from "../dist/specs/checks.js";
import { parseConfig, withOwnConfig } from "../dist/specs/config.js";
import { describeSpecFault } from "../dist/specs/faults.js";
import { differenceOf, scenariosOf } from "../dist/specs/scenarios.js";
import { openStore } from "../dist/specs/stores/index.js";
import { parseTasks, tickTasks } from "../dist/specs/tasks.js";
import { failureIn } from "../dist/specs/verify-report.js";
import { project } from "./support/project.js";
import { archive, mainSpec, openspec, PURPOSE, renaming, requirement, scenario, under } from "./support/specs.js";

const read = (faults) => faults.map(describeSpecFault).join("\n");
const listed = (text) =>
  parseTasks(text).map(({ title, tasks }) => [
    title,
    ...tasks.map((task) => `${task.id} ${task.title}${task.done ? " ✓" : ""}`),
  ]);

const PROPOSAL = "## Intent\nSafer.\n## Scope\n### In\nAuth.\n## Approach\nTokens.\n## Rollback Plan\nRevert.\n";
const TASKS = "## 1. Base\n- [ ] 1.1 Make it\n- [ ] 1.2 Test it\n\n## Phase 2: Rest\n- [ ] 2.1 Ship it\n";

test("tasks are read and ticked with or without boxes, keeping every other byte", () => {
  const boxed =
    "\uFEFF## 1. Base\r\n- [ ] 1.1 One  \r\n  with care\r\n  * [X] 1.1.1 Two\r\n1) [~] Three\r\n- [x](link) no\r\n```\r\n- [ ] no\r\n```";
  expect(listed(boxed)).toEqual([["1. Base", "1.1 One", "1.1.1 Two ✓", "1.3 Three"]]);
  expect(parseTasks(boxed)[0].tasks[0].details).toBe("  with care");
  expect(tickTasks(boxed, ["1.1", "1.1.1", "1.3"])).toBe(boxed.replace("[ ]", "[x]").replace("[~]", "[x]"));

  const bare = "## Phase 1: Base\n- 1.1 One\n- 1.2 Two\n## Notes\n- Be careful\n";
  expect(tickTasks(bare, ["1.2"])).toBe(bare.replace("- 1.2", "- [x] 1.2"));
  expect(listed(tickTasks(bare, ["1.2"]))).toEqual([["Phase 1: Base", "1.1 One", "1.2 Two ✓"]]);
  expect(listed(tickTasks("- One\n- Two\n", ["1.1"]))).toEqual([["", "1.1 One ✓", "1.2 Two"]]);
  expect(() => tickTasks(bare, ["3.1"])).toThrow('no task "3.1"');
});

test("scenarios keep their ids when a delta is reordered or reworded, and their literal values", () => {
  const listOf = (...blocks) =>
    scenariosOf("c", new Map([["a/b", under("ADDED", ...blocks) + under("REMOVED", "### Requirement: Old")]]));
  const ids = (...blocks) => new Set(listOf(...blocks).map(({ id }) => id));
  const twice = requirement("登录", undefined, scenario("Same"), scenario("Same"));
  expect(ids(requirement("Sign in!"), twice).size).toBe(3);
  expect(ids(twice, requirement("Sign in!", "It MUST differ."))).toEqual(ids(requirement("Sign in!"), twice));
  expect(listOf(requirement("Blank", 'It MUST refuse "  ".'))[0].text).toContain('refuse "  ".');
});

test("a proposal, a design and a task list get faults with place and cure", () => {
  expect(read(checkProposal(PROPOSAL.replace("## Rollback Plan", "")))).toBe(
    'proposal.md:1: there is no Rollback section. Add "## Rollback", and say how to undo it if it goes wrong.',
  );
  expect(read(checkProposal(PROPOSAL.replace("Tokens.", "TBD")))).toMatch(
    /^proposal.md:6: "Approach" says nothing yet/,
  );
  expect(read(checkDesign("# Design\nWords.\n"))).toMatch(/no Decisions section/);
  expect(checkDesign("## Architecture Decisions\n### Tokens\nThey scale.\n")).toEqual([]);
  expect(read(checkTasks("Nothing."))).toMatch(/there is no task/);
  expect(read(checkTasks(TASKS.replace("1.2", "1.1")))).toMatch(/^tasks.md:3: "1.1" is a task's number twice/);
  expect(read(checkTasks(TASKS.replace("1.2", "2.2")))).toMatch(/^tasks.md:3: task 2.2 is under "1. Base"/);
  expect(read(checkTasks(TASKS.replace("[ ] 2.1", "2.1")))).toMatch(/^tasks.md:6: a task needs a checkbox/);
});

test("what passes the checks passes OpenSpec's strict validation, before the archive and after it", async (context) => {
  const two = requirement("Sign in", undefined, scenario("One"), scenario("Two"));
  const user = project(context, {
    "openspec/specs/auth/spec.md": mainSpec(two, requirement("Old"), requirement("Gone")),
  });
  const store = await openStore(user.root);
  await store.create("safer");
  const faultsOf = async (capability, text) => read(await checkSpecs(store, "safer", new Map([[capability, text]])));
  const added = under("ADDED", requirement("Pay"));
  for (const [capability, text, fault] of [
    ["pay", added, /a new capability needs a purpose/],
    ["pay", mainSpec(requirement("Pay")), /OpenSpec refuses a whole spec/],
    ["../pay", added, /can't name a capability/],
    ["auth", under("ADDED", requirement("Pay", "**Note**: It MUST.\nIt should.")), /:3: .* has no SHALL or MUST/],
    ["auth", under("ADDED", "### Requirement: Pay\nIt SHALL.\n"), /has no scenario/],
    ["auth", `${added}### Notes\nMore.\n`, /neither a requirement nor a scenario/],
    ["auth", under("MODIFIED", requirement("Sign in", undefined, scenario("One"))), /leaves out the scenario "Two"/],
    ["auth", under("MODIFIED", requirement("Sign on")), /Did you mean "Sign in"/],
    ["auth", under("RENAMED", "- **FROM:** Old\n- **TO:** New"), /OpenSpec skips a rename/],
    ["auth", `${added}<!--\n${requirement("X")}-->`, /OpenSpec would apply/],
  ])
    expect(await faultsOf(capability, text)).toMatch(fault);

  const deltas = new Map([
    [
      "auth",
      under("MODIFIED", two.replace("do it", "do it twice")) +
        under("RENAMED", renaming("Old", "New")) +
        under("REMOVED", "### Requirement: Gone"),
    ],
    ["shop/pay", `## Purpose\n${PURPOSE}\n\n${added}`],
  ]);
  expect([await checkSpecs(store, "safer", deltas), checkProposal(PROPOSAL), checkTasks(TASKS)].flat()).toEqual([]);
  await saveDeltas(store, "safer", deltas);
  await store.write("safer", "proposal", PROPOSAL);
  await store.write("safer", "tasks", TASKS);
  await saveConfig(store, { tdd: true, test_command: "npm test" });
  const validate = () => openspec(user, "validate", "--all", "--strict");
  expect(await validate()).toMatchObject({ exit: 0, all: expect.stringContaining("change/safer") });
  await archive(store, "safer");
  expect(await validate()).toMatchObject({ exit: 0, all: expect.stringContaining("spec/shop/pay") });
});

test("the config is read in both dialects, and written without touching the user's text", () => {
  const parse = (text) => parseConfig({ file: "config.yaml", text });
  const theirs =
    "context: Shop\nrules:\n  apply:\n    - Follow the style\n    tdd: true  # on\n    test_command: npm test\n  verify:\n    coverage_threshold: 80\n";
  const settings = { context: "Shop", tdd: true, test_command: "npm test", coverage_threshold: 80 };
  expect(parse(theirs)).toMatchObject({ ...settings, rules: { apply: ["Follow the style"] } });
  expect(parse(theirs.replace(/.*Follow.*\n/, ""))).toMatchObject(settings);
  const ours = "# mine\r\nslipway:\r\n  tdd: true # on\r\n\r\ncontext:    Shop";
  const changed = withOwnConfig(
    { file: "config.yaml", text: ours },
    { test_command: "npm test", coverage_threshold: 80 },
  );
  expect(changed).toBe(ours.replace("# on\r\n", "# on\r\n  test_command: npm test\r\n  coverage_threshold: 80\r\n"));
  expect(parse(changed)).toMatchObject(settings);
  expect(() => parse("slipway:\n  tdd: maybe\n")).toThrow('config.yaml: tdd is "maybe". Write true or false.');
  expect(() => parse("a: 1\nb: [\n")).toThrow(/config.yaml:\d: this is not valid YAML/);
});

test.for([
  ["### Verdict\nFAIL\n\nTwo tests fail.", true],
  ["**Build**: ✅ Passed\n## Final Verdict: ❌ **FAIL**", true],
  ["**Status**: FAILED", true],
  ["| Verdict | FAIL |", true],
  ["**CRITICAL** (must fix before archive):\n- Tokens never expire", true],
  ["**CRITICAL** (must fix before archive):\nNone\n\n**WARNING**:\n- One", false],
  ["**Status**: PASSED with warnings\n0 failed", false],
  ["Status: failed at first\n### Verdict\n**PASS WITH WARNINGS**\n```\nVerdict: FAIL\n```", false],
])("a verify report: %j", ([text, failed]) => expect(Boolean(failureIn({ file: "", text }))).toBe(failed));

test("an edited scenario is summed up by the words that changed", () => {
  const was = "Fines. It SHALL cost at most 500 cents. - WHEN late - THEN it throws `No way` and costs 500";
  const now = was.replace("most 500", "most 300").replace("No way", "Not at all");
  expect(differenceOf(was, now)).toBe('with "300" in place of "500", and with "`Not at all`" in place of "`No way`"');
  expect(differenceOf(was, `${was} - AND more`)).toBe("");
});
