/*
 * A program of its own: `main.js FILE FOLDER [BROWSER]` runs the trials in a JSON file, or sweeps an HTML file, and
 * leaves a report and screenshots in the folder. Each sandboxed command has its own loopback, so the app, the commands
 * and the browser must all start from one. Agents rehearse with it too.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../../domain/errors.ts";
import { describeFault, parseWith } from "../../domain/faults.ts";
import { faultIn, handedSchema, type Script, type Sighting, scriptsOf } from "../../domain/qa.ts";
import { bullets, paragraphs } from "../../domain/wording.ts";
import { Stuck, startApp, tryCommand } from "./app.ts";
import { tryPage } from "./steps.ts";
import { sweep } from "./sweep.ts";

const [file = "", folder = "", browser] = process.argv.slice(2);

async function attempt(script: Script, prefix: string): Promise<Sighting> {
  const fault = faultIn(script) ?? (!script.command && !browser && "This machine has no browser.");
  if (fault) throw new Stuck(fault);
  const app = await startApp(script);
  try {
    const sighting = await (script.command
      ? tryCommand(script, app)
      : tryPage(script.steps, app, `${browser}`, prefix));
    return { ...sighting, context: paragraphs(sighting.context, app.log()) };
  } finally {
    app.stop();
  }
}

function stuck(error: unknown): Sighting {
  if (!(error instanceof Stuck)) throw error;
  return { status: "stuck", seen: error.message, screenshots: [] };
}

function show(name: string, { status, seen, context, screenshots }: Sighting): Sighting {
  console.log(`${paragraphs(`${status.toUpperCase()}: ${name}`, seen, context, bullets(screenshots))}\n`);
  return { status, seen: paragraphs(seen, status !== "pass" && context), screenshots };
}

async function runAll(): Promise<Sighting[]> {
  if (file.endsWith(".html")) return [show(file, await sweep(file, `${browser}`, resolve(folder, "prototype")))];
  const { value, faults } = parseWith(handedSchema, JSON.parse(readFileSync(file, "utf8")));
  if (faults) throw new Error(bullets(faults.map(describeFault)));
  const sightings: Sighting[] = [];
  for (const [i, script] of scriptsOf(value).entries())
    sightings.push(show(script.name, await attempt(script, resolve(folder, `trial-${i + 1}`)).catch(stuck)));
  return sightings;
}

try {
  mkdirSync(folder, { recursive: true });
  const sightings = await runAll();
  writeFileSync(join(folder, "report.json"), JSON.stringify(sightings));
  process.exitCode = Number(sightings.some(({ status }) => status !== "pass"));
} catch (error) {
  console.log(messageOf(error));
  process.exitCode = 2;
}
// A server that left its process group would hold our pipes open.
process.stdout.write("", () => process.exit());
