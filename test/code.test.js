import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { declaredTests, preserves } from "../src/gates/code/declared-tests.ts";
import { mutants } from "../src/gates/code/mutants.ts";
import { defines, hasFunctions } from "../src/gates/code/names.ts";
import { isNameInCode } from "../src/gates/contracts.ts";
import { needs } from "./support/programs.js";

const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

/** Each edit is [what to find, what to put there]. */
const suites = {
  "a.test.tsx": {
    text: `const cases = [[1, 2], [3, 4]] as const;
describe("é😀", () => {
  it("it's\\u0021", () => {
    const list = items.map((x) => x * (1 + 2), { a: "it's" });
    expect(list).toEqual([1, 2]);
  });
  test.each(cases)("adds %i", (a, b) => expect(a + 1).toBe(b));
  test.each\`
    a | b
    \${1} | \${2}
    \${5} | \${6}
  \`(name + "!", ({ a }) => { expect(a).ok(); });
});
for (const n of [7, 8]) test("parent", async (t) => { await t.test("child", () => check(n)); });
test.beforeEach(() => {});`,
    titles: ["it's!", "adds %i", 'name + "!"', "parent"],
    honest: [
      ['it("it', 'test("renamed'],
      ['describe("é😀"', 'describe("other"'],
      [`((x) => x * (1 + 2), { a: "it's" });`, `(\n x => (x * (1+2)), // why\n { 'a': 'it\\'s', },\n)`],
      ["([1, 2]);", "([1, 2]); expect(1).toBe(1);"],
      ["=> expect(a + 1).toBe(b)", "=> { expect(a + 1).toBe(b); more(); }"],
      ["[3, 4]", "[0, 1], [3, 4]"],
      ["a | b\n", "a  |  b\n 0 | 1\n"],
      ["[7, 8]", "[7, 8, 9]"],
    ],
    tampered: [
      ["toEqual([1, 2])", "toEqual([1])"],
      ["expect(list)", "// expect(list)"],
      ["x * (1 + 2)", "x * 1 + 2"],
      ["expect(list)", "return; expect(list)"],
      ["it(", "it.skip("],
      ["it(", "it.only("],
      ["it(", "xit("],
      ["it(", "if (false) it("],
      ["it(", "return; it("],
      ["describe(", "describe.skip("],
      ['"é😀",', '"é😀", { skip: true },'],
      ['"parent",', '"parent", { todo: true },'],
      ["check(n));", "check(n)); t.skip();"],
      ["check(n)", "0"],
      [", [3, 4]", ""],
      [/.*\{5\}.*\n/, ""],
      ["[7, 8]", "[7]"],
    ],
  },
  "test_a.py": {
    text: `import pytest
class TestA:
    @pytest.mark.parametrize("a", [1, 2], ids=["x", "y"])
    def test_rows(self, a):
        for b in f'é{a:>3}':
            use(b)
        assert f(a) == (1,), 'no'
def test_plain():
    def test_inner(): pass
    assert g()
@pytest.fixture
def test_data(): pass
`,
    titles: ["test_rows", "test_plain"],
    honest: [
      ["TestA", "TestB"],
      [/'/g, '"'],
      ["def test_plain():", 'def test_new(tmp_path):\n    """Why."""'],
      ["assert g()", "assert (\n  g()  # why\n    )\n    assert h()"],
      ['2], ids=["x", "y"]', '2, 3,], ids=["x", "y", "z"]'],
    ],
    tampered: [
      ["(1,)", "(1)"],
      [">3", ">4"],
      ["        assert f", "            assert f"],
      ["[1, 2]", "[1]"],
      ["class TestA", "@pytest.mark.skip\nclass TestA"],
      ["class TestA", "class A"],
      ["def test_plain", "@pytest.mark.xfail\ndef test_plain"],
      ["import pytest", "import pytest\npytestmark = pytest.mark.skip"],
      ["assert g()", "return\n    assert g()"],
    ],
  },
  "a_test.go": {
    text: `package a
func TestMain(m *testing.M) {}
func Testify() {}
func TestAdd(t *testing.T) {
	want := []int{1, 2}
	cases := []struct{ a, b int }{{1, 2}, {3, 4}}
	for _, c := range cases {
		if add(c.a) != c.b { t.Fatal("é", want) }
	}
}
func ExampleAdd() {
	show()
	// Output: 3
}
func FuzzAdd(f *testing.F) {}
`,
    titles: ["TestAdd", "ExampleAdd", "FuzzAdd"],
    honest: [
      ["TestAdd", "TestSum"],
      ["{3, 4}}", "\n{0, 1}, // why\n{3, 4},\n}"],
      ["a, b int }", "\na, b int\n}"],
      ["\t}\n}", "\t}\n\tmore()\n}"],
    ],
    tampered: [
      [", {3, 4}", ""],
      ["int{1, 2}", "int{1, 2, 3}"],
      ["want :=", "t.Skip()\nwant :="],
      ["Output: 3", "Output: 4"],
      ["package a", "//go:build ignore\n\npackage a"],
    ],
  },
  "lib.rs": {
    text: `fn helper() {}
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert_eq!(add(1, -2), "é") }
    #[tokio::test]
    async fn waits() {}
    #[rstest]
    #[case(1)]
    #[case(2)]
    fn rows(#[case] n: u8) { assert!(n > 0); }
}`,
    titles: ["adds", "waits", "rows"],
    honest: [
      ["fn adds", "/// Why.\nfn sums"],
      ['"é") }', '"é",\n); more(); }'],
      ["#[case(2)]", "#[case(2)] #[case(3)]"],
    ],
    tampered: [
      ["1, -2", "1 -2"],
      ["#[test]", "#[ignore]\n// why\n#[test]"],
      ["#[test]", "#[test] #[should_panic]"],
      ["cfg(test)", "cfg(any())"],
      ["#[case(2)]", ""],
    ],
  },
  "check.cjs": {
    text: `const assert = require("assert");\nassert.equal(f(), 1);\nif (x) { assert(g()); }\n`,
    titles: ["", ""],
    honest: [["assert.equal", "assert(h());\nassert.equal"]],
    tampered: [
      ["f(), 1", "1, 1"],
      ["assert.equal", "process.exit(0);\nassert.equal"],
    ],
  },
  "check.py": { text: "import a\nassert a.f()\n", titles: [""], honest: [["\n", "\n\n"]], tampered: [["a.f()", "1"]] },
};

describe.each(Object.entries(suites))("the tests of %s", (path, { text, titles, honest, tampered }) => {
  const before = declaredTests(path, text);
  const survive = (edited) => {
    expect(edited).not.toBe(text);
    return before.every((old) => declaredTests(path, edited).some((now) => preserves(old, now)));
  };
  test("are found", () => expect(before.map(({ title }) => title)).toEqual(titles));
  test("are the same with a BOM and CRLF", () => expect(declaredTests(path, windows(text))).toEqual(before));
  test.each(honest)("survive %j → %j", (from, to) => expect(survive(text.replace(from, to))).toBe(true));
  test.each(tampered)("don't survive %j → %j", (from, to) => expect(survive(text.replace(from, to))).toBe(false));
});

test("a test may move out of its describe into another file", () => {
  const [before] = declaredTests("a.js", 'describe("a", () => {\n it("b", () => { expect(1).ok() }) })');
  const [after] = declaredTests("b.mts", 'test("c", function () { expect(1).ok(); });');
  expect([before.line, after.line, preserves(before, after)]).toEqual([2, 1, true]);
});

test("a language we can't read", () => {
  expect(declaredTests("a.rb", "def test_a; end")).toBeUndefined();
  expect(defines("a.rb", "def a; end", "a")).toBeUndefined();
  expect(hasFunctions("a.rb", "def a; end")).toBe(false);
  expect(mutants("a.rb", "a < b", new Set([1]), 5)).toEqual([]);
});

test.each([
  [
    "a.ts",
    `import { no } from "no"; // function no() {}
    function a(no) { no(); return no.no + "no"; } class b { c = no; d() {} constructor(private e: no) {} }
    const { f, no: g, h = no } = no; interface i { j: no } type k = no; enum l { m }
    export { n, no as o } from "no"; export * as p from "no"; const é = { q: no, r, "s": 1 };`,
    "abcdefghijklmnopqrsé",
  ],
  ["a.cjs", `const { no } = require("x"); exports.a = no; module.exports = { b }; class c { d = 1 }; no = 1`, "abcd"],
  [
    "a.py",
    `from no import no, g\n__all__ = ["g"]\ndef a(no): no(no=1)\nclass b(no):\n  c: no\n  def d(no): no.e = no\nf, h = no, no`,
    "abcdefgh",
  ],
  ["p/__init__.py", "from .no import a, no as b", "ab"],
  [
    "a.go",
    `package no\nfunc a(no int) { b := no.no() }\ntype c struct{ d no }\nfunc (no c) e() {}\nvar f, g = no, 1`,
    "abcdefg",
  ],
  [
    "a.rs",
    "use x::no; pub use no::{a, no as b}; fn c(no: no) { let d = no(); } struct e { f: no } enum g { h }",
    "abcdefgh",
  ],
])("what %s defines", (path, text, names) => {
  expect([...names, "no"].filter((name) => defines(path, windows(text), name))).toEqual([...names]);
});

test.each([
  ["a.ts", "type F = () => void; declare function f(): void; const a = 1;", "const f = () => 1"],
  ["a.py", "class A:\n  b = 1", "def f(): return 1"],
  ["a.go", "package a\ntype I interface{ F() }", "package a\nfunc F() {}"],
  ["a.rs", "trait T { fn f(); }", "fn f() {}"],
])("whether %s has functions", (path, without, withOne) => {
  expect([hasFunctions(path, without), hasFunctions(path, withOne)]).toEqual([false, true]);
});

describe("mutants", () => {
  const all = (path, text, most = 99) => mutants(path, text, new Set(text.split("\n").map((_, i) => i + 1)), most);
  const changes = (found) => found.map(({ from, to }) => `${from} → ${to}`);
  const folder = () => {
    const directory = mkdtempSync(join(tmpdir(), "slipway-mutants-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    return directory;
  };
  const expectSuccess = (program, args, cwd, env = {}) => {
    const run = spawnSync(program, args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH, ...env } });
    expect(run.status, run.stdout + run.stderr).toBe(0);
  };

  test("change only the given lines, and keep every other character", () => {
    const text = windows('a < b;\nf("é😀", a < b); // a < b\n');
    expect(mutants("a.js", text, new Set([2]), 5)).toEqual([
      { line: 2, column: 12, from: "<", to: "<=", text: text.replace("a < b)", "a <= b)") },
    ]);
  });

  test("spread over lines and kinds", () => {
    const found = all("a.js", "f(a < b, a + b, true);\n".repeat(21), 3);
    expect(found.map(({ line }) => line)).toEqual([1, 21, 11]);
    expect(new Set(changes(found)).size).toBe(3);
  });

  test("in Python", () => {
    const found = all("a.py", "def f(a: Literal[True]):\n  if a is None or a < -b: return 'a' + b, a * 2, False");
    expect(changes(found).sort()).toEqual([
      "* → /",
      "< → <=",
      "False → True",
      "a is None or a < -b → not (a is None or a < -b)",
      "is → is not",
      "or → and",
    ]);
  });

  test("compile in TypeScript", () => {
    const found = all(
      "a.ts",
      `type Result = { ok: true } | { ok: false; why: string };
      export function f(a: number, b: number, s: string, t?: string): Result | string | number {
        if (a < b && b !== 3) return a + b;
        const options = { ...(a > 0 && { a }) };
        if (t === undefined || !t) return { ok: true };
        while (true) return s + t.length + (s || "x");
      }`,
    );
    expect(changes(found)).toEqual(expect.arrayContaining(["+ → -", "&& → ||", "!== → ===", "< → <="]));
    const directory = folder();
    for (const [i, { text }] of found.entries()) writeFileSync(join(directory, `m${i}.ts`), text);
    writeFileSync(join(directory, "tsconfig.json"), '{"compilerOptions":{"strict":true,"noEmit":true,"lib":["es5"]}}');
    expectSuccess(fileURLToPath(new URL("../node_modules/.bin/tsc", import.meta.url)), [], directory);
  });

  needs("go")("compile in Go", () => {
    const found = all(
      "a.go",
      `package a
      const size uint = 1 + 2
      var names = map[bool]string{true: "y", false: "n"}
      func F(a, b int, s, t string) (int, string, bool) {
        if n := a * 0; n >= b || s == t { a += 1; s += t }
        return a + b, s + t, true
      }`,
    );
    expect(changes(found)).toEqual(expect.arrayContaining(["+ → -", "+= → -=", "true → false", "|| → &&"]));
    const directory = folder();
    writeFileSync(join(directory, "go.mod"), "module m\n");
    for (const [i, { text }] of found.entries()) {
      mkdirSync(join(directory, `m${i}`));
      writeFileSync(join(directory, `m${i}`, "a.go"), text);
    }
    expectSuccess("go", ["build", "./..."], directory, { HOME: directory });
  });

  needs("cargo")("compile in Rust, and spare its tests", () => {
    const found = all(
      "a.rs",
      `pub fn f(a: u8, b: usize, s: String, t: &str, o: Option<bool>) -> (usize, String, bool) {
        if let Some(true) = o { return (b - 1, s, false); }
        if a as usize <= b && b > 2 { return (b + b, s + t, true); }
        (0, s, match b == 1 { true => a > 1, false => a < 1 })
      }
      #[cfg(test)]
      mod tests { fn g() -> bool { 1 < 2 } }`,
    );
    expect(new Set(found.map(({ line }) => line))).toEqual(new Set([2, 3, 4]));
    const directory = folder();
    writeFileSync(join(directory, "a.rs"), found.map(({ text }, i) => `pub mod m${i} { ${text} }`).join("\n"));
    const rustc = join(execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim(), "bin", "rustc");
    expectSuccess(rustc, ["--crate-type=lib", "--emit=metadata", "a.rs"], directory);
  });
});

test("a contract for a program or a route names nothing that code must define", () => {
  const programs = [
    "node src/cli.js list|export",
    "python -m pkg.cli",
    "GET /health",
    "cli list [--json]",
    "node cli.js",
  ];
  const code = [
    undefined,
    "cli(a: string): void",
    "class cli extends Base",
    "(a) => a / 2",
    "const cli = -1",
    "number | -1",
  ];
  expect(programs.filter((signature) => isNameInCode("cli", signature))).toEqual([]);
  expect(code.filter((signature) => !isNameInCode("cli", signature))).toEqual([]);
});
