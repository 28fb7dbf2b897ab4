// What a workload builds: its request, its plan, and each task's source and tests.
import { planSchema } from "../dist/domain/plan.js";
import { nodeTest } from "../test/support/samples.js";
import { sum } from "./figures.js";
import { OPUS_TOKENS_A_SECOND } from "./published.js";

export const THINK_SECONDS = 45;
export const OUTLINE_SHARE = 0.4;

const LINES_A_RULE = 7;

export const prose = (bytes) => "".padEnd(bytes, "This stands for words that a person or a model would have written. ");

export const sourceOf = ({ id }) => `src/${id}.js`;
export const testOf = ({ id }) => `test/${id}.test.js`;

const needs = ({ consumes, after }) => [...consumes, ...after];

/** What a task's function gives for 1: two of its own, and the values of all that it needs. */
function valueFor(tasks, id) {
  const task = tasks.find((one) => one.id === id);
  return 2 + sum(needs(task), (needed) => valueFor(tasks, needed));
}

/** A module of the task's recorded length, and a test for each of its functions. */
export function filesOf(tasks, task) {
  const { id, lines } = task;
  const limits = Array.from({ length: Math.ceil(lines / LINES_A_RULE) }, (_, i) => 10 * (i + 1));
  const rule = (limit) => `
/** The charge for an amount, with a surcharge on the part above ${limit}. */
export function chargeAbove${limit}(amount) {
  if (amount < 0) throw new RangeError("An amount can't be negative");
  const excess = Math.max(0, amount - ${limit});
  return amount + excess * 2;
}
`;
  const imports = needs(task).map((name) => `import { ${name} } from "./${name}.js";\n`);
  const total = ["amount * 2", ...needs(task).map((name) => `${name}(amount)`)].join(" + ");
  const tests = limits.map((limit) => [
    `${id} charges more above ${limit}`,
    `assert.deepEqual([0, ${limit + 3}].map(built.chargeAbove${limit}), [0, ${limit + 9}]);
  assert.throws(() => built.chargeAbove${limit}(-1), RangeError);`,
  ]);
  return {
    [sourceOf(task)]:
      `${imports.join("")}export function ${id}(amount) {\n  return ${total};\n}\n${limits.map(rule).join("")}`,
    [testOf(task)]: nodeTest(`import * as built from "../src/${id}.js";`, {
      [`${id} adds up`]: `assert.equal(built.${id}(1), ${valueFor(tasks, id)});`,
      ...Object.fromEntries(tests),
    }),
  };
}

export const hiddenTestOf = (tasks) =>
  nodeTest(
    tasks.map(({ id }) => `import { ${id} } from "../src/${id}.js";`).join("\n"),
    Object.fromEntries(tasks.map(({ id }) => [`${id} is as asked`, `assert.equal(${id}(1), ${valueFor(tasks, id)});`])),
  );

export const requestOf = ({ tasks }) => `Build the tariff modules.\n\n${prose(2000 + 500 * tasks.length)}`;

/** Each brief is as long as what the planner can write in that brief's seconds. */
export function planOf({ tasks, writeSeconds }) {
  const briefBytes = (4 * OPUS_TOKENS_A_SECOND * writeSeconds * (1 - OUTLINE_SHARE)) / tasks.length;
  return planSchema.parse({
    goal: "Build the tariff modules",
    requirements: tasks.map(({ id }) => ({ id: `r-${id}`, text: `${id} gives its total` })),
    tasks: tasks.map((task) => {
      const { id, lines, small, consumes, after } = task;
      return {
        id,
        title: `Write ${id}`,
        brief: prose(briefBytes),
        owns: [sourceOf(task), testOf(task)],
        kind: small ? "mechanical" : "standard",
        lines,
        covers: [`r-${id}`],
        consumes,
        after,
        produces: [
          { name: id, signature: `${id}(amount: number): number`, examples: [`${id}(1) is ${valueFor(tasks, id)}`] },
        ],
        stubs: { [sourceOf(task)]: `export function ${id}(amount) {\n  throw new Error("not built yet");\n}\n` },
      };
    }),
  });
}
