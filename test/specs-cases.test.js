import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "vitest";
import { parse } from "yaml";
import { openStore } from "../dist/specs/stores/index.js";
import { skipFor } from "./support/programs.js";
import { writeFiles } from "./support/project.js";
import { archive, tree } from "./support/specs.js";

const CASES = fileURLToPath(new URL("../../shared/openspec/cases", import.meta.url));
const cases = existsSync(CASES) ? parse(readFileSync(join(CASES, "cases.yaml"), "utf8")) : [];

const REFUSALS = {
  23: /cli-view\/spec.md:2: MODIFIED "Active Changes Display" leaves out scenarios/,
  24: /spec.md:3: MODIFIED .* leaves out the scenario/,
  25: /MODIFIED "Diff Command Enhancement" is not in openspec\/specs\/cli-diff/,
  26: /there is no requirement to apply/,
  27: /cli-update\/spec.md:53: "Error Handling" is outside/,
  28: /MODIFIED "Status Command" is not in/,
  29: /ADDED "Skill Output" is already in/,
  30: /"Success Output" has no statement/,
  31: /leaves out scenarios/,
  // The bold renames are read, so the refusal is for what OpenSpec would have met next.
  32: /"API Key Bearer authentication guard" leaves out scenarios/,
  33: /retire_capabilities: true/,
};

/** Prose after a last scenario, by its first words: OpenSpec drops it, and we keep it. */
const KEPT = { 6: { "cli-init/spec.md": ["WHY use markers:", "The prompts SHALL:"] } };

if (!cases.length) test("OpenSpec's cases", (context) => skipFor(context, "../shared/openspec/cases"));

for (const { case: name, change, outcome, totals } of cases) {
  test(`${name} is ${outcome}`, async ({ expect, onTestFinished }) => {
    const number = Number.parseInt(name, 10);
    const root = mkdtempSync(join(tmpdir(), "slipway-case-"));
    onTestFinished(() => rmSync(root, { recursive: true }));
    const before = tree(join(CASES, name, "before"));
    writeFiles(root, before);
    const archiving = archive(await openStore(root), change);
    if (outcome === "refused") {
      await expect(archiving).rejects.toThrow(REFUSALS[number]);
      expect(tree(root)).toEqual(before);
      return;
    }
    const done = await archiving;
    const specs = tree(join(root, "openspec/specs"));
    for (const [file, starts] of Object.entries(KEPT[number] ?? {})) {
      for (const start of starts) {
        const paragraph = new RegExp(`\n${start}\n(- .*\n)+`);
        expect(before[`openspec/specs/${file}`]).toContain(paragraph.exec(specs[file])[0]);
        specs[file] = specs[file].replace(paragraph, "");
      }
    }
    expect(specs).toEqual(tree(join(CASES, name, "after/openspec/specs")));
    expect(done.totals).toEqual(totals);
    expect(tree(join(root, done.ref))).toEqual(tree(join(CASES, name, "before/openspec/changes", change)));
    expect(Object.keys(tree(root)).filter((path) => !/^openspec\/(specs|changes\/archive)\//.test(path))).toEqual([]);
  });
}
