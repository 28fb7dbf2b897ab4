import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { readConfig, saveConfig, saveDeltas } from "../dist/specs/change.js";
import { engramPort } from "../dist/specs/stores/engram-client.js";
import { openStore } from "../dist/specs/stores/index.js";
import { ARTIFACTS } from "../dist/specs/stores/store.js";
import { engram } from "./support/engram.js";
import { project } from "./support/project.js";
import { archive, mainSpec, requirement, tree, under } from "./support/specs.js";

async function opened(context, kind, options) {
  const user = project(context, {}, { folder: "Shop" });
  const server = await engram(context, options);
  const open = () => openStore(user.root, kind, server.port);
  return { user, server, open, store: await open() };
}

async function propose(store, change, deltas) {
  await store.create(change);
  await saveDeltas(store, change, new Map(Object.entries(deltas)));
}

const expiry = (words) => requirement("Expiry", `Sessions SHALL end ${words}.`);
const AWKWARD = [
  "",
  "  spaced\r\n\r\n",
  "a  b",
  "A b",
  "a  b",
  "<private>x</private> <\\PRIVATE>y</private>",
  "é😀漢".repeat(900),
  "line\n<!-- end -->\n".repeat(400),
];

describe.concurrent.for(["openspec", "engram", "none"])("the %s store", (kind) => {
  test("gives back exactly what it was given", async (context) => {
    const { expect } = context;
    const { user, store, open } = await opened(context, kind);
    expect([await store.changes(), await store.capabilities(), await store.config()]).toEqual([[], [], undefined]);
    expect(existsSync(join(user.root, "openspec"))).toBe(false);
    const names = ["a", "b"].map((end) => `Long-${"x".repeat(130)}-${end}`);
    for (const name of names.toReversed()) await store.create(name);
    const [one, two] = names;
    await Promise.all(ARTIFACTS.map((artifact) => store.write(one, artifact, `${artifact} on themes`)));
    for (const text of AWKWARD) {
      await store.write(two, "design", text);
      expect(await store.read(two, "design")).toBe(text);
    }
    await store.writeDeltas(one, new Map([["old", "x"]]));
    const deltas = [
      ["area/b", "<!-- capability 1 c -->\n"],
      ["ui", AWKWARD[6]],
    ];
    await store.writeDeltas(one, new Map(deltas.toReversed()));
    await Promise.all([store.updateState(one, { verify: { passed: true } }), store.updateState(one, { more: 1 })]);
    await saveConfig(store, { context: "A shop", tdd: true });
    await saveConfig(store, { coverage_threshold: 80 });

    const again = await open();
    expect(await again.changes()).toEqual(names);
    for (const artifact of ARTIFACTS) expect(await again.read(one, artifact)).toBe(`${artifact} on themes`);
    expect(await again.read(two, "proposal")).toBeUndefined();
    expect([...(await again.deltas(one))]).toEqual(deltas);
    expect([await again.state(one), await again.state(two)]).toEqual([{ verify: { passed: true }, more: 1 }, {}]);
    expect(await readConfig(again)).toMatchObject({ context: "A shop", tdd: true, coverage_threshold: 80 });
    expect(await again.related("Dark themes, please")).toMatchObject([
      { change: one, excerpt: expect.stringContaining("on themes") },
    ]);
    await expect(again.create("../out")).rejects.toThrow("can't name a change");
    await again.discard(one);
    expect([await again.changes(), await again.read(one, "tasks"), await again.related("themes")]).toEqual([
      [two],
      undefined,
      [],
    ]);
    expect(user.git("status", "--porcelain")).toBe(kind === "openspec" ? "?? openspec/" : "");
  });

  test("archives a change unless it failed verify, or would undo another", async (context) => {
    const { expect } = context;
    const { user, store } = await opened(context, kind);
    const first = mainSpec(expiry("after 30 minutes"));
    await propose(store, "first", { auth: first });
    await store.updateState("first", { verify: { passed: false } });
    await expect(archive(store, "first")).rejects.toThrow("first failed its verification");
    await store.updateState("first", { verify: { passed: true } });
    const { name } = await archive(store, "first");
    expect([await store.changes(), await store.isOpen("first")]).toEqual([[], false]);
    if (kind === "none") {
      expect(tree(join(user.root, ".git/slipway"))).toEqual({});
      return;
    }
    expect([await store.archived(), await store.capabilities(), await store.spec("auth")]).toEqual([
      [name],
      ["auth"],
      first,
    ]);
    await expect(archive(store, "first")).rejects.toThrow(`first is already archived, as ${name}.`);

    await propose(store, "shorter", { auth: under("MODIFIED", expiry("after 15 minutes")) });
    await propose(store, "logged", { auth: under("MODIFIED", expiry("after 30 minutes, with a log line")) });
    await propose(store, "never", {
      auth: under("ADDED", requirement("Stay")) + under("REMOVED", "### Requirement: Expiry"),
    });
    await archive(store, "shorter");
    await expect(archive(store, "logged")).rejects.toThrow(
      /:3: "Expiry" has changed since .* the statement \("15", "30"\)/,
    );
    await expect(archive(store, "never")).rejects.toThrow(/if it should still go, archive with --overwrite/);
    // An edit by hand records nothing, so it passes on its words alone.
    const both = expiry("after 15 minutes, with a log line");
    await store.writeDeltas("logged", new Map([["auth", under("MODIFIED", both)]]));
    await archive(store, "logged");
    expect(await store.spec("auth")).toBe(mainSpec(both));
    await archive(store, "never", { overwrite: true });
    expect(await store.spec("auth")).toBe(mainSpec(requirement("Stay")));
  });
});

