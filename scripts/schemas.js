// Writes schemas/*.json from the zod schemas. A field's description is its row in the manual, so each is written once.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { planSchema } from "../dist/domain/plan.js";
import { settingsFileSchema } from "../dist/domain/settings.js";

const inProject = (path) => new URL(`../${path}`, import.meta.url);

/** The rows of the first table under a heading, each as its cells by column. */
function tableOf(page, heading) {
  const text = readFileSync(inProject(`docs/${page}.md`), "utf8");
  const [table] = /^(\|.*\n)+/m.exec(text.slice(text.indexOf(`# ${heading}\n`)));
  const [columns, , ...rows] = table
    .replace(/\[([^\]]+)\]\([^)]+\)/g, "$1")
    .split("\n")
    .map((line) => line.split(/(?<!\\)\|/).map((cell) => cell.trim()));
  return rows.map((cells) => Object.fromEntries(columns.map((column, i) => [column, cells[i]])));
}

function describe({ properties }, page, heading) {
  const rows = tableOf(page, heading);
  for (const [name, field] of Object.entries(properties)) {
    const row = rows.find((one) => (one.Field ?? one.Setting)?.includes(`\`${name}\``));
    if (!row) throw new Error(`\`${name}\` has no row in docs/${page}.md, under "${heading}".`);
    field.description = row.Default ? `${row.Meaning} Default: ${row.Default}.` : row.Meaning;
  }
}

function convert(schema, title) {
  const { $schema, properties, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    // The latest draft that all editors know.
    target: "draft-7",
    override({ jsonSchema }) {
      // slipway reads `id: 1` as text, so an editor must not call it wrong.
      if (jsonSchema.pattern === "\\S") jsonSchema.type = ["string", "number", "boolean"];
    },
  });
  return { $schema, title, ...rest, properties };
}

/** Each schema by the name of its file. */
export function generate() {
  const plan = convert(planSchema, "A slipway plan");
  const settings = convert(settingsFileSchema, "slipway's settings");
  describe(plan, "plans", "The header");
  describe(plan.properties.tasks.items, "plans", "A task");
  describe(settings, "settings", "Settings");
  for (const { properties } of [plan, settings])
    properties.$schema = { type: "string", description: "Where an editor finds this schema." };
  return { "plan.json": plan, "settings.json": settings };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, schema] of Object.entries(generate()))
    writeFileSync(inProject(`schemas/${name}`), `${JSON.stringify(schema, null, 2)}\n`);
}
