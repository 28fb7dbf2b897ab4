import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

const FORMATS = {
  text: (parts) => parts.map(({ sku, name }) => `${sku}  ${name}\n`).join(""),
  json: (parts) => `${JSON.stringify(parts)}\n`,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { format: { type: "string", default: "text" } },
});
if (!Object.hasOwn(FORMATS, values.format)) {
  console.error(`Unknown format. Choose from: ${Object.keys(FORMATS).join(", ")}.`);
  process.exit(2);
}
process.stdout.write(FORMATS[values.format](JSON.parse(readFileSync(positionals[0], "utf8"))));
