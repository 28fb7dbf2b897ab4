import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import type { Script, Sighting } from "../../domain/qa.ts";
import { clip, fenced, paragraphs } from "../../domain/wording.ts";
import { end } from "../../workspace/processes/marks.ts";
import { freePort } from "../../workspace/processes/ports.ts";

const PATIENCE_SECONDS = 60;

/** A trial could not get as far as looking. */
export class Stuck extends Error {}

interface Started {
  child: ChildProcess;
  output(): string;
  stop(): void;
}

/** In the sandbox the proxy is the only way out, so a program that doesn't know of it has no network. */
function launch(script: string, variables: Record<string, string>): Started {
  const offline = Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name));
  const env = { ...Object.fromEntries(offline), ...variables };
  const child = spawn("bash", ["--norc", "-c", script], { env, stdio: ["ignore", "pipe", "pipe"], detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-8_000_000);
    });
  return { child, output: () => stripVTControlCharacters(output), stop: () => child.pid && end(-child.pid) };
}

const printed = (who: string, output: string): string =>
  output.trim() ? `${who} printed:\n${fenced(clip(output.trim(), 2000))}` : `${who} printed nothing.`;

function listens({ hostname, port }: URL): Promise<boolean> {
  const socket = connect(Number(port || 80), hostname.replace(/[[\]]/g, ""));
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** The product under trial. With no server, its address is the checkout's folder. */
export interface App {
  url: string;
  variables: Record<string, string>;
  log(): string;
  stop(): void;
}

export async function startApp({ start, url: given = "http://localhost:$PORT" }: Script): Promise<App> {
  if (!start) return { url: pathToFileURL("./").href, variables: {}, log: () => "", stop: () => {} };
  const url = new URL(given.replace(/\$\{?PORT\}?/, `${await freePort()}`));
  // Whatever answers there is not this checkout, and may hold the user's real data.
  if (await listens(url)) throw new Stuck(`${url.host}: address already in use, before the app was started.`);
  const variables = { PORT: url.port || "80", URL: url.href.replace(/\/$/, "") };
  const { child, output, stop } = launch(start, variables);
  const log = (): string => printed("The app", output());
  for (let waits = 0; !(await listens(url)); waits++) {
    // A command that exits 0 may have left its server running in the background.
    const ended = child.exitCode || child.signalCode;
    await sleep(50);
    if (!ended && waits < PATIENCE_SECONDS * 20) continue;
    stop();
    const how = ended ? `ended with ${ended}` : `did not listen on $PORT or \`url\` in ${PATIENCE_SECONDS} s`;
    throw new Stuck(paragraphs(`The app did not start: \`${start}\` ${how}.`, log()));
  }
  return { url: url.href, variables, log, stop };
}

export async function tryCommand({ command = "", expect }: Script, app: App): Promise<Sighting> {
  const { child, output, stop } = launch(command, app.variables);
  const closed = once(child, "close");
  const timer = setTimeout(stop, PATIENCE_SECONDS * 1000);
  const [exit] = await once(child, "exit");
  clearTimeout(timer);
  stop();
  await Promise.race([closed, sleep(1000)]);
  const ending = exit === null ? `was ended, by a signal or after ${PATIENCE_SECONDS} s` : `exited ${exit}`;
  const account = paragraphs(`\`${clip(command, 500)}\` ${ending}.`, printed("It", output()));
  if (exit === null || ([126, 127].includes(exit) && exit !== expect?.exit)) throw new Stuck(account);
  const unmet = [
    ...(expect?.exit === undefined || exit === expect.exit ? [] : [`exit status ${expect.exit}`]),
    ...(expect?.contains ?? []).filter((text) => !output().includes(text)).map((text) => JSON.stringify(text)),
    ...(expect?.lacks ?? []).filter((text) => output().includes(text)).map((text) => `no ${JSON.stringify(text)}`),
  ];
  return unmet.length
    ? { status: "fail", seen: `Expected ${unmet.join(" and ")}. ${account}`, screenshots: [] }
    : { status: "pass", seen: account, screenshots: [] };
}