describe.concurrent("Engram", () => {
  test("is the default only where it answers and there is no openspec folder", async (context) => {
    const { user, server, store } = await opened(context);
    const stranger = await engram(context, { service: "other" });
    context
      .expect([store.kind, (await openStore(user.root, undefined, stranger.port)).kind])
      .toEqual(["engram", "none"]);
    await context.expect(openStore(user.root, "engram", 0)).rejects.toThrow("Engram doesn't answer");
    user.write({ "openspec/config.yaml": "", "src/a": "" });
    context
      .expect(await openStore(join(user.root, "src"), undefined, server.port))
      .toMatchObject({ kind: "openspec", root: user.root });
    context.expect([engramPort(""), engramPort("9")]).toEqual([7437, 9]);
  });

  test("keeps the old texts when a save fails at any point of an archive", async (context) => {
    const { expect } = context;
    const { server, store } = await opened(context, "engram");
    const long = (name) => requirement(name, `It SHALL ${"go on ".repeat(400)}.`);
    await propose(store, "first", { auth: mainSpec(long("A")) });
    await archive(store, "first");
    await propose(store, "second", { auth: under("ADDED", long("B")), pay: mainSpec(long("C")) });
    let failures = 0;
    for (; ; failures++) {
      let saves = 0;
      server.refuses = () => saves++ === failures;
      const error = await archive(store, "second").then(() => undefined, String);
      if (!error) break;
      expect(error).toMatch(/Engram, on port \d+, failed at \/observations: 500/);
      expect([await store.changes(), await store.capabilities(), await store.spec("auth")]).toEqual([
        ["second"],
        ["auth"],
        mainSpec(long("A")),
      ]);
    }
    expect(failures).toBeGreaterThan(5);
    expect(await store.spec("auth")).toBe(mainSpec(long("A"), long("B")));
  });

  test("notices content that was cut", async (context) => {
    const { store } = await opened(context, "engram", { limit: 500 });
    await context
      .expect(store.write("c", "design", "x".repeat(600)))
      .rejects.toThrow("did not keep sdd/c/design as it was sent");
  });

  test("archives, through the CLI, a change that Agent Teams Lite saved", async (context) => {
    const { user, server, store } = await opened(context, "engram");
    const content = `# Delta for UI\n\n${under("ADDED", requirement("Dark"))}${mainSpec(requirement("Sign in"))}`;
    server.save({ title: "sdd/dark/spec", topic_key: "sdd/dark/spec", project: "shop", scope: "project", content });
    const { json } = await user.start(["sdd", "archive", "dark", "-y", "--json"], {
      env: { ENGRAM_PORT: `${server.port}` },
    });
    context.expect(json).toMatchObject({ store: "engram", archived: true, totals: { added: 2 } });
    context.expect(await store.capabilities()).toEqual(["auth", "ui"]);
  });
});
