import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "vitest";
import { detectToolchain } from "../../dist/workspace/packages/toolchains.js";
import { asUser, needs } from "../support/programs.js";
import { gateOf, OUR_MODULES, project, writeFiles } from "../support/project.js";
import { npmRegistry, serve } from "../support/registry.js";
import { nodeTest } from "../support/samples.js";

const json = JSON.stringify;

/** A project with no slipway.yaml, the sandbox on, and a builder that writes these files. */
function undeclared(context, files, write) {
  const made = project(context, files, { sandbox: true, script: { builder: { write } } });
  made.env.PATH += delimiter + join(OUR_MODULES, ".bin");
  return made;
}

/** Runs the change, and expects that the suite ran test by test and that the new test failed without the change. */
async function expectProved({ expect }, made, command, pass) {
  const run = await made.small();
  expect(run.json.status, run.all).toBe("verified");
  expect(gateOf(run, "clean-room").evidence[0]).toMatchObject({ command, counts: { pass, fail: 0 } });
  expect(run.json.tasks[0].gates.find(({ gate }) => gate === "red-green").status).toBe("pass");
  expect(run.json.notes.join("\n")).not.toContain("already installed");
  expect(made.calls("builder")).toHaveLength(1);
  return run;
}

const PYTHON = {
  ".gitignore": ".venv\n",
  "src/shapes/__init__.py": "def square(n):\n    return n * n\n",
  "tests/test_square.py": "import shapes\n\ndef test_square():\n    assert shapes.square(3) == 9\n",
};
const CUBE = {
  "src/shapes/__init__.py": `${PYTHON["src/shapes/__init__.py"]}\ndef cube(n):\n    return n ** 3\n`,
  "tests/test_cube.py": "import shapes\n\ndef test_cube():\n    assert shapes.cube(2) == 8\n",
};

