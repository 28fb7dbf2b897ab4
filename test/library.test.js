import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { planSchema } from "../dist/domain/plan.js";
import { parseYaml } from "../dist/lifecycle/documents.js";
import { parseProjectSettings } from "../dist/lifecycle/settings.js";
import { generate } from "../scripts/schemas.js";
import { project } from "./support/project.js";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(PACKAGE, path), "utf8");

const CALLER = `
import { BadInput, runPlan } from "slipway";
const footprint = () => [process.cwd(), ...["SIGINT", "SIGTERM", "SIGHUP", "exit"].map((name) => process.listenerCount(name))];
const before = footprint();
const planOf = (id) => ({ goal: id, size: "small", tasks: [{ id, title: id, brief: id, owns: [id + ".md"], proof: "none" }] });
const all = async (run, each = () => {}) => {
  const types = [];
  for await (const entry of run) each(entry, types.push(entry.type));
  return types;
};
const stop = new AbortController();
const [quick, slow] = [runPlan(planOf("quick"), { cwd: "repo" }), runPlan(planOf("slow"), { cwd: "repo", signal: stop.signal })];
const refused = await all(runPlan({ goal: "g", tasks: [] }, { cwd: "repo" })).catch((error) => [error instanceof BadInput, error.message]);
const [types] = await Promise.all([all(quick), all(slow, ({ type }) => type === "job-started" && stop.abort())]);
const { status, ref, tasks } = await quick.result;
const during = footprint();
console.log(JSON.stringify({ before, during, refused, types, again: await all(quick), status, ref, task: tasks.get("quick").status, slow: (await slow.result).status }));
`;

test("a program runs plans side by side, hears their events, aborts one, and keeps its process", async (context) => {
  const script = { "builder:quick": { write: { "quick.md": "Done\n" } }, "builder:slow": { sleep: 600 } };
  const user = project(context, { "README.md": "A project\n" }, { script });
  mkdirSync(join(user.top, "node_modules"));
  symlinkSync(PACKAGE, join(user.top, "node_modules", "slipway"));
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", CALLER], {
    cwd: user.top,
    env: user.env,
  });
  const seen = JSON.parse(stdout);
  expect(seen).toMatchObject({
    status: "verified",
    task: "done",
    slow: "interrupted",
    during: seen.before,
    again: seen.types,
  });
  expect(seen.refused).toEqual([true, "tasks: holds no task. Correct it."]);
  const journal = user.read(`.git/slipway/runs/${seen.ref.split("/")[2]}/journal.jsonl`);
  expect(seen.types).toEqual(
    journal
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).type),
  );
  expect(user.git("show", `${seen.ref}:quick.md`)).toBe("Done");
  expect(read(JSON.parse(read("package.json")).types)).toContain("runPlan");
});

test("the committed schemas are current: `npm run schemas` writes them", () => {
  const committed = readdirSync(join(PACKAGE, "schemas")).map((name) => [name, JSON.parse(read(`schemas/${name}`))]);
  expect(Object.fromEntries(committed)).toEqual(generate());
});

const ajv = new Ajv({ allowUnionTypes: true });
const FORMATS = {
  plan: {
    valid: ajv.compile(JSON.parse(read("schemas/plan.json"))),
    load: (text) => parseYaml(text, "plan", planSchema),
  },
  settings: {
    valid: ajv.compile(JSON.parse(read("schemas/settings.json"))),
    load: (text) => parseProjectSettings(text, "settings"),
  },
};

test("the manual's plans and settings fit the schemas, also with a pointer to one, and mistakes don't", () => {
  const pages = [
    "README.md",
    ...readdirSync(join(PACKAGE, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
  ];
  const examples = pages.flatMap((page) => [...read(page).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text));
  // The manual shows other files too. Of those only a workflow, which starts with `on`, shares a key with these.
  const kindOf = (text) =>
    Object.keys(FORMATS).find((kind) =>
      Object.keys(parse(text)).some(
        (key, _, keys) =>
          !keys.includes("on") && (kind === "plan" ? key === "tasks" : key in FORMATS.settings.valid.schema.properties),
      ),
    );
  expect(examples.map(kindOf)).toEqual(expect.arrayContaining(["plan", "settings"]));
  for (const text of examples.filter(kindOf)) {
    const { valid, load } = FORMATS[kindOf(text)];
    const pointed = `# yaml-language-server: $schema=schema.json\n$schema: schema.json\n${text}`;
    expect([text, valid(parse(text)), valid(parse(pointed)), valid.errors]).toEqual([text, true, true, null]);
    expect(load(pointed)).toEqual(load(text));
  }
  const task = { id: 1, title: "t", brief: "b", owns: ["a"] };
  const plans = [task, { ...task, brief: undefined }, { ...task, proof: "old" }, { ...task, own: [] }];
  expect(plans.map((one) => FORMATS.plan.valid({ goal: "g", tasks: [one] }))).toEqual([true, false, false, false]);
  expect([{ budjet: 1 }, { budget: -1 }, { agent: "nobody" }].map((one) => FORMATS.settings.valid(one))).toEqual([
    false,
    false,
    false,
  ]);
});
