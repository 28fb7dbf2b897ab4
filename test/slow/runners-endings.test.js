import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { testKey } from "../../src/domain/tests.ts";
import { instrument, readResults } from "../../src/gates/runners/index.ts";
import { needs, withoutShim } from "../support/programs.js";

const modules = fileURLToPath(new URL("../../node_modules", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "endings-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function statuses(command, files) {
  const [root, reports] = ["project-", "reports-"].map((name) => mkdtempSync(join(scratch, name)));
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
  symlinkSync(modules, join(root, "node_modules"));
  const { HOME, RUSTUP_HOME, CARGO_HOME, GOROOT, GOCACHE } = process.env;
  const PATH = `${modules}/.bin:${withoutShim(process.env.PATH)}`;
  const env = { HOME, RUSTUP_HOME, CARGO_HOME, GOROOT, GOCACHE, PATH, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
  const ready = instrument(command, reports, env);
  const output = await new Promise((done) => {
    const options = { cwd: root, env: { ...env, ...ready.env } };
    execFile("bash", ["-c", `exec 2>&1\n${ready.command}`], options, (_error, stdout) => done(stdout));
  });
  const { tests } = await readResults({ root, reports, output });
  return tests && Object.fromEntries(tests.map((result) => [testKey(result), result.status]));
}

test.each([
  ["jest -i", { "package.json": '{ "jest": { "bail": 1 } }' }],
  ["vitest run --globals --no-cache --no-isolate --maxWorkers 1 --bail 1", {}],
])("a failure doesn't end %s", async (command, settings) => {
  const failing = 'test("breaks", () => { throw new Error("no"); });';
  expect(await statuses(command, { ...settings, "a.test.js": failing, "b.test.js": failing })).toEqual({
    "a.test.js > breaks": "fail",
    "b.test.js > breaks": "fail",
  });
});

test("node:test fails what an exit cut off, and a stray error beside a failure", async () => {
  const start = 'const { test } = require("node:test");';
  const files = {
    "a.test.js": `${start} test("first", () => {});
      test("exits", () => new Promise(() => setTimeout(() => process.exit(0), 100)));
      test("unreached", () => {});`,
    "b.test.js": `${start} test("old", () => { throw 1; });
      test("leaks", () => { setTimeout(() => { throw new Error("stray"); }, 20); });`,
  };
  expect(await statuses("node --test", files)).toEqual({
    "a.test.js > first": "pass",
    "a.test.js > exits": "fail",
    "a.test.js > unreached": "fail",
    "b.test.js": "fail",
    "b.test.js > old": "fail",
    "b.test.js > leaks": "pass",
  });
});

needs("pytest")("a quiet pytest that dies with status 0 has failed", async () => {
  const files = { "test_a.py": "import os\ndef test_a(): os._exit(0)\n" };
  expect(await statuses("python3 -m pytest -q", files)).toEqual({ "": "fail" });
});

needs("go")("go test goes on after a failure, and after output with no newline", async () => {
  const files = {
    "go.mod": "module example.test/p\ngo 1.19\n",
    "a_test.go": `package p\nimport "testing"
func TestBreaks(t *testing.T) { t.Fail() }
func TestPrints(t *testing.T) { print("x") }`,
  };
  expect(await statuses("go test -vet=off -failfast", files)).toEqual({
    "a_test.go > TestBreaks": "fail",
    "a_test.go > TestPrints": "pass",
  });
});

needs("cargo")("cargo test names its tests however much it was told to print", async () => {
  const files = {
    "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\n[lib]\npath = "lib.rs"\n',
    "lib.rs": "#[test] fn adds() {}",
  };
  const command = "cargo test --offline --lib --verbose --config term.quiet=true -- --format terse";
  expect(await statuses(command, files)).toEqual({ "lib.rs > adds": "pass" });
});

test("a test that CTest disabled has not passed", async () => {
  const files = { "a.xml": '<testsuite><testcase name="b" classname="b" time="0" status="disabled"/></testsuite>' };
  expect(await statuses('cp a.xml "$SLIPWAY_REPORTS"', files)).toEqual({ b: "skip" });
});
