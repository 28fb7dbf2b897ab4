import { ADD_IMPORT, ADD_TESTS, NODE, nodeTest, QUICK } from "./samples.js";

export const manifest = (scripts, more) =>
  JSON.stringify({ name: "sample", type: "module", scripts, ...more }, null, 2);

/** test/add.test.js with these tests, and `head` after its imports. */
export const addTests = (tests = ADD_TESTS, head = "") => ({ "test/add.test.js": nodeTest(ADD_IMPORT + head, tests) });

const { "slipway.yaml": _, ...unset } = NODE;

/** The Node sample with these package scripts, and no settings of slipway's. */
export const scripted = (scripts, files) => ({
  ...unset,
  "package.json": manifest({ test: "node --test", ...scripts }),
  ...files,
});

/** A lint that refuses `var` in src, but for files that .eslintignore names. */
export const LINTED = {
  ...QUICK,
  "package.json": manifest({ lint: "sh lint.sh" }),
  "lint.sh": `! grep -rn "^var " src | grep -vF "$(cat .eslintignore 2>/dev/null || echo /nothing/)"\n`,
};

/** The same with the lint named in slipway.yaml, so that no package manager starts it. */
export const LINTED_DIRECTLY = { ...LINTED, "slipway.yaml": `${QUICK["slipway.yaml"]}lint: sh lint.sh\n` };

export const plainScript = (name, check) =>
  `import assert from "node:assert/strict";\nimport { ${name} } from "../src/${name}.js";\n${check}\n`;

/** A project whose command makes no report. */
export const EXIT_ONLY = {
  "package.json": manifest({}),
  "slipway.yaml": "test: sh run.sh\n",
  "run.sh": 'set -e\nfor file in test/*.js; do node "$file"; done\n',
  "src/add.js": NODE["src/add.js"],
  "test/add.js": plainScript("add", "assert.equal(add(-2, -3), -5);"),
};

const expecting = (head) => `${head}\ntest("adds negatives", () => {\n  expect(add(-2, -3)).toBe(-5);\n});\n`;

export const VITEST = {
  "package.json": manifest({}),
  "slipway.yaml": "test: vitest run --globals\n",
  ".gitignore": "node_modules\n",
  "src/add.js": NODE["src/add.js"],
  "test/add.test.js": expecting(ADD_IMPORT),
};

export const JEST = {
  "package.json": manifest({}, { type: "commonjs", jest: { transform: {} } }),
  "slipway.yaml": "test: jest\n",
  "src/add.js": "exports.add = (a, b) => a + b;\n",
  "test/add.test.js": expecting('const { add } = require("../src/add.js");'),
};

export const PYTHON = {
  ".gitignore": "__pycache__\n.pytest_cache\n",
  "calc.py": "def add(a, b):\n    return a + b\n",
  "tests/test_calc.py":
    "import calc\n\n\ndef test_adds():\n    assert calc.add(2, 3) == 5\n\n\ndef test_negatives():\n    assert calc.add(-2, -3) == -5\n",
};

export const goTest = (body, imports = "") => `package calc\n\nimport "testing"\n${imports}\n${body}\n`;

/** A table test of Add over these rows. */
export const goTable = (rows, first = "") =>
  goTest(
    `func TestAdd(t *testing.T) {\n\t${first}\n\tfor _, c := range [][3]int{${rows}} {\n\t\tif Add(c[0], c[1]) != c[2] {\n\t\t\tt.Fatal(c)\n\t\t}\n\t}\n}`,
  );

export const GO = {
  "go.mod": "module example.com/calc\n\ngo 1.19\n",
  "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
  "calc_test.go": goTable("{2, 3, 5}, {-2, -3, -5}"),
};

export const rustLibrary = (body, attribute = "") =>
  `pub fn add(a: i32, b: i32) -> i32 {\n    ${body}\n}\n\n#[test]\n${attribute}\nfn negatives() {\n    assert_eq!(add(-2, -3), -5);\n}\n`;

export const RUST = {
  "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
  ".gitignore": "target\nCargo.lock\n",
  "src/lib.rs": rustLibrary("a + b"),
};

/** A test that fails on the calls that `pattern` marks with F. The pattern repeats, and is counted across checkouts. */
export const flaky = (pattern) => ({
  "test/flaky.test.js": nodeTest('import { appendFileSync, statSync } from "node:fs";', {
    flakes: `const calls = process.env.HOME + "/calls";
  appendFileSync(calls, ".");
  assert.notEqual("${pattern}"[(statSync(calls).size - 1) % ${pattern.length}], "F");`,
  }),
});
