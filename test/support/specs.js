import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { prepareArchive } from "../../dist/specs/archive.js";
import { parseDelta } from "../../dist/specs/delta.js";
import { describeSpecFault } from "../../dist/specs/faults.js";
import { mergeDelta } from "../../dist/specs/merge.js";
import { OUR_MODULES } from "./project.js";

export const PURPOSE = "How people sign in to the site, stay signed in, and sign out again.";

export const scenario = (name, outcome = "it works") =>
  `#### Scenario: ${name}\n- WHEN it is tried\n- THEN ${outcome}\n`;

export const requirement = (name, statement = "The system SHALL do it.", ...scenarios) =>
  `### Requirement: ${name}\n${statement}\n\n${(scenarios.length ? scenarios : [scenario("Usual")]).join("\n")}`;

export const mainSpec = (...blocks) =>
  `# auth Specification\n\n## Purpose\n${PURPOSE}\n\n## Requirements\n\n${blocks.join("\n")}`;

export const under = (operation, ...blocks) => `## ${operation} Requirements\n\n${blocks.join("\n")}\n`;

export const renaming = (from, to) => `- FROM: \`### Requirement: ${from}\`\n- TO: \`### Requirement: ${to}\`\n`;

/** Merges two texts, and gives faults and warnings as a user reads them. */
export function merge(main, delta, options) {
  const target = { change: "c", capability: "auth", main: { file: "main", text: main }, ...options };
  const merged = mergeDelta(parseDelta({ file: "delta", text: delta }), target);
  const read = (faults) => faults.map(describeSpecFault).join("\n");
  return { ...merged, faults: read(merged.faults), warnings: read(merged.warnings) };
}

export async function archive(store, change, options) {
  const prepared = await prepareArchive(store, change, options);
  return { ...prepared, ref: await prepared.commit() };
}

/** Every file's text under a folder, by path. With `folders`, each folder too, as null. */
export function tree(root, { folders = false } = {}) {
  const paths = statSync(root, { throwIfNoEntry: false }) ? readdirSync(root, { recursive: true }).sort() : [];
  return Object.fromEntries(
    paths.flatMap((path) => {
      if (!statSync(join(root, path)).isDirectory()) return [[path, readFileSync(join(root, path), "utf8")]];
      return folders ? [[path, null]] : [];
    }),
  );
}

const cliOf =
  (name) =>
  ({ root, env }, ...args) =>
    new Promise((resolve) =>
      execFile(
        join(OUR_MODULES, name, "bin/openspec.js"),
        args,
        { cwd: root, env: { ...env, OPENSPEC_TELEMETRY: "0" } },
        (error, stdout, stderr) => resolve({ exit: error?.code ?? 0, all: stdout + stderr }),
      ),
    );

/** Runs the real OpenSpec CLI in a project. */
export const openspec = cliOf("@fission-ai/openspec");

/** The release whose merge slipway matches byte for byte. */
export const referenceOpenspec = cliOf("openspec-reference");
