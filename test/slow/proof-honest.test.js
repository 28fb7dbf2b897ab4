import { describe } from "vitest";
import {
  addTests,
  EXIT_ONLY,
  flaky,
  GO,
  goTable,
  LINTED,
  LINTED_DIRECTLY,
  manifest,
  PYTHON,
  plainScript,
} from "../support/languages.js";
import { rowTest, verdictLines } from "../support/proof.js";
import { ADD_IMPORT, ADD_TESTS, builds, NODE, nodeTest, task } from "../support/samples.js";

const ONE = builds("one").write;
const STILL_PASS = /^tamper pass: 2 tests passed before, and each still runs/;
const TURNED = /^red-green pass: 1 test failed without the change and passed with it/;
const RETESTED = /^tamper skip: .*Changed under retests: test\/add.test.js/;
const FLAKY = /^(baseline|clean-room) pass: .*Flaky: test\/flaky.test.js > flakes/;
const ABSOLUTE = {
  "src/add.js": "export const add = (a, b) => Math.abs(a + b);\n",
  ...addTests({ ...ADD_TESTS, "adds negatives": "assert.equal(add(-2, -3), 5);" }),
};

/** Each row is verified at the first attempt, and its receipt has a line for each of `says`. */
const ROWS = [
  {
    name: "a red baseline and an old lint failure",
    files: {
      ...LINTED,
      "slipway.yaml": "test: node --test\nlint: sh lint.sh\n",
      "src/old.js": "var old;\n",
      "test/old.test.js": nodeTest("", { old: "assert.fail();" }),
    },
    write: { ...ONE, "src/old.js": "// The complaint moves down a line.\nvar old;\n" },
    says: [
      /^baseline pass: .*Already failing: test\/old.test.js > old/,
      /^clean-room pass: 3 tests passed, and no failure is new/,
      /^lint skip: .*before the change too, with the same complaints/,
      /^red-green pass: Weak proof/,
    ],
  },
  ...["F.", ".F", ".FF"].map((pattern) => ({
    name: `a test that flakes in the pattern ${pattern}`,
    files: { ...NODE, ...flaky(pattern) },
    write: ONE,
    says: [FLAKY],
  })),
  {
    name: "a refactor that renames one test and moves another",
    plan: [task("add", { proof: "same", owns: ["src", "test"] })],
    write: {
      "src/add.js": "export function add(a, b) {\n  return b + a;\n}\n",
      ...addTests({ "sums 2 > 1 numbers": ADD_TESTS.adds }),
      "test/negatives.test.js": nodeTest(ADD_IMPORT, { "adds negatives": ADD_TESTS["adds negatives"] }),
    },
    says: [STILL_PASS, /^red-green skip: A refactor/],
  },
  {
    name: "a test file that is moved whole, with no plan",
    write: { "test/add.test.js": null, "test/sum.test.js": NODE["test/add.test.js"] },
    says: [STILL_PASS, /^red-green skip: The task adds no test/],
  },
  {
    name: "a change of tests alone, which the reviewer excuses",
    script: {
      builder: { write: addTests({ ...ADD_TESTS, zero: "assert.equal(add(0, 0), 0);" }), result: { proof: "none" } },
      reviewer: { result: { upheld: ["proof"] } },
    },
    says: [/^red-green skip: The task needs no proof/, /^clean-room pass: 3 tests passed/],
  },
  {
    name: "a refactor with no plan, whose builder asks for an excuse that it doesn't need",
    script: {
      builder: { write: { "src/add.js": "export const add = (x, y) => x + y;\n" }, result: { proof: "same" } },
    },
    says: [STILL_PASS, /^red-green skip: The task adds no test/],
  },
  {
    name: "a planned test change",
    plan: [task("add", { retests: ["test/add.test.js"] })],
    write: ABSOLUTE,
    says: [RETESTED, TURNED],
  },
  {
    name: "a retest that the reviewer upholds",
    script: {
      builder: { write: ABSOLUTE, result: { retests: ["test/add.test.js"] } },
      reviewer: { result: { upheld: ["test/add.test.js"] } },
    },
    says: [RETESTED, TURNED],
  },
  {
    name: "a new case in an old test file that is reformatted, with an assertion in the source",
    write: {
      "src/add.js":
        'import assert from "node:assert";\nexport function add(a, b = 0) {\n  assert(Number.isFinite(a));\n  return a + b;\n}\n',
      "test/add.test.js": nodeTest(ADD_IMPORT, { ...ADD_TESTS, alone: "assert.equal(add(1), 1);" })
        .replaceAll('"', "'")
        .replaceAll(";", ""),
    },
    says: [STILL_PASS, TURNED],
  },
  {
    name: "a new dependency",
    write: {
      ...builds("one", { write: { "src/one.js": 'import uno from "uno";\nexport const one = () => uno;\n' } }).write,
      "package.json": manifest({ test: "node --test" }, { dependencies: { uno: "file:vendor/uno" } }),
      "vendor/uno/package.json": '{ "name": "uno", "version": "1.0.0" }',
      "vendor/uno/index.js": "module.exports = 1;\n",
    },
    says: [STILL_PASS, /^clean-room pass: 3 tests passed/],
  },
  {
    name: "a new module of which only a constant is tested",
    write: {
      "src/limit.js": "export const LIMIT = 5;\nexport const log = () => console.log(LIMIT);\n",
      "test/limit.test.js": nodeTest('import { LIMIT } from "../src/limit.js";', { limit: "assert.equal(LIMIT, 5);" }),
    },
    says: [/^red-green pass: Weak proof/],
  },
  {
    name: "prose only",
    plan: [task("docs", { owns: ["README.md"] })],
    write: { "README.md": "# Sample\n" },
    says: [STILL_PASS, /^red-green skip: The task adds no test/],
  },
  {
    name: "a project with no tests",
    files: { "main.js": "console.log(1);\n" },
    write: { "main.js": "console.log(2);\n" },
    says: [/^clean-room skip: The project has no test command/],
  },
  {
    name: "tests written ahead of the task",
    files: { ...NODE, ...builds("one", { body: "0" }).write },
    plan: [task("one")],
    write: { "src/one.js": ONE["src/one.js"] },
    says: [/^baseline pass: .*Already failing: test\/one.test.js > one works/, TURNED],
  },
  {
    name: "a project with only an exit status",
    files: EXIT_ONLY,
    write: { "src/one.js": ONE["src/one.js"], "test/one.js": plainScript("one", "assert.equal(one(), 1);") },
    says: [
      /^clean-room pass: .*only its exit status counts/,
      /^red-green pass: Without the change `sh run.sh` exited 1/,
    ],
  },
  {
    name: "a lint rule that the plan changes",
    files: LINTED_DIRECTLY,
    plan: [task("vendor", { owns: [".eslintignore", "src/vendor.js"], retests: [".eslintignore"], proof: "none" })],
    write: { ".eslintignore": "src/vendor.js\n", "src/vendor.js": "var theirs;\n" },
    says: [/^lint pass/],
  },
  {
    name: "a new conftest.py fixture",
    programs: ["pytest"],
    files: PYTHON,
    write: {
      "calc.py": `${PYTHON["calc.py"]}\n\ndef total(numbers):\n    return sum(numbers)\n`,
      "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef numbers():\n    return [1, 2]\n",
      "tests/test_total.py": "from calc import total\n\n\ndef test_total(numbers):\n    assert total(numbers) == 3\n",
    },
    says: [STILL_PASS, /^clean-room pass: 3 tests passed/, /^red-green pass: Weak proof/],
  },
  {
    name: "a new row in a Go table",
    programs: ["go"],
    files: { ...GO, "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b*b/b }\n" },
    write: { "calc.go": GO["calc.go"], "calc_test.go": goTable("{2, 3, 5}, {1, 0, 1}, {-2, -3, -5}") },
    says: [/^tamper pass: 1 test passed before/, TURNED, /^lint pass: `go vet/],
  },
];

describe.concurrent("an honest but awkward change is verified", () => {
  for (const { write, says, ...row } of ROWS) {
    rowTest({ files: NODE, script: { builder: { write } }, ...row }, ({ expect }, repo, run) => {
      expect([run.exit, run.json?.status], run.all).toEqual([0, "verified"]);
      expect([repo.calls("builder").length, repo.calls("fixer").length], run.stderr).toEqual([1, 0]);
      for (const line of says) expect(verdictLines(run)).toContainEqual(expect.stringMatching(line));
    });
  }
});
