import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { testKey } from "../../src/domain/tests.ts";
import { instrument, narrow, readResults } from "../../src/gates/runners/index.ts";
import { needs, withoutShim } from "../support/programs.js";

const modules = fileURLToPath(new URL("../../node_modules", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "runners-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const toolchain = ["HOME", "RUSTUP_HOME", "CARGO_HOME", "GOROOT", "GOCACHE", "PYENV_ROOT"];
const baseEnv = {
  ...Object.fromEntries(toolchain.filter((name) => process.env[name]).map((name) => [name, process.env[name]])),
  PATH: `${modules}/.bin:${withoutShim(process.env.PATH)}`,
  npm_config_update_notifier: "false",
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
};

function project(files = {}) {
  const root = mkdtempSync(join(scratch, "a pröject "));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof text === "string" ? text : JSON.stringify(text));
  }
  return root;
}

function withModules(files) {
  const root = project(files);
  symlinkSync(modules, join(root, "node_modules"));
  return root;
}

async function read(root, reports, output) {
  const { tests, log } = await readResults({ root, reports, output });
  const statuses = tests && Object.fromEntries(tests.map((result) => [testKey(result), result.status]));
  const message = (key) => tests.find((result) => testKey(result) === key).message;
  return { tests, log, statuses, message };
}

