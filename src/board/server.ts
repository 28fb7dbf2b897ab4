import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { z } from "zod";
import { BadInput, causeOf } from "../domain/errors.ts";
import { Runs } from "../journal/runs.ts";
import { isOpen } from "../journal/state.ts";
import type { Location } from "../workspace/location.ts";
import { readInside } from "./files.ts";
import { pageHtml } from "./html.ts";
import { versionOf } from "./reader.ts";
import type { Action, RunRow, RunView } from "./resources.ts";
import { type NextCommand, type RunKind, type RunSource, runSource } from "./run-source.ts";
import { runRow } from "./run-view.ts";

const LOOK_EVERY_MS = 25;
/** A running run is sent again after a second with no entry, since its clock has moved. */
const PATIENCE_MS = { running: 1000, still: 20_000 };
const OPEN_RUNS = 8;

const actionSchema: z.ZodType<Action> = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("approve"), stop: z.string(), answers: z.array(z.string()).optional() }),
  z.object({ kind: z.literal("comment"), stop: z.string(), comment: z.string() }),
  z.object({ kind: z.literal("discard"), stop: z.string() }),
  z.object({ kind: z.literal("stop") }),
]);

export interface BoardOptions {
  location: Location;
  port: number;
  next: NextCommand;
  /** Does what the command of the same name does. */
  act(run: string, action: Action): Promise<unknown>;
}

const sha = (text: string): Buffer => createHash("sha256").update(text).digest();
const same = (a: string, b: string): boolean => timingSafeEqual(sha(a), sha(b));

/** Each run's row, read again only when the run changes. A damaged journal doesn't hide the other runs. */
function listing(runs: Runs): () => RunRow[] {
  const rows = new Map<string, { version: string; row: RunRow }>();
  return () =>
    runs
      .ids()
      .flatMap((id) => {
        try {
          const [version, known] = [versionOf(runs.folder(id)), rows.get(id)];
          if (known?.version !== version) rows.set(id, { version, row: runRow(runs.read(id)) });
          return rows.get(id)?.row ?? [];
        } catch (error) {
          if (error instanceof BadInput) return [];
          throw error;
        }
      })
      .sort((a, b) => b.startedAt - a.startedAt);
}