describe.concurrent("a run with no slipway.yaml ends verified in the sandbox", () => {
  needs("sandbox")("a pnpm monorepo with TypeScript", async (context) => {
    const member = (name, source, dependencies, references) => ({
      [`packages/${name}/package.json`]: json({
        name,
        type: "module",
        main: "dist/index.js",
        scripts: { test: "node --test" },
        dependencies,
      }),
      [`packages/${name}/tsconfig.json`]: json({
        compilerOptions: { composite: true, module: "nodenext", rootDir: "src", outDir: "dist", lib: ["es5"] },
        references,
      }),
      [`packages/${name}/src/index.ts`]: source,
    });
    const appTest = (tests) => nodeTest('import built from "built";\nimport { greet } from "../dist/index.js";', tests);
    const made = undeclared(
      context,
      {
        ".gitignore": "node_modules\ndist\n*.tsbuildinfo\n",
        "package.json": json({ private: true, scripts: { build: "tsc -b packages/app" } }),
        "pnpm-workspace.yaml": "packages: [packages/*]\nallowBuilds: { built: true }\n",
        ...member("core", "export const tidy = (name: string): string => name;\n"),
        ...member(
          "app",
          'import { tidy } from "core";\nexport const greet = (name: string): string => "Hi " + tidy(name);\n',
          { core: "workspace:*", built: "1.0.0" },
          [{ path: "../core" }],
        ),
        "packages/app/test/greet.test.js": appTest({
          greets: 'assert.equal(greet("Ada"), "Hi Ada");',
          "has a package that was built without the login": 'assert.equal(built, "built\\n");',
        }),
      },
      {
        "packages/core/src/index.ts": "export const tidy = (name: string): string => name.trim();\n",
        "packages/app/test/trim.test.js": appTest({ trims: 'assert.equal(greet(" Ada "), "Hi Ada");' }),
      },
    );
    await npmRegistry(context, made);
    // The checkout's own links and build are of the old code, which would fail the new test.
    await asUser(made, "pnpm install && tsc -b packages/app");
    made.commit({});
    const run = await expectProved(context, made, "pnpm -r --no-bail test", 3);
    context.expect(gateOf(run, "build").status).toBe("pass");
    context.expect(made.read("packages/core/dist/index.js")).not.toContain("trim");
  });

  needs("sandbox")("a yarn project whose change adds a package", async (context) => {
    const manifest = (dependencies) =>
      json({ name: "app", license: "MIT", type: "module", scripts: { test: "node --test" }, dependencies });
    const sumTest = (title, body) => nodeTest('import { sum } from "../sum.js";', { [title]: body });
    const made = undeclared(
      context,
      {
        "package.json": manifest({ one: "1.0.0" }),
        ".gitignore": "node_modules\n",
        "sum.js": 'import one from "one";\nexport const sum = one;\n',
        "test/some.test.js": sumTest("is positive", "assert.ok(sum > 0);"),
      },
      {
        "package.json": manifest({ one: "1.0.0", two: "1.0.0" }),
        "sum.js": 'import one from "one";\nimport two from "two";\nexport const sum = one + two;\n',
        "test/three.test.js": sumTest("is three", "assert.equal(sum, 3);"),
      },
    );
    await npmRegistry(context, made);
    await asUser(made, "echo always-auth=true >> ~/.npmrc && yarn install");
    made.commit({});
    const run = await expectProved(context, made, "yarn test", 2);
    context.expect(made.git("show", `${run.json.ref}:yarn.lock`)).toContain("two@1.0.0:");
  });

  needs("sandbox", "pytest")("a Python package whose .venv points at the checkout", async (context) => {
    // -E ignores PYTHONPATH, so only the environment's own record can lead to the workspace.
    const viaInstall = `import subprocess, sys\n\ndef test_installed():\n    subprocess.run([sys.executable, "-E", "-c", "from shapes import cube; import extra"], check=True)\n`;
    const pyproject = '[project]\nname = "shapes"\nversion = "1"\ndependencies = ["extra"]\n';
    const made = undeclared(
      context,
      { ...PYTHON, "pyproject.toml": pyproject },
      { ...CUBE, "tests/test_installed.py": viaInstall },
    );
    const site = await asUser(
      made,
      "python3 -m venv --without-pip --system-site-packages .venv && echo .venv/lib/*/site-packages",
    );
    made.write({ [`${site}/__editable__.shapes-1.pth`]: `${made.root}/src\n`, [`${site}/extra.py`]: "" });
    Object.assign(made.env, {
      VIRTUAL_ENV: `${made.root}/.venv`,
      PATH: `${made.root}/.venv/bin${delimiter}${made.env.PATH}`,
    });
    await expectProved(context, made, "python3 -m pytest", 3);
    context.expect(made.read(`${site}/__editable__.shapes-1.pth`)).toBe(`${made.root}/src\n`);
  });

  needs(
    "sandbox",
    "pytest",
    "uv",
  )("a uv project, from the user's own index", async (context) => {
    const pyproject = `[project]\nname = "shapes"\nversion = "1"\nrequires-python = ">=3.8"\n[dependency-groups]\ndev = ["tools"]\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`;
    const made = undeclared(context, { ...PYTHON, "pyproject.toml": pyproject }, CUBE);
    // The index has one package, which lends the environment this machine's pytest.
    const [python, site] = (
      await asUser(made, `python3 -c "import pytest, sys; print(sys.executable); print(pytest.__path__[0] + '/..')"`)
    ).split("\n");
    writeFiles(join(made.top, "wheel"), {
      "tools.pth": `${site}\n`,
      "tools-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tools\nVersion: 1\n",
      "tools-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "tools-1.dist-info/RECORD": "tools.pth,,\n",
    });
    const wheel = "tools-1-py3-none-any.whl";
    const port = await serve(context, ({ url }, response) =>
      url.endsWith(wheel)
        ? response.end(readFileSync(join(made.top, wheel)))
        : response.setHeader("content-type", "text/html").end(`<a href="/${wheel}">${wheel}</a>`),
    );
    writeFiles(made.home, { ".config/uv/uv.toml": `index-url = "http://127.0.0.1:${port}/simple"\n` });
    Object.assign(made.env, { UV_PYTHON: python, UV_PYTHON_DOWNLOADS: "never" });
    await asUser(made, `(cd ../wheel && ${python} -m zipfile -c ../${wheel} *) && uv lock`);
    made.commit({});
    await expectProved(context, made, "python3 -m pytest", 2);
    context.expect(await asUser(made, "ls -d ~/.cache/slipway/*/installs/*/.venv/lib/*/*/tools.pth")).toBeTruthy();
  });

  needs("sandbox", "go")("a Go module", async (context) => {
    const goTest = (name, wrong) =>
      `package shapes\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${wrong} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
    const source = (body) => `package shapes\n\nfunc Abs(n int) int {\n${body}\treturn n\n}\n`;
    const made = undeclared(
      context,
      {
        "go.mod": "module example.com/shapes\n\ngo 1.19\n",
        "abs.go": source(""),
        "abs_test.go": goTest("Positive", "Abs(2) != 2"),
      },
      { "abs.go": source("\tif n < 0 {\n\t\treturn -n\n\t}\n"), "sign_test.go": goTest("Negative", "Abs(-2) != 2") },
    );
    const run = await expectProved(context, made, "go test ./...", 2);
    context.expect(gateOf(run, "lint")).toMatchObject({ status: "pass", summary: "`go vet ./...` exited 0." });
  });

  needs("sandbox", "cargo")("a Cargo crate", async (context) => {
    const made = undeclared(
      context,
      {
        "Cargo.toml": '[package]\nname = "shapes"\nversion = "0.1.0"\n[lib]\ntest = false\ndoctest = false\n',
        "src/lib.rs": "pub fn abs(n: i32) -> i32 {\n    n\n}\n",
      },
      {
        "src/lib.rs": "pub fn abs(n: i32) -> i32 {\n    n.abs()\n}\n",
        "tests/sign.rs": "extern crate shapes;\n\n#[test]\nfn negative() {\n    assert_eq!(shapes::abs(-2), 2);\n}\n",
      },
    );
    const run = await expectProved(context, made, "cargo test --workspace", 1);
    context.expect(made.git("diff", "--name-only", "HEAD", run.json.ref)).toBe("src/lib.rs\ntests/sign.rs");
  });
});

const WITH_PACKAGES = { dependencies: { one: "1" } };

test.for([
  [{ "package.json": WITH_PACKAGES }, { setup: /^npm install --no-package-lock --ignore-scripts/, relock: undefined }],
  [{ "package.json": WITH_PACKAGES, "package-lock.json": "" }, { setup: /^npm ci --ignore-scripts/ }],
  [{ "package.json": WITH_PACKAGES, "yarn.lock": "", ".yarnrc.yml": "" }, { setup: /^yarn install --immutable/ }],
  [
    { "package.json": { ...WITH_PACKAGES, packageManager: "pnpm@10.0.0" }, "package-lock.json": "" },
    { setup: /^pnpm install --no-lockfile/ },
  ],
  [{ "package.json": { scripts: { prepare: "husky", postinstall: "gen" } } }, { refresh: /^npm run postinstall$/ }],
  [{ "package.json": { scripts: { test: 'echo "Error: no test specified"' } } }, { setup: undefined, test: undefined }],
  [
    { "pyproject.toml": '[project.optional-dependencies]\ndocs = ["a[b]"]\ntest = ["c"]\n', "test_a.py": "" },
    { setup: /pip install .*pytest -e '\.\[test\]'$/, test: /^python3 -m pytest$/ },
  ],
  [{ "requirements.txt": "", "a_test.py": "" }, { setup: /pytest -r requirements.txt$/ }],
  [
    { "go.mod": "require example.com/a v1.0.0", "testdata/test_a.py": "" },
    { setup: /^go mod download$/, test: /^go test \S+$/ },
  ],
  [{ Makefile: "test:\n\ttrue\n" }, { test: /^make test$/ }],
])("detects the commands for %j", ([files, expected], { expect }) => {
  const found = detectToolchain({
    has: (path) => path in files,
    text: (path) => (typeof files[path] === "object" ? json(files[path]) : (files[path] ?? "")),
    some: (pattern) => Object.keys(files).some((path) => pattern.test(path)),
    scripts: files["package.json"]?.scripts ?? {},
    innerScripts: [],
  });
  for (const [purpose, pattern] of Object.entries(expected))
    expect(found[purpose]).toEqual(pattern && expect.stringMatching(pattern));
});