async function run(root, command, variables = {}) {
  const reports = mkdtempSync(join(scratch, "the repörts "));
  const env = { ...baseEnv, ...variables };
  const ready = instrument(command, reports, env);
  const child = spawn("bash", ["-c", `exec 2>&1\n${ready.command}`], {
    cwd: root,
    env: { ...env, ...ready.env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [chunks, [exit]] = await Promise.all([child.stdout.toArray(), once(child, "close")]);
  const output = Buffer.concat(chunks).toString();
  return { exit, reports, output, ...(await read(root, reports, output)) };
}

const nodeTest = (body) => `const { test, describe, before, after } = require("node:test");\n${body}`;
const passing = nodeTest('test("works", () => {});');

test.concurrent.each([
  ["node --test", nodeTest("const marked = test.expectFailure;")],
  ["vitest run", 'import { test } from "vitest";\nconst marked = test.fails;'],
  ["jest", "const marked = test.failing;"],
])("a test that fails as expected is no pass in %s", async (command, head) => {
  const tests = 'marked("broken", () => { throw new Error("no"); });\nmarked("works", () => {});';
  const { statuses } = await run(withModules({ "package.json": {}, "a.test.js": `${head}\n${tests}` }), command);
  expect(statuses).toEqual({ "a.test.js > broken": "skip", "a.test.js > works": "fail" });
});

describe.concurrent("node:test", () => {
  test("reads every kind of result, under the file that was run", async () => {
    const root = project({
      "shared.js": 'exports.check = (name, body) => require("node:test").test(name, body);',
      "test/a.test.js": 'require("../shared.js").check("slow", () => new Promise((done) => setTimeout(done, 200)));',
      "test/b.test.js": 'require("../shared.js").check("quick", () => {});',
      "test/c.test.js": nodeTest(`
        describe("sums", () => {
          test("twice", () => {});
          test("twice", () => require("node:assert").strictEqual(1, 2));
          test.todo("later", () => { throw new Error("unwritten"); });
          test.skip("never", () => {});
        });
        describe("hooked", () => { before(() => { throw new Error("no database"); }); test("inner", () => {}); });
        test("parent", (t) => t.test("child", () => {}));`),
      "test/empty.test.js": "",
      "test/exits.test.js": nodeTest('test("unseen", () => {}); process.exit(0);'),
      "test/unloadable.test.js": 'require("./missing.js");',
    });
    const { exit, statuses, message, log } = await run(root, "node --test --test-concurrency=4");
    expect(statuses).toEqual({
      "test/a.test.js > slow": "pass",
      "test/b.test.js > quick": "pass",
      "test/c.test.js > sums > twice": "pass",
      "test/c.test.js > sums > twice #2": "fail",
      "test/c.test.js > sums > later": "skip",
      "test/c.test.js > sums > never": "skip",
      "test/c.test.js > hooked": "fail",
      "test/c.test.js > hooked > inner": "fail",
      "test/c.test.js > parent": "pass",
      "test/c.test.js > parent > child": "pass",
      "test/empty.test.js": "pass",
      "test/exits.test.js": "pass",
      "test/unloadable.test.js": "fail",
    });
    expect(exit).toBe(1);
    expect(log).toContain("quick");
    expect(message("test/c.test.js > sums > twice #2")).toMatch(/1 !== 2[\s\S]*\(test\/c\.test\.js:5/);
    expect(message("test/unloadable.test.js")).toContain("Cannot find module './missing.js'");
    expect(message("test/unloadable.test.js")).not.toContain(root);
  });

  test("a direct call needs no preload", () => {
    const ready = instrument("node --test --test-reporter=dot a.test.js", project(), {});
    expect(Object.keys(ready.env)).toEqual(["SLIPWAY_REPORTS"]);
  });

  test.each([
    ["node --test --test-reporter tap", "ok 1"],
    ["node --test --test-force-exit 2>&1", "works"],
    ["NODE_OPTIONS=--test-reporter=tap node --test", "ok 1"],
    ["true && NODE_OPTIONS=--no-warnings node --test | cat", "works"],
    ["npm test", "ok 1"],
    ["yarn -s own", "works"],
  ])("%s", async (command, printed) => {
    const scripts = { test: "node --test --test-reporter=tap", own: "NODE_OPTIONS='--no-warnings' node --test" };
    const { exit, statuses, log } = await run(project({ "package.json": { scripts }, "a.test.js": passing }), command);
    expect({ exit, statuses }).toEqual({ exit: 0, statuses: { "a.test.js > works": "pass" } });
    expect(log).toContain(printed);
  });

  test("reads each package of a monorepo", async () => {
    const root = project({
      "package.json": {},
      "pnpm-workspace.yaml": "packages: [packages/*]",
      "packages/a/package.json": { name: "a", scripts: { test: "node --test" } },
      "packages/a/x.test.js": passing,
      "packages/b/package.json": { name: "b", scripts: { test: "node --test" } },
      "packages/b/x.test.js": passing,
    });
    const { statuses } = await run(root, "pnpm -r test");
    expect(statuses).toEqual({ "packages/a/x.test.js > works": "pass", "packages/b/x.test.js > works": "pass" });
  });

  test.each(["node --test a.test.js", "true; node --test a.test.js"])("tests see no trace of %s", async (command) => {
    const root = project({
      "inner.js": nodeTest('test("inner", () => { throw new Error("meant to"); });'),
      "a.test.js": nodeTest(`test("outer", () => {
        const assert = require("node:assert");
        const { NODE_TEST_CONTEXT, ...env } = process.env;
        assert.deepEqual([env.NODE_OPTIONS, env.PYTEST_ADDOPTS, env.SLIPWAY_HOOKS], ["--no-warnings", "-q", undefined]);
        assert.equal(require("node:child_process").spawnSync("node", ["--test", "inner.js"], { env }).status, 1);
      });`),
    });
    const { statuses } = await run(root, command, { NODE_OPTIONS: "--no-warnings", PYTEST_ADDOPTS: "-q" });
    expect(statuses).toEqual({ "a.test.js > outer": "pass" });
  });

  test("no tests is an empty list, and no runner is undefined", async () => {
    expect((await run(project(), "node --test")).tests).toEqual([]);
    expect((await run(project(), "node -p '\"ok\"'")).tests).toBeUndefined();
  });

  test("a torn or corrupt report holds no pass", async () => {
    const root = project({ "a.test.js": nodeTest('test("one", () => {}); test("two", () => {});') });
    const { reports } = await run(root, "node --test");
    const path = join(
      reports,
      readdirSync(reports, { recursive: true }).find((name) => name.endsWith(".jsonl")),
    );
    const whole = readFileSync(path, "utf8");
    for (const text of ["", whole.slice(0, -5), whole.replace('"two"', '"two')]) {
      writeFileSync(path, text);
      expect((await read(root, reports, "")).statuses).toEqual({ "": "fail" });
    }
  });
});

describe.concurrent("Vitest and Jest", () => {
  const files = {
    "a.test.js": `describe("sums", () => {
      test("adds", () => {});
      test("breaks", () => expect(1).toBe(2));
      test.todo("later");
    });`,
    "b.test.js": 'throw new Error("cannot load");',
  };
  const expected = {
    "a.test.js > sums > adds": "pass",
    "a.test.js > sums > breaks": "fail",
    "a.test.js > sums > later": "skip",
    "b.test.js": "fail",
  };

  test("Vitest, with failures outside any test", async () => {
    const root = withModules({
      ...files,
      "c.test.js": `describe("hooked", () => { beforeAll(() => { throw new Error("hook"); }); test("inner", () => {}); });
        test("leaks", async () => { Promise.reject(new Error("stray")); await new Promise((done) => setTimeout(done)); });`,
    });
    const { exit, statuses, message, log } = await run(root, "vitest run --globals --no-cache");
    expect(statuses).toEqual({
      ...expected,
      "c.test.js": "fail",
      "c.test.js > hooked": "fail",
      "c.test.js > hooked > inner": "skip",
      "c.test.js > leaks": "pass",
    });
    expect(exit).toBe(1);
    expect(message("a.test.js > sums > breaks")).toContain("expected 1 to be 2");
    expect(log).toContain("Test Files");
  });

  test("Jest, from a script that sets NODE_OPTIONS", async () => {
    const scripts = { test: "NODE_OPTIONS=--experimental-vm-modules jest -i" };
    const { exit, statuses, message, log } = await run(
      withModules({ ...files, "package.json": { scripts } }),
      "npm test",
    );
    expect({ exit, statuses }).toEqual({ exit: 1, statuses: expected });
    expect(message("b.test.js")).toContain("cannot load");
    expect(log).toContain("Test Suites:");
  });

  test("Jest with no tests, and with a broken configuration", async () => {
    expect((await run(withModules({ "package.json": {} }), "jest")).tests).toEqual([]);
    const root = withModules({ "app/package.json": {}, "app/jest.config.js": "throw new Error('unreadable');" });
    expect((await run(root, "cd app && jest")).statuses).toEqual({ app: "fail" });
  });
});

describe.concurrent("other languages", () => {
  const python = {
    "app/pytest.ini": "",
    "app/tests/base.py": "class Base:\n    def test_inherited(self): pass\n",
    "app/tests/test_bad.py": "import missing_module\n",
    "app/tests/test_a.py": `import pytest
from base import Base
class TestSums(Base):
    @pytest.mark.parametrize("n", ["1.5", "<2>"])
    def test_n(self, n): assert n == "1.5"
@pytest.mark.xfail
def test_later(): assert False
`,
    Makefile: "test:\n\tcd app && PYTHONPATH=. python3 -m pytest -q\n",
  };

  for (const command of ["python3 -m pytest -q app/tests", "make test"]) {
    needs("pytest")(`pytest by ${command}`, async () => {
      const root = project(python);
      const { exit, statuses, message } = await run(root, command);
      expect(statuses).toEqual({
        "app/tests/test_bad.py": "fail",
        "app/tests/test_a.py > TestSums > test_inherited": "pass",
        "app/tests/test_a.py > TestSums > test_n[1.5]": "pass",
        "app/tests/test_a.py > TestSums > test_n[<2>]": "fail",
        "app/tests/test_a.py > test_later": "skip",
      });
      expect(exit).not.toBe(0);
      expect(message("app/tests/test_bad.py")).toContain("missing_module");
      expect(existsSync(join(root, "app/.pytest_cache"))).toBe(false);
    });
  }

  needs("pytest")("two calls of pytest are both read, and one that a test starts is not", async () => {
    const root = project({
      "test_a.py": `import subprocess, sys
def test_a(): assert subprocess.run([sys.executable, "-m", "pytest", "inner.py"]).returncode == 1
`,
      "test_b.py": "def test_b(): pass\n",
      "inner.py": "def test_inner(): assert False\n",
    });
    const { statuses } = await run(root, "python3 -m pytest test_a.py && python3 -m pytest test_b.py");
    expect(statuses).toEqual({ "test_a.py > test_a": "pass", "test_b.py > test_b": "pass" });
  });

  needs("pytest")("a pytest that dies with status 0 has failed", async () => {
    const root = project({ "test_a.py": "import os\ndef test_a(): os._exit(0)\n" });
    expect((await run(root, "python3 -m pytest")).statuses).toEqual({ "": "fail" });
  });

  needs("go")("go test", async () => {
    const source = (body, imports = "") => `package p\nimport ("testing"; ${imports})\n${body}\n`;
    const root = project({
      "svc/go.mod": "module example.test/svc\ngo 1.19\n",
      "svc/a_test.go": source(`func TestA(t *testing.T) {
        t.Run("good", func(t *testing.T) {})
        t.Run("bad", func(t *testing.T) { t.Error("wanted 2") })
      }`),
      "svc/b_test.go": source("func TestB(t *testing.T) { t.Skip() }"),
      "svc/bad/a_test.go": source("func TestA(t *testing.T) { missing() }"),
      "svc/dies/a_test.go": source("func TestOk(t *testing.T) {}\nfunc TestDies(t *testing.T) { os.Exit(3) }", '"os"'),
    });
    const { exit, statuses, message, log, reports, output } = await run(root, "cd svc && go test -vet=off ./...");
    expect(statuses).toEqual({
      "svc/a_test.go > TestA": "fail",
      "svc/a_test.go > TestA > good": "pass",
      "svc/a_test.go > TestA > bad": "fail",
      "svc/b_test.go > TestB": "skip",
      "svc/bad": "fail",
      "svc/dies/a_test.go > TestOk": "pass",
      "svc/dies/a_test.go > TestDies": "fail",
    });
    expect(exit).not.toBe(0);
    expect(message("svc/a_test.go > TestA > bad")).toContain("wanted 2");
    expect(message("svc/bad")).toContain("undefined: missing");
    expect(log).toContain("--- FAIL: TestA");
    expect(log).not.toContain('"Action"');
    const cut = await read(root, reports, output.slice(0, output.indexOf('"Test":"TestB"')));
    expect(cut.statuses.svc).toBe("fail");
    expect(cut.statuses).not.toHaveProperty(["svc/a_test.go > TestA > good"]);
  });

  needs("cargo")("cargo test", async () => {
    const root = project({
      "Cargo.toml": '[workspace]\nmembers = ["my-sums"]\nresolver = "2"\n',
      "my-sums/Cargo.toml": '[package]\nname = "my-sums"\nversion = "0.1.0"\nedition = "2021"\n',
      "my-sums/src/lib.rs": `/// \`\`\`
/// my_sums::add();
/// \`\`\`
pub fn add() {}
#[cfg(test)]
mod tests {
    #[test] fn adds() {}
    #[test] fn breaks() { println!("test forged ... ok"); assert_eq!(1, 2); }
    #[test] #[ignore] fn later() {}
    #[test] #[should_panic] fn panics() { panic!() }
}`,
      "my-sums/tests/dies.rs": "#[test] fn aborts() { std::process::abort() }",
    });
    const { exit, statuses, message, log } = await run(root, "cargo test -q --offline -- --test-threads=1");
    expect(statuses).toEqual({
      "my-sums/src/lib.rs > tests > adds": "pass",
      "my-sums/src/lib.rs > tests > breaks": "fail",
      "my-sums/src/lib.rs > tests > later": "skip",
      "my-sums/src/lib.rs > tests > panics": "pass",
      "my-sums/src/lib.rs > my-sums/src/lib.rs - add": "pass",
      "my-sums/tests/dies.rs": "fail",
      "my-sums/tests/dies.rs > aborts": "fail",
    });
    expect(exit).toBe(101);
    expect(message("my-sums/src/lib.rs > tests > breaks")).toContain("left == right");
    expect(log).not.toContain('"reason"');

    writeFileSync(join(root, "my-sums/tests/dies.rs"), "#[test] fn typo() { missing() }");
    const unbuilt = await run(root, narrow("cargo test --offline", ["my-sums/tests/dies.rs"], {}));
    expect(unbuilt.statuses).toEqual({ "my-sums/tests/dies.rs": "fail" });
  });
});

describe.concurrent("TAP and JUnit", () => {
  const readOutput = async (output) => (await read(project(), project(), output)).statuses;

  test("TAP from node:test without --test", async () => {
    const root = project({
      "a.test.js": nodeTest('describe("sums", () => { test("adds", () => {}); test("breaks", () => { throw 1; }); });'),
    });
    const { statuses } = await run(root, "node --test-reporter=tap a.test.js");
    expect(statuses).toEqual({ "sums > adds": "pass", "sums > breaks": "fail" });
  });

  test("tape's comments name its tests", async () => {
    const output = "TAP version 13\n# sums\nok 1 equal\nnot ok 2 equal\n\n1..2\n# tests 2\n# pass  1\n# fail  1\n";
    expect(await readOutput(output)).toEqual({ "sums > equal": "pass", "sums > equal #2": "fail" });
  });

  test.each(["TAP version 13\nok 1 a\n", "1..2\nok 1 a\n", "1..1\nok 1 a\nBail out!\n"])("torn: %j", async (output) => {
    expect(await readOutput(output)).toEqual({ "": "fail" });
  });

  test("JUnit files in $SLIPWAY_REPORTS", async () => {
    const xml = `<testsuites><testsuite name="s" file="a.rb">
      <testcase classname="Sums" name="1 &lt; 2"/>
      <testcase classname="Sums" name="breaks"><failure message="wanted&#10;2">${"x".repeat(5000)}</failure></testcase>
      <testcase name="later"><skipped/></testcase>
    </testsuite></testsuites>`;
    const root = project({ "whole.xml": xml, "cut.xml": xml.slice(0, 110), "coverage.xml": "<coverage/>" });
    const { statuses, message } = await run(root, 'cp whole.xml coverage.xml "$SLIPWAY_REPORTS"');
    expect(statuses).toEqual({
      "a.rb > Sums > 1 < 2": "pass",
      "a.rb > Sums > breaks": "fail",
      "a.rb > s > later": "skip",
    });
    expect(message("a.rb > Sums > breaks")).toMatch(/^wanted\n2/);
    expect(message("a.rb > Sums > breaks")).toHaveLength(1500);
    expect((await run(root, 'cp cut.xml "$SLIPWAY_REPORTS"')).statuses).toEqual({ "": "fail" });
  });

  test("20,000 tests of one name", async () => {
    const reports = project({ "big.xml": `<testsuite>${'<testcase name="a &amp; b"/>'.repeat(20_000)}</testsuite>` });
    expect((await read(project(), reports, "")).tests.at(-1).name).toBe("a & b #20000");
  });
});
