import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, test } from "vitest";
import { bytesOf, held, hold, killTree, letGo, workspacesOf } from "./support/checkout.js";
import { needs } from "./support/programs.js";
import { MAIN, project, writeFiles } from "./support/project.js";
import { task } from "./support/samples.js";

const README = { "README.md": "Read me.\n" };
const prose = (id, more) => task(id, { owns: [`${id}.md`], proof: "none", ...more });
const A_THEN_B = [prose("a"), prose("b", { after: ["a"] })];
const HOLDS_B = { "builder:a": { write: { "a.md": "a\n" } }, "builder:b": { write: { "b.md": "half\n" }, sh: hold() } };

describe.concurrent("disk", () => {
  test("open gives an installed checkout, during the run too, and edits there are kept", async (context) => {
    const { expect } = context;
    const setup = "setup: mkdir -p node_modules/dep && echo installed > node_modules/dep/index.js\n";
    const p = project(context, { ...README, "slipway.yaml": setup }, { script: HOLDS_B });
    const running = p.run(A_THEN_B);
    await held(p);
    const { path, status, run } = (await p.cli("open", "--json")).json;
    const read = (name) => existsSync(join(path, name)) && readFileSync(join(path, name), "utf8");
    expect([status, ...["a.md", "b.md", "node_modules/dep/index.js"].map(read)]).toEqual([
      "running",
      "a\n",
      false,
      "installed\n",
    ]);
    const git = (...args) => p.git("-C", path, "-c", "user.name=Me", "-c", "user.email=me@example.com", ...args);
    writeFiles(path, { "a.md": "early stash\n" });
    git("stash");
    writeFiles(path, { "a.md": "first edit\n" });
    expect((await p.cli("open")).stdout).toBe(`${path}\n`);
    expect(read("a.md")).toBe("first edit\n");

    letGo(p);
    expect((await running).json.status).toBe("verified");
    expect(p.calls("builder")).toHaveLength(2);
    expect((await p.cli("open")).stderr).toContain(`They are kept at refs/slipway/${run}/edits/`);
    expect(["a.md", "b.md"].map(read)).toEqual(["a\n", "half\n"]);
    writeFiles(path, { "mine.md": "second edit\n" });
    const inside = await p.start(["accept"], { cwd: path });
    expect([inside.exit, inside.stderr]).toEqual([2, expect.stringContaining(`Run this in ${p.root}`)]);
    expect((await p.cli("accept")).stderr).toContain("Your edits in the opened checkout are not part of the result");
    expect([p.keeps("first edit"), p.keeps("second edit"), p.read("mine.md")]).toEqual([true, true, undefined]);
    expect(workspacesOf(p)).toEqual([]);

    await p.cli("open");
    const mine = ["older stash", "newer stash", "side branch", "third edit"];
    for (const text of mine) {
      writeFiles(path, { "a.md": `${text}\n` });
      if (text.endsWith("stash")) git("stash");
      if (text !== "side branch") continue;
      git("switch", "-qc", "side");
      git("commit", "-qam", "Try it");
      git("switch", "-q", "slipway");
    }
    const kept = (await p.cli("clean", "--closed")).stderr.match(/refs\S+\w/g);
    expect(kept.map((ref) => p.git("show", `${ref}:a.md`)).sort()).toEqual(mine.sort());
    expect([p.keeps("first edit"), p.keeps("early stash")]).toEqual([true, true]);
  });

  test("discard saves a killed run's files, removes its workspaces and follows no link", async (context) => {
    const { expect } = context;
    const links = `for link in link node_modules "$TMPDIR/link"; do ln -s "$SHARED/precious" "$link"; done
      mkdir -p "$TMPDIR/locked/in"; chmod -R a-w "$TMPDIR/locked"; rm -rf .git; ln -s "$SHARED/precious" .git`;
    const script = {
      "builder:a": { write: { "a.md": "a\n" }, sh: `${links}; rm -r config; ln -s "$SHARED/precious" config` },
      "builder:b": { write: { "b.md": "half\n" }, sh: `rm link; ${links}; ${hold()}` },
    };
    const p = project(context, { ...README, ".gitignore": ".env\n", "config/a.md": "a\n" }, { script });
    p.write({ "config/.env": "NAME=checkout\n" });
    writeFiles(p.shared, { "precious/.env": "precious\n" });
    const before = bytesOf(p);
    const running = p.run(A_THEN_B);
    await held(p);
    killTree(running.child.pid);
    await running;
    expect(await p.cli("discard")).toMatchObject({ exit: 2, stderr: expect.stringContaining("Add --yes") });
    expect(workspacesOf(p)).toHaveLength(1);
    expect((await p.cli("discard", "--yes")).stdout).toContain("is discarded. Its work stays at refs/slipway/");
    expect([workspacesOf(p), p.keeps("half"), p.sharedLines("precious/.env")]).toEqual([[], true, ["precious"]]);
    expect(bytesOf(p)).toEqual(before);
    for (const command of ["accept", "resume"])
      expect(await p.cli(command)).toMatchObject({ exit: 2, stderr: expect.stringContaining("was discarded") });
  });

  test("clean spares a live run, saves a dead one's work, and deletes only closed runs", async (context) => {
    const { expect } = context;
    const setup = "setup: mkdir -p node_modules/dep\n";
    const p = project(context, { ...README, "slipway.yaml": setup }, { script: HOLDS_B });
    const clean = async (...args) => (await p.cli("clean", "--json", ...args)).json.items.map(({ what }) => what);
    const running = p.run(A_THEN_B);
    await held(p);
    expect(await clean("--closed")).toEqual([]);
    killTree(running.child.pid);
    await running;
    const { run } = (await p.cli("status", "--json")).json;
    const spare = ["installed packages and caches", `workspaces of ${run}`];
    expect(await clean("--dry-run")).toEqual(spare);
    expect([workspacesOf(p), p.keeps("half")]).toEqual([[`workspaces/${run}`], false]);
    expect(await clean("--closed")).toEqual(spare);
    expect([workspacesOf(p), p.keeps("half")]).toEqual([[], true]);

    letGo(p);
    expect((await p.cli("resume")).exit).toBe(0);
    await p.cli("accept");
    expect(await clean("--closed")).toContain(`journal, logs and refs of ${run}`);
    expect([p.git("for-each-ref", "refs/slipway"), p.read("b.md")]).toEqual(["", "half\n"]);
    expect((await p.cli("clean")).stdout).toBe("There is nothing to free.\n");
  });

  needs("tmpfs")(
    "a full disk interrupts a run and undoes an accept, and both go on once there is room",
    async (context) => {
      const { expect } = context;
      const fill = 'cat /dev/zero > "$SHARED/../disk/filler" || true';
      const script = {
        "builder:a": { sh: "seq 100000 > a.md; echo changed > README.md" },
        "builder:b": [{ write: { "b.md": "half\n" }, sh: fill }, { sh: "echo rest >> b.md" }],
      };
      const p = project(context, README, { script });
      // The mount is seen only inside its own namespace, so the whole story is told there.
      const story = `SHARED=${p.shared}
      slipway() { "${process.execPath}" "${MAIN}" "$@" 2>&1; echo "exit $?"; }
      mkdir ../disk; mount -t tmpfs -o size=16m small ../disk; cp -a . ../disk/repo; cd ../disk/repo
      export XDG_CACHE_HOME=$PWD/../cache
      slipway run --yes --plan ${p.file("plan.yaml", { goal: "Do the work", tasks: A_THEN_B })}; echo ---
      slipway resume; echo ---
      rm ../filler; slipway resume; echo ---
      ${fill} 2>/dev/null; truncate -s -200K ../filler; slipway accept; git status --porcelain; ls .git/*.lock; echo ---
      rm ../filler; slipway accept; git status --porcelain; cat b.md`;
      const { stdout } = await promisify(execFile)("unshare", ["-Urm", "sh", "-c", story], { cwd: p.root, env: p.env });
      const [full, stillFull, resumed, refused, accepted] = stdout.split("---\n");
      expect(full).toMatch(/is interrupted\. The disk is full\.[\s\S]*exit 130\n$/);
      expect(stillFull).toMatch(/The disk is full\./);
      expect(resumed).toMatch(/is verified\.[\s\S]*exit 0\n$/);
      expect(refused).toMatch(/git could not apply the change[\s\S]*Nothing was changed[\s\S]*exit 1\n$/);
      expect(accepted).toMatch(/is accepted .*\nexit 0\nhalf\nrest\n$/);
      expect(p.calls("builder").map((call) => call.task)).toEqual(["a", "b", "b"]);
    },
  );
});
