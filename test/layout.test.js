import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { bytesOf, changedBy, statusOf } from "./support/checkout.js";
import { needs } from "./support/programs.js";
import { project, writeFiles } from "./support/project.js";
import { task } from "./support/samples.js";

const README = { "README.md": "Read me.\n" };
const PLAN = { goal: "Do the work", tasks: [task("all", { owns: ["."], proof: "none" })] };

/** Has an agent run `sh`, checks that the checkout is untouched until `accept`, and accepts. */
async function change({ expect }, p, sh, { cwd } = {}) {
  p.script({ builder: { sh: `set -e; ${sh}` } });
  const before = bytesOf(p);
  const { json, all } = await p.start(["run", "--plan", p.file("plan.yaml", PLAN), "--yes", "--json"], { cwd });
  expect(json.status, all).toBe("verified");
  expect(bytesOf(p)).toEqual(before);
  const accepted = await p.start(["accept"], { cwd });
  expect(accepted.exit, accepted.all).toBe(0);
}

describe.concurrent("wherever HEAD is", () => {
  test("no commit yet", async (context) => {
    const p = project(context, { "spec.md": "Mine.\n" }, { init: false });
    p.git("init", "-q", "-b", "trunk");
    await change(context, p, "cp spec.md a.md");
    context.expect(p.git("log", "--format=%s", "trunk")).toBe("Do the work");
    context.expect([changedBy(p), statusOf(p)]).toEqual([["A\ta.md"], "?? spec.md"]);
  });

  test("a detached HEAD in a shallow clone whose branch has another name", async (context) => {
    const { expect } = context;
    const p = project(context, README, { folder: "upstream" });
    p.git("branch", "-m", "trunk");
    p.commit({ "a.md": "a\n" });
    p.git("clone", "-q", "--depth=1", `file://${p.root}`, "../clone");
    p.root = join(p.top, "clone");
    p.git("checkout", "-q", "--detach");
    const trunk = p.git("rev-parse", "trunk");
    await change(context, p, "git log --format=%s > log.md");
    expect(p.read("log.md")).toBe("More\n");
    expect(p.git("rev-parse", "trunk", "HEAD^")).toBe(`${trunk}\n${trunk}`);
    expect([p.git("branch", "--show-current"), statusOf(p)]).toEqual(["", ""]);
  });

  test("a sparse checkout stays sparse, and agents see all of the tree", async (context) => {
    const { expect } = context;
    const p = project(context, { "in/a.md": "a\n", "out/b.md": "b\n", "out/c.md": "c\n" });
    p.git("sparse-checkout", "set", "--sparse-index", "in");
    await change(context, p, "cat out/b.md >> in/a.md; echo more >> out/b.md");
    expect(changedBy(p)).toEqual(["M\tin/a.md", "M\tout/b.md"]);
    expect([p.read("in/a.md"), existsSync(join(p.root, "out")), statusOf(p)]).toEqual(["a\nb\n", false, ""]);
  });

  test("a subfolder of a linked worktree, with spaces and non-ASCII in every path", async (context) => {
    const { expect } = context;
    const p = project(context, { "süb dir/naïve [1].md": "a\n" }, { folder: "my répo" });
    const first = p.root;
    p.git("worktree", "add", "-q", "-b", "feature", "../wörk $tree");
    p.root = join(p.top, "wörk $tree");
    const sh = `echo b >> "süb dir/naïve [1].md"; echo c > '-中文 "q" *.md'`;
    await change(context, p, sh, { cwd: join(p.root, "süb dir") });
    expect([p.read("süb dir/naïve [1].md"), p.read('-中文 "q" *.md'), statusOf(p)]).toEqual(["a\nb\n", "c\n", ""]);
    p.root = first;
    expect([p.git("log", "--format=%s", "main..feature"), p.read("süb dir/naïve [1].md")]).toEqual([
      "Do the work",
      "a\n",
    ]);
    expect(statusOf(p)).toBe("");
  });
});

