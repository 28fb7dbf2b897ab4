import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licences of the packages in an esbuild bundle, which have to travel with their code. Each text is given once. */
export function licencesOf({ inputs }) {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const holders = new Map();
  for (const folder of new Set(folders.sort())) {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
    if (!file) throw new Error(`${name} has no licence file, so it can't be bundled.`);
    const text = readFileSync(join(folder, file), "utf8").trim();
    holders.set(text, [...(holders.get(text) ?? []), `${name} ${version}`]);
  }
  return [...holders].map(([text, names]) => `${names.join(", ")}\n\n${text}\n`).join(`\n${"-".repeat(80)}\n\n`);
}
