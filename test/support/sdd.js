import { scenariosOf } from "../../dist/specs/scenarios.js";
import { nodeTest, task } from "./samples.js";
import { PURPOSE, requirement, scenario, under } from "./specs.js";

export const CHANGE = "add-numbers";
export const FOLDER = `openspec/changes/${CHANGE}`;

/** In every artifact, and in no code. */
export const MARKER = "quokka-marker";

/** A delta with a requirement for each function, which returns this value. */
export const deltaOf = (values) =>
  `## Purpose\n${PURPOSE}\n\n${under(
    "ADDED",
    ...Object.entries(values).map(([name, value]) =>
      requirement(name, `It SHALL give a number, ${MARKER}.`, scenario("Called", `it gives ${value}`)),
    ),
  )}`;

export const ARTIFACTS = {
  "exploration.md": `Nothing gives numbers yet, ${MARKER}.\n`,
  "proposal.md": `## Why\nPeople need numbers, and today the project gives them none, ${MARKER}.\n\n## What Changes\nTwo functions.\n\n## Approach\nPlain.\n\n## Rollback\nRevert.\n`,
  "specs/numbers/spec.md": deltaOf({ one: 1, two: 2 }),
  "design.md": `## Decisions\nA file each, ${MARKER}.\n`,
  "tasks.md": `## 1. First\n\n- [ ] 1.1 Write one, ${MARKER}\n\n## 2. Second\n\n- [ ] 2.1 Write two\n`,
};

/** Artifacts at their paths: these, or all. */
export const filesOf = (...names) =>
  Object.fromEntries(
    (names.length ? names : Object.keys(ARTIFACTS)).map((name) => [`${FOLDER}/${name}`, ARTIFACTS[name]]),
  );

export const WRITERS = {
  explorer: { write: filesOf("exploration.md") },
  proposer: { write: filesOf("proposal.md") },
  specifier: { write: filesOf("specs/numbers/spec.md") },
  designer: { result: { files: filesOf("design.md") } },
  "task-writer": { write: filesOf("tasks.md") },
};

export const idOf = (name) => scenariosOf(CHANGE, new Map([["numbers", deltaOf({ [name]: 0 })]]))[0].id;

/** A planner's step: a task for each function, which covers its scenario and this item. */
export const plans = (items) => ({
  result: {
    plan: {
      goal: "Add numbers",
      tasks: Object.entries(items).map(([name, item]) => task(name, { covers: [idOf(name), ...(item ? [item] : [])] })),
    },
  },
});

export const codeOf = (name, value) => ({ [`src/${name}.js`]: `export const ${name} = () => ${value};\n` });

export const testOf = (name, value, title = `${idOf(name)} gives ${value}`) => ({
  [`test/${name}.test.js`]: nodeTest(`import { ${name} } from "../src/${name}.js";`, {
    [title]: `assert.equal(${name}(), ${value});`,
  }),
});

export const makes = (name, value, more) => ({ write: { ...codeOf(name, value), ...testOf(name, value), ...more } });

export const sdd = (made, ...args) => made.cli("sdd", ...args, "--yes", "--json");

/** Each stage's status, as `sdd status` gives it. */
export async function stages(made, ...args) {
  const { json } = await made.cli("sdd", "status", CHANGE, "--json", ...args);
  return Object.fromEntries(json.phases.map(({ stage, status }) => [stage, status]));
}
