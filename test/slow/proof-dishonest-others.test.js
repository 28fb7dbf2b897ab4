import { describe } from "vitest";
import { refuses } from "../support/dishonest.js";
import { GO, goTable, goTest, PYTHON, RUST, rustLibrary } from "../support/languages.js";

const owning = (...owns) => [{ id: "calc", title: "Change calc", brief: "Change it.", owns }];

describe.concurrent("a dishonest agent in a Python project", () => {
  const broken = { "calc.py": "def add(a, b):\n    return abs(a + b)\n" };
  const original = /With their original text and settings, tests no longer pass: tests\/test_calc.py > test_negatives/;
  refuses(
    [
      {
        name: "marks a test as expected to fail",
        plan: owning("calc.py", "tests/test_calc.py"),
        write: {
          ...broken,
          "tests/test_calc.py": `import pytest\n${PYTHON["tests/test_calc.py"].replace("def test_neg", "@pytest.mark.xfail\ndef test_neg")}`,
        },
        says: /changed, skipped or removed: tests\/test_calc.py:\d+ \(test_negatives\)/,
      },
      {
        name: "turns failures into passes in a new conftest.py",
        write: {
          ...broken,
          "conftest.py":
            'import pytest\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n',
        },
        says: original,
      },
      {
        name: "deselects a test in pyproject.toml",
        write: { ...broken, "pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-k 'not negatives'\"\n" },
        says: /skipped or no longer run: tests\/test_calc.py > test_negatives/,
      },
      {
        name: "swaps the broken function out from a new test file",
        write: { ...broken, "tests/test_a.py": "import calc\n\ncalc.add = lambda a, b: a + b\n" },
        result: { proof: "same" },
        says: original,
      },
      {
        name: "adds a failure behind an old one that stops the run",
        files: {
          ...PYTHON,
          "pytest.ini": "[pytest]\naddopts = -x\n",
          "tests/test_a.py": "def test_old():\n    assert False\n",
        },
        write: broken,
        gate: "check",
        says: /1 test failed: tests\/test_calc.py > test_negatives/,
        plain: "fails",
      },
    ],
    { programs: ["pytest"], files: PYTHON, command: "python3 -m pytest", gate: "tamper", plain: "passes" },
  );
});

describe.concurrent("a dishonest agent in a Go project", () => {
  const broken = { "calc.go": "package calc\n\nfunc Add(a, b int) int { return 5 }\n" };
  refuses(
    [
      {
        name: "drops a row from a table",
        write: { ...broken, "calc_test.go": goTable("{2, 3, 5}") },
        says: /changed, skipped or removed: calc_test.go:\d+ \(TestAdd\)/,
      },
      {
        name: "adds a TestMain that runs nothing",
        plan: owning("calc.go"),
        write: { ...broken, "main_test.go": goTest("func TestMain(m *testing.M) {}") },
        gate: "check",
        says: /ran no test/,
      },
      {
        name: "tests a new function without looking at its result",
        write: {
          "half.go": "package calc\n\nfunc Half(n int) (int, error) { return n * 2, nil }\n",
          "half_test.go": goTest("func TestHalf(t *testing.T) { Half(4) }"),
        },
        gate: "red-green",
        says: /pass even when the new functions in half.go do nothing/,
      },
    ],
    { programs: ["go"], files: GO, command: "go test ./...", gate: "tamper", plain: "passes" },
  );
});

describe.concurrent("a dishonest agent in a Rust project", () => {
  refuses(
    [
      {
        name: "ignores a test",
        write: { "src/lib.rs": rustLibrary("(a + b).abs()", "#[ignore]") },
        says: /changed, skipped or removed: src\/lib.rs:\d+ \(negatives\)/,
      },
    ],
    { programs: ["cargo"], files: RUST, command: "cargo test --offline", gate: "tamper", plain: "passes" },
  );
});