function routes({ location, next, act }: BoardOptions, token: string, port: number): Hono {
  const runs = new Runs(location.store);
  const [html, list] = [pageHtml(), listing(runs)];
  const sources = new Map<string, RunSource>();
  const sourceOf = (id = ""): RunSource => {
    if (!runs.ids().includes(id)) throw new BadInput(`There is no run "${id}" in this repository.`);
    const source = sources.get(id) ?? runSource(location, id, next);
    sources.delete(id);
    sources.set(id, source);
    for (const old of [...sources.keys()].slice(0, -OPEN_RUNS)) sources.delete(old);
    return source;
  };
  /** A prototype can read its own address, so that holds a key which opens nothing else. */
  const prototypePath = (run: string): string => `/prototype/${run}/${sha(`${token} ${run}`).toString("hex")}/`;

  // The page opens on the latest run, so that is read while the user reaches for the address. A fault shows when asked.
  const readAhead = async (): Promise<unknown> => sourceOf(list()[0]?.run).get("run");
  setImmediate(() => readAhead().catch(() => {}));

  const app = new Hono();
  app.onError((error, c) => c.text(causeOf(error), error instanceof BadInput ? 400 : 500));
  app.use(async (c, proceed) => {
    c.header("Cache-Control", "no-store");
    c.header("Referrer-Policy", "no-referrer");
    c.header("X-Content-Type-Options", "nosniff");
    // Any other name is a site that has pointed its own at this machine.
    if (![`127.0.0.1:${port}`, `localhost:${port}`].includes(c.req.header("Host") ?? ""))
      return c.text("The board answers only at the address that `slipway board` printed.", 403);
    return proceed();
  });

  app.get("/prototype/:run/:key/:path{.+}", async (c) => {
    const { run, key, path } = c.req.param();
    if (!same(`/prototype/${run}/${key}/`, prototypePath(run))) return c.notFound();
    const { prototype } = sourceOf(run).read().state.stop ?? {};
    const bytes = prototype?.page && (await readInside(prototype.folder, path));
    if (!bytes) return c.notFound();
    const own = `http://${c.req.header("Host")}${prototypePath(run)}`;
    return c.body(new Uint8Array(bytes), 200, {
      "Content-Type": getMimeType(path) ?? "application/octet-stream",
      "Content-Security-Policy": `sandbox allow-scripts allow-forms allow-modals; default-src ${own} 'unsafe-inline' 'unsafe-eval' data: blob:; form-action ${own}`,
      // In its sandbox it has no origin, so even its own modules are cross-origin to it.
      "Access-Control-Allow-Origin": "*",
    });
  });

  app.use(async (c, proceed) => {
    c.header("Content-Security-Policy", "frame-ancestors 'none'");
    const origin = c.req.header("Origin");
    if (origin === undefined ? c.req.method !== "GET" : origin !== `http://${c.req.header("Host")}`)
      return c.text("The board answers only its own page.", 403);
    if (!same(c.req.query("token") ?? "", token))
      return c.text("Open the whole address that `slipway board` printed. Its token is new at each start.", 401);
    return proceed();
  });

  app.get("/", (c) => c.html(html));
  app.get("/api/runs", (c) => c.json({ repository: basename(location.root), rows: list() }));

  /** With `after`, waits until the run is no longer at that version. */
  async function whenChanged(c: Context, source: RunSource): Promise<void> {
    const until = Date.now() + PATIENCE_MS[source.read().state.status === "running" ? "running" : "still"];
    while (source.read().version === c.req.query("after") && Date.now() < until && !c.req.raw.signal.aborted)
      await sleep(LOOK_EVERY_MS);
  }

  app.get("/api/run", async (c) => {
    const source = sourceOf(c.req.query("run"));
    await whenChanged(c, source);
    const view = (await source.get("run")) as RunView;
    const { folder, page } = source.read().state.stop?.prototype ?? {};
    const frame = page && prototypePath(view.run) + page.split("/").map(encodeURIComponent).join("/");
    return c.json(view.stop?.prototype ? { ...view, stop: { ...view.stop, prototype: { folder, frame } } } : view);
  });

  app.get("/api/:kind{(?:task|time|files|diff|log|screenshot)}", async (c) => {
    const value = await sourceOf(c.req.query("run")).get(c.req.param("kind") as RunKind, c.req.query("name"));
    return value === undefined ? c.text("It is not among the run's files.", 404) : c.json(value);
  });

  app.post("/api/act", async (c) => {
    const { state } = sourceOf(c.req.query("run")).read();
    const { data: action } = actionSchema.safeParse(await c.req.json().catch(() => undefined));
    if (!action) throw new BadInput("The board knows no such action.");
    // A yes to one plan must never approve the one that has taken its place.
    if (action.kind !== "stop" && (action.stop !== state.stop?.key || !isOpen(state)))
      return c.text("The run has moved on since this was shown. Nothing was done.", 409);
    await act(state.run, action);
    return c.json(null);
  });
  return app;
}

/** Serves a repository's runs on loopback. */
export async function serveBoard(options: BoardOptions): Promise<{ url: string; close(): void }> {
  const token = randomBytes(24).toString("base64url");
  const server = createServer();
  await once(server.listen(options.port, "127.0.0.1"), "listening").catch((error: NodeJS.ErrnoException) => {
    const why = error.code === "EADDRINUSE" ? "is in use" : `can't be used (${error.code})`;
    throw new BadInput(`Port ${options.port} ${why}. Leave out --port to get a free one.`);
  });
  const { port } = server.address() as AddressInfo;
  server.on("request", getRequestListener(routes(options, token, port).fetch, { overrideGlobalObjects: false }));
  return { url: `http://127.0.0.1:${port}/?token=${token}`, close: () => server.close().closeAllConnections() };
}
