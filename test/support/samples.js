import { readFileSync } from "node:fs";

/** A node:test file. `tests` maps each title to its body. */
export const nodeTest = (imports, tests) =>
  `import assert from "node:assert/strict";\nimport { test } from "node:test";\n${imports}\n${Object.entries(tests)
    .map(([title, body]) => `test(${JSON.stringify(title)}, async () => {\n  ${body}\n});\n`)
    .join("")}`;

export const ADD_IMPORT = 'import { add } from "../src/add.js";';
export const ADD_TESTS = { adds: "assert.equal(add(2, 3), 5);", "adds negatives": "assert.equal(add(-2, -3), -5);" };

/** A small Node project with a green suite. */
export const NODE = {
  "package.json": JSON.stringify({ name: "sample", type: "module", scripts: { test: "node --test" } }, null, 2),
  ".gitignore": "node_modules\n.env\nbuild/\n",
  "slipway.yaml": "test: node --test\n",
  "src/add.js": "export const add = (a, b) => a + b;\n",
  "test/add.test.js": nodeTest(ADD_IMPORT, ADD_TESTS),
};

/** The same for tests that aren't about test runners or narrowed checks. A check of it costs a quarter as much. */
export const QUICK = {
  ...NODE,
  "run.cjs": readFileSync(new URL("quick-runner.cjs", import.meta.url), "utf8"),
  "slipway.yaml": "test: node run.cjs\n",
};

/** A task that makes the function `id`. */
export const task = (id, more = {}) => ({
  id,
  title: `Make ${id}`,
  brief: `Write ${id}.`,
  owns: [`src/${id}.js`, `test/${id}.test.js`],
  ...more,
});

/** The same with a stub and a contract, for others to consume. */
export const producer = (id, more = {}) =>
  task(id, {
    produces: [{ name: id, signature: `${id}(): number`, examples: [`${id}() is a number`] }],
    stubs: { [`src/${id}.js`]: `export function ${id}() {\n  throw new Error("not built yet");\n}\n` },
    ...more,
  });

/** A builder's step for such a task: `id()` returns `body`, and its test expects `expected`. */
export const builds = (id, { body = "1", expected = 1, uses, write, ...more } = {}) => ({
  write: {
    [`src/${id}.js`]: `${uses ? `import { ${uses} } from "./${uses}.js";\n` : ""}export function ${id}() {\n  return ${body};\n}\n`,
    [`test/${id}.test.js`]: nodeTest(`import { ${id} } from "../src/${id}.js";`, {
      [`${id} works`]: `assert.equal(${id}(), ${expected});`,
    }),
    ...write,
  },
  ...more,
});

/** Tasks that each consume the one before, and the script that builds them. */
export function chain(length, step = {}) {
  const ids = Array.from({ length }, (_, i) => `t${i + 1}`);
  return {
    tasks: ids.map((id, i) => producer(id, i ? { consumes: [ids[i - 1]] } : {})),
    script: Object.fromEntries(
      ids.map((id, i) => [
        `builder:${id}`,
        builds(id, { ...(i && { uses: ids[i - 1], body: `${ids[i - 1]}() + 1` }), expected: i + 1, ...step }),
      ]),
    ),
  };
}

export const critical = (problem, more = {}) => ({
  result: { findings: [{ severity: "critical", file: "src/a.js", line: 1, problem, ...more }] },
});
