import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { asUser, needs } from "../support/programs.js";
import { gateOf, project, writeFiles } from "../support/project.js";
import { npmRegistry, TOKEN } from "../support/registry.js";
import { builds, nodeTest, QUICK, task } from "../support/samples.js";

const manifest = (fields) => `${JSON.stringify({ ...JSON.parse(QUICK["package.json"]), ...fields }, null, 2)}\n`;
const pinned = (...names) => ({ dependencies: Object.fromEntries(names.sort().map((name) => [name, "1.0.0"])) });

/** A builder's step that makes `id()` return the value of a package. */
const returnsPackage = (id, name, expected, more = {}) =>
  builds(id, {
    expected,
    ...more,
    write: { [`src/${id}.js`]: `import value from "${name}";\nexport const ${id} = () => value;\n`, ...more.write },
  });

const HAND_MADE = { "node_modules/one/index.js": "module.exports = 1;\n" };

describe.concurrent("installs", () => {
  needs("sandbox")("a lockfile is installed once, with a login that only the download sees", async (context) => {
    const { expect } = context;
    const vandal = "cat ~/.npmrc > $SHARED/login; echo 'module.exports = 99' > node_modules/one/index.js";
    const made = project(
      context,
      {
        ...QUICK,
        "package.json": manifest(pinned("one", "built")),
        "test/login.test.js": nodeTest('import { execSync } from "node:child_process";\nimport built from "built";', {
          "an install script can't read the login": 'assert.equal(built, "built\\n");',
          "a check can't read the login": 'assert.equal(execSync("cat ~/.npmrc; true").toString(), "");',
        }),
      },
      {
        sandbox: true,
        script: {
          "builder:a": returnsPackage("a", "one", 1, { sh: vandal }),
          "builder:b": returnsPackage("b", "one", 1, { sh: "cat node_modules/one/index.js > $SHARED/seen" }),
          builder: returnsPackage("c", "one", 1),
        },
      },
    );
    const served = await npmRegistry(context, made);
    await asUser(made, "npm install --no-audit --ignore-scripts");
    made.commit({});
    served.length = 0;

    const run = await made.run([task("a"), task("b", { after: ["a"] })]);
    expect(run.json.status, run.all).toBe("verified");
    expect(gateOf(run, "clean-room").evidence[0].counts).toEqual({ pass: 6, fail: 0, skip: 0 });
    expect(made.sharedLines("login")).toEqual([]);
    expect(made.sharedLines("seen")).toEqual(["module.exports = 1;"]);
    expect(made.read("node_modules/one/index.js")).toBe("module.exports = 1;\n");
    expect(served.filter((path) => path.endsWith(".tgz")).sort()).toEqual([
      "/built/-/built-1.0.0.tgz",
      "/one/-/one-1.0.0.tgz",
    ]);

    expect((await made.small()).json.status).toBe("verified");
    const commands = await asUser(made, "cat ~/.cache/slipway/*/packages/npm/_logs/* | grep -o 'verbose title npm .*'");
    expect(commands.split("\n")).toEqual(["verbose title npm ci", "verbose title npm rebuild"]);
    expect(await asUser(made, `grep -rl ${TOKEN} .git ~/.cache/slipway ../shared; true`)).toBe("");
  });

  needs("sandbox")("two tasks that each add a package end with a generated lockfile", async (context) => {
    const { expect } = context;
    const adds = (id, name, value) =>
      returnsPackage(id, name, value, { write: { "package.json": manifest(pinned("one", name)) } });
    const script = { "builder:a": adds("a", "two", 2), "builder:b": adds("b", "three", 3) };
    const made = project(context, { ...QUICK, "package.json": manifest(pinned("one")) }, { sandbox: true, script });
    await npmRegistry(context, made);
    await asUser(made, "npm install --no-audit --package-lock-only");
    made.commit({});
    const run = await made.run([task("a"), task("b")]);
    expect(run.json.status, run.all).toBe("verified");
    expect(made.calls("builder")).toHaveLength(2);
    expect(`${made.git("show", `${run.json.ref}:package.json`)}\n`).toBe(manifest(pinned("one", "two", "three")));
    const lock = JSON.parse(made.git("show", `${run.json.ref}:package-lock.json`));
    expect(Object.keys(lock.packages)).toEqual(["", "node_modules/one", "node_modules/three", "node_modules/two"]);
  });

  test("an install that fails stops the run before any builder, unless the checkout has the packages", async (context) => {
    const { expect } = context;
    const files = { ...QUICK, "package.json": manifest(pinned("one")), "package-lock.json": "not a lockfile" };
    const made = project(context, files, { script: { builder: returnsPackage("a", "one", 1) } });
    await npmRegistry(context, made);
    const stopped = await made.small();
    expect(stopped.exit).toBe(1);
    expect(stopped.json.reason).toMatch(/can't run before any change, because its set-up fails\. `npm ci .*exited 1/);
    expect(made.calls()).toEqual([]);

    made.write(HAND_MADE);
    const resumed = await made.cli("resume", "--json");
    expect(resumed.json.status, resumed.all).toBe("verified");
    expect(resumed.json.notes.join()).toContain("already installed for your checkout");
  });

  needs("sandbox")("hand-made packages are lent, and their links lead to the workspace's code", async (context) => {
    const { expect } = context;
    const step = returnsPackage("a", "absolute", 2, {
      write: {
        "lib/index.js": "export default 2;\n",
        "test/links.test.js": nodeTest('import a from "relative";\nimport b from "beside";\nimport c from "one";', {
          "loads each package": "assert.deepEqual([a, b, c], [2, 7, 1]);",
        }),
      },
    });
    const files = { ...QUICK, ".gitignore": "", "lib/index.js": "export default 1;\n" };
    const made = project(context, files, { sandbox: true, script: { builder: step } });
    made.write({ ...HAND_MADE, "../beside/index.js": "module.exports = 7;\n" });
    const links = { absolute: join(made.root, "lib"), relative: "../lib", beside: "../../beside" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(made.root, "node_modules", name));
    const run = await made.small();
    expect(run.json.status, run.all).toBe("verified");
    expect(made.git("ls-tree", "-r", "--name-only", run.json.ref)).not.toContain("node_modules");
  });

  test("packages that a job swaps for a link are copied again, and the link's target is left alone", async (context) => {
    const { expect } = context;
    const sh = "rm -r node_modules; ln -s $SHARED/other node_modules";
    const made = project(context, QUICK, { script: { builder: returnsPackage("a", "one", 1, { sh }) } });
    made.write(HAND_MADE);
    writeFiles(made.shared, { "other/one/index.js": "module.exports = 99;\n", "other/.cache/kept": "" });
    const run = await made.small();
    expect(run.json.status, run.all).toBe("verified");
    expect(existsSync(join(made.shared, "other/.cache/kept"))).toBe(true);
  });

  test("what an install script makes from the source is made again for each tree", async (context) => {
    const files = {
      ...QUICK,
      "package.json": manifest({ scripts: { prepare: "mkdir build && cp src/value.js build" } }),
      "src/value.js": "export default 1;\n",
    };
    const step = returnsPackage("a", "../build/value.js", 2, { write: { "src/value.js": "export default 2;\n" } });
    const run = await project(context, files, { script: { builder: step } }).small();
    context.expect(run.json.status, run.all).toBe("verified");
  });
});