describe.concurrent("bytes and modes", () => {
  test("run bits, links, binaries, CRLF and files that become folders", async (context) => {
    const { expect } = context;
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, i) => i));
    const files = {
      "old.bin": bytes,
      "dos.txt": "a\r\n",
      "on.sh": "a\n",
      "off.sh": "#!/bin/sh\n",
      "kept.sh": "#!/bin/sh\n",
    };
    const p = project(context, { ...files, file: "a\n", "folder/a.txt": "a\n" });
    symlinkSync("dos.txt", join(p.root, "link"));
    p.commit({ ".gitignore": "*.log\n", "tracked.log": "a\n" });
    p.git("add", "-f", "tracked.log");
    p.commit({});
    await change(
      context,
      p,
      `cat old.bin old.bin > new.bin; printf 'b\\r\\n' >> dos.txt; chmod +x on.sh; chmod -x off.sh; echo : >> kept.sh
       ln -sf on.sh link; ln -s nowhere dangling; echo b >> tracked.log; echo b > new.log
       rm file; mkdir file; echo b > file/b.txt; rm -r folder; echo b > folder`,
    );
    expect(readFileSync(join(p.root, "new.bin"))).toEqual(Buffer.concat([bytes, bytes]));
    const texts = ["dos.txt", "file/b.txt", "folder", "tracked.log", "new.log"].map((path) => p.read(path));
    expect(texts).toEqual(["a\r\nb\r\n", "b\n", "b\n", "a\nb\n", undefined]);
    const runs = (path) => Boolean(statSync(join(p.root, path)).mode & 0o100);
    expect(["on.sh", "off.sh", "kept.sh"].map(runs)).toEqual([true, false, true]);
    expect(["link", "dangling"].map((path) => readlinkSync(join(p.root, path)))).toEqual(["on.sh", "nowhere"]);
    expect(statusOf(p)).toBe("");
  });

  test("autocrlf, .gitattributes and core.fileMode mean the same in a workspace", async (context) => {
    const { expect } = context;
    const attributes = "*.sh eol=lf\n*.raw -text\n";
    const p = project(context, { ".gitattributes": attributes, "a.txt": "a\n", "a.sh": "a\n", "a.raw": "a\r\nb\n" });
    p.git("config", "core.autocrlf", "true");
    p.git("config", "core.fileMode", "false");
    p.write({ "a.txt": null });
    p.git("checkout", "a.txt");
    chmodSync(join(p.root, "a.raw"), 0o755);
    const sh = `test -z "$(git status --porcelain)"; grep -q $'\\r' a.txt
      printf 'b\\r\\n' | tee -a a.txt a.sh >> a.raw; echo new > b.txt`;
    await change(context, p, sh);
    const paths = ["a.txt", "b.txt", "a.sh", "a.raw"];
    expect(paths.map((path) => p.read(path))).toEqual(["a\r\nb\r\n", "new\r\n", "a\nb\n", "a\r\nb\nb\r\n"]);
    expect(paths.map((path) => p.git("show", `HEAD:${path}`))).toEqual(["a\nb", "new", "a\nb", "a\r\nb\nb"]);
    expect(statusOf(p)).toBe("");
  });

  test("a submodule's files are there to use, and its commit and the user's work in it stay", async (context) => {
    const { expect } = context;
    const p = project(context, { "lib.md": "lib\n" }, { folder: "lib" });
    p.root = join(p.top, "app");
    writeFiles(p.root, README);
    p.git("init", "-q");
    p.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "vendor/lib");
    p.commit({});
    p.write({ "vendor/lib/lib.md": "mine\n" });
    const sh = "cp vendor/lib/lib.md copy.md; cd vendor/lib; git init -q; git add -A; git commit -qm agent";
    await change(context, p, sh);
    expect(changedBy(p)).toEqual(["A\tcopy.md"]);
    expect([p.read("copy.md"), p.read("vendor/lib/lib.md"), statusOf(p)]).toEqual([
      "mine\n",
      "mine\n",
      " M vendor/lib",
    ]);
  });

  needs("git-lfs")("LFS files are whole for agents and pointers in the commit", async (context) => {
    const { expect } = context;
    const p = project(context, { ".gitattributes": "*.dat filter=lfs diff=lfs merge=lfs -text\n" });
    p.git("lfs", "install", "--local");
    const unfetched = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    p.commit({ "old.dat": "large\0old\n", "unfetched.dat": unfetched });
    await change(context, p, "rm old.dat; git checkout -q old.dat; cat old.dat old.dat > new.dat");
    expect(changedBy(p)).toEqual(["A\tnew.dat"]);
    expect(p.git("show", "HEAD:new.dat")).toMatch(/^version .*\noid sha256:\w{64}\nsize 20$/);
    expect([p.read("new.dat"), statusOf(p)]).toEqual(["large\0old\nlarge\0old\n", ""]);
    expect(readdirSync(p.root).sort()).toEqual([".git", ".gitattributes", "new.dat", "old.dat", "unfetched.dat"]);
  });
});
