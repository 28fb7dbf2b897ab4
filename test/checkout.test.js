import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { bytesOf, changedBy, DIRTY_STATUS, held, hold, letGo, makeDirty, statusOf } from "./support/checkout.js";
import { project } from "./support/project.js";
import { builds, QUICK, task } from "./support/samples.js";

const prose = (id) => task(id, { owns: [`${id}.md`, id], proof: "none" });
const README = { "README.md": "Read me.\n" };

describe.concurrent("the user's checkout", () => {
  test("uncommitted work is seen by agents, survives byte for byte and is never committed", async (context) => {
    const { expect } = context;
    const sh = 'cat notes.md staged.md untracked.md > "$SHARED/saw"; test ! -e unwanted.md';
    const p = project(context, QUICK, { script: { builder: builds("a", { sh }) } });
    makeDirty(p);
    const before = bytesOf(p);
    expect((await p.small()).json.status).toBe("verified");
    expect(p.sharedLines("saw")).toEqual(["mine, unstaged\r", "mine, new", "mine, untracked"]);
    expect(bytesOf(p)).toEqual(before);

    expect((await p.cli("accept")).stderr).toContain("Your uncommitted work stays out of the commit");
    expect(changedBy(p)).toEqual(["A\tsrc/a.js", "A\ttest/a.test.js"]);
    expect(bytesOf(p)).toMatchObject({ files: before.files, stash: before.stash, config: before.config, locks: [] });
    expect(statusOf(p)).toBe(DIRTY_STATUS);
    expect(p.git("show", ":notes.md")).toBe("mine, staged");
    expect(p.git("log", "--branches", "--oneline", "-Smine")).toBe("");
  });

  test("whatever an agent does with git, its files count as they stand and nothing of the user's moves", async (context) => {
    const { expect } = context;
    const commit = "git add -A; git commit -qm mine";
    const acts = {
      commits: `${commit}; git checkout -qb other; git tag v9`,
      resets: `${commit}; git reset -q HEAD~1`,
      stashes: "git stash pop; git stash -u; git stash pop; git stash clear",
      configures: "git config user.name Agent; git config core.bare true",
      deletes: "git checkout -q --detach; git branch -D main other slipway; git gc -q --prune=now",
      pushes: `${commit}; git push origin HEAD:main; git push "$SHARED/../repo" +HEAD:other HEAD:refs/heads/new`,
      unroots: "rm -rf .git; git config user.name Agent; git checkout -qb escaped",
      nests: `mkdir -p nests/deep; cd nests; echo in > in.md; echo in > deep/in.md; git init -q; ${commit}; git init -q deep`,
    };
    const ids = Object.keys(acts);
    const step = (id) => [`builder:${id}`, { write: { [`${id}.md`]: "done\n" }, sh: `${acts[id]}; true` }];
    const p = project(context, README, { script: Object.fromEntries(ids.map(step)) });
    makeDirty(p);
    // Workspaces are under the home, which for many people is a repository too.
    p.git("init", "-q", p.home);
    const home = () => ["HEAD", "config"].map((name) => p.read(`../home/.git/${name}`));
    const before = [bytesOf(p), home()];
    const { json, all } = await p.run(ids.map(prose));
    expect(json.status, all).toBe("verified");
    expect([bytesOf(p), home()]).toEqual(before);
    expect(p.git("diff", "--name-only", json.ref.replace(/result$/, "snapshot"), json.ref).split("\n")).toEqual(
      [...ids.map((id) => `${id}.md`), "nests/deep/in.md", "nests/in.md"].sort(),
    );
    p.git("fsck", "--connectivity-only");
  });

  test("16 workspaces are made at once, with no lock error and no stray branch", async (context) => {
    const { expect } = context;
    const ids = Array.from({ length: 16 }, (_, i) => `t${i}`);
    const p = project(context, README);
    const agent = `[ "$SLIPWAY_ROLE" != builder ] || { echo x > "$SLIPWAY_TASK.md"; ${hold()}; }
      echo '{ "status": "ok", "executive_summary": "Done." }' > "$SLIPWAY_RESULT"`;
    p.settings({ sandbox: false, agent: { command: ["sh", p.file("agent.sh", `SHARED=${p.shared}\n${agent}`)] } });
    const before = bytesOf(p);
    const running = p.run(ids.map(prose), "--jobs", "16");
    await held(p, "held", 16);
    letGo(p);
    const { json, all } = await running;
    expect(json.status, all).toBe("verified");
    expect(p.git("diff", "--name-only", "HEAD", json.ref).split("\n")).toHaveLength(16);
    expect(bytesOf(p)).toEqual(before);
    expect(p.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  test("two runs at once don't disturb each other, and no command guesses between them", async (context) => {
    const { expect } = context;
    const writes = (id) => ({ write: { [`${id}.md`]: `${id}\n` }, sh: hold(id) });
    const p = project(context, README, { script: { "builder:a": writes("a"), "builder:b": writes("b") } });
    const start = (id) =>
      p.cli("run", "--yes", "--json", "--plan", p.file(`${id}.yaml`, { goal: "Same goal", tasks: [prose(id)] }));
    const running = [start("a"), start("b")];
    await Promise.all([held(p, "a"), held(p, "b")]);
    letGo(p, "a");
    const a = (await running[0]).json;
    for (const command of [["accept"], ["discard", "--yes"], ["stop"]]) {
      const { exit, stderr } = await p.cli(...command);
      expect([exit, stderr]).toEqual([2, expect.stringContaining("2 runs are open, so give the id of one")]);
    }
    expect((await p.cli("accept", a.run)).exit).toBe(0);
    letGo(p, "b");
    const b = (await running[1]).json;
    expect([b.status, b.jobs]).toEqual(["verified", a.jobs]);
    expect((await p.cli("accept", "--json")).json.run).toBe(b.run);
    expect([changedBy(p, "HEAD^"), changedBy(p)]).toEqual([["A\ta.md"], ["A\tb.md"]]);
  });

  test("a request that spans two repositories is refused before any spend; a mention is not", async (context) => {
    const { expect } = context;
    const p = project(context, README);
    const other = join(p.top, "client");
    p.git("init", "-q", other);
    mkdirSync(join(p.top, "plain"));
    for (const request of ["Rename the field here and in ../client.", `Also update \`${other}/src/api.js\` to match`]) {
      const { exit, stderr } = await p.small(request);
      expect([exit, stderr]).toEqual([2, expect.stringContaining(`${other}, which is another repository`)]);
    }
    const above = await p.start(["run", "Change both", "--yes"], { cwd: p.top });
    expect([above.exit, above.stderr]).toEqual([2, expect.stringContaining("holds client, repo. One run changes one")]);
    expect(existsSync(join(p.root, ".git/slipway"))).toBe(false);

    const mentions = `Do it like ../client does. Write logs to ../plain and serve /api/v1. Edit ${p.root}/README.md.`;
    const paused = await p.cli("run", `${mentions}\n\`\`\`\ncd ../client\n\`\`\``, "--flow", "small", "--json");
    expect(paused.json.status).toBe("paused");
    expect(p.calls()).toEqual([]);
  });
});
