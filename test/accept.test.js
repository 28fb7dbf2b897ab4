import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { bytesOf, changedBy, statusOf } from "./support/checkout.js";
import { needs } from "./support/programs.js";
import { project } from "./support/project.js";
import { builds, QUICK } from "./support/samples.js";

const NEW_FILES = ["A\tsrc/a.js", "A\ttest/a.test.js"];
const LINES = "one\n\n\n\ntwo\n\n\n\nthree\n";
const EDITS_LIST = builds("a", { write: { "list.md": LINES.replace("one", "ONE") } });

/** A project with a verified run, and a check that `accept` refuses with these words and changes nothing. */
async function verified(context, { files = {}, builder = builds("a"), prepare = () => {}, request } = {}) {
  const p = project(context, { ...QUICK, ...files }, { script: { builder } });
  prepare(p);
  const { json, all } = await p.small(request);
  context.expect(json.status, all).toBe("verified");
  async function refused(args, exit, words) {
    const before = bytesOf(p);
    const answer = await p.cli("accept", ...args);
    context.expect(answer.stderr).toMatch(words);
    context.expect(answer.exit).toBe(exit);
    context.expect(bytesOf(p)).toEqual(before);
    return answer;
  }
  return { p, run: json, refused };
}

describe.concurrent("accept", () => {
  needs("ssh-keygen")("commits as the user, signed and in their style, once, and never pushes", async (context) => {
    const { expect } = context;
    const prepare = (p) => {
      for (const subject of ["feat: add sums", "fix(add): carry the one"]) p.commit({}, subject);
      p.git("clone", "-q", "--bare", ".", "../remote.git");
      p.git("remote", "add", "origin", "../remote.git");
    };
    const { p, run, refused } = await verified(context, { prepare, request: "Add the a function." });
    const pushed = p.git("ls-remote", "origin");
    const key = join(p.top, "key");
    const settings = {
      "user.name": "Zoë Local",
      "gpg.format": "ssh",
      "user.signingKey": key,
      "commit.gpgSign": "true",
    };
    for (const setting of Object.entries(settings)) p.git("config", ...setting);
    await refused([], 1, /git could not make the commit/);

    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
    p.git("config", "gpg.ssh.allowedSignersFile", p.file("signers", `user@example.com ${p.read("../key.pub")}`));
    const { json, stderr } = await p.cli("accept", "--json");
    expect(json).toMatchObject({ status: "accepted", landed: { commit: p.git("rev-parse", "HEAD"), verified: true } });
    expect(stderr).not.toContain("run again");
    expect(p.git("log", "-1", "--format=%an|%cn|%ae|%G?|%B")).toBe(
      "Zoë Local|Zoë Local|user@example.com|G|feat: add the a function",
    );
    expect(p.git("rev-parse", "HEAD^{tree}")).toBe(p.git("rev-parse", `${run.ref}^{tree}`));
    expect(statusOf(p)).toBe("");
    expect(p.git("ls-remote", "origin")).toBe(pushed);
    await refused([], 0, /^$/);
    expect((await p.cli("discard", "--yes")).stderr).toContain("was accepted, so it can't be discarded");
  });

  test("refuses bad options, an unknown user, a held lock and a merge under way", async (context) => {
    const { p, refused } = await verified(context);
    await refused(["--branch", "main"], 2, /main already exists/);
    await refused(["--branch", "a..b"], 2, /not a valid branch name/);
    await refused(["--branch", "main/a"], 1, /'refs\/heads\/main' exists/);
    await refused(["--branch", "a", "--no-commit"], 2, /can't go with --no-commit/);
    await refused(["-m", " "], 2, /--message needs words/);
    p.write({ ".git/index.lock": "" });
    await refused([], 1, /Another git command holds .*index\.lock/);
    p.write({ ".git/index.lock": null, ".git/MERGE_HEAD": p.git("rev-parse", "HEAD") });
    await refused([], 1, /A merge is under way/);
    p.write({ ".git/MERGE_HEAD": null, "../home/.gitconfig": "[user]\nuseConfigOnly = true\n" });
    await refused([], 2, /git doesn't know who you are/);
    context.expect((await p.cli("accept", "--no-commit")).stdout).toContain("into the working files, with no commit");
    context.expect(statusOf(p)).toBe("?? src/a.js\n?? test/a.test.js");
  });

  test("on a moved HEAD, lands only a merge that passes the gates again", async (context) => {
    const { expect } = context;
    const builder = builds("a", { uses: "add", body: "add(0, 1)" });
    const { p, run, refused } = await verified(context, { builder });
    p.git("mv", "src/add.js", "src/sum.js");
    p.commit({ "test/add.test.js": QUICK["test/add.test.js"].replace("add.js", "sum.js") }, "Rename");
    const { stderr } = await refused([], 1, /HEAD has moved .* fails its gates:\n- clean-room: /);
    expect(stderr).toContain(`the result stays at ${run.ref}`);

    p.commit({ "src/add.js": 'export { add } from "./sum.js";\n' }, "Keep the old name");
    const accepted = await p.cli("accept", "-m", "My words  \n\n\n#1 is closed");
    expect(accepted.stderr).toContain("HEAD has moved since the run began, so the hard gates run again");
    expect(p.git("log", "-2", "--format=%B")).toBe("My words\n\n#1 is closed\n\nKeep the old name");
    expect(changedBy(p)).toEqual(NEW_FILES);
    expect(statusOf(p)).toBe("");
  });

  test("offers --branch for a conflict, which leaves the checkout alone", async (context) => {
    const { expect } = context;
    const { p, refused } = await verified(context, { files: { "list.md": LINES }, builder: EDITS_LIST });
    const start = p.git("rev-parse", "HEAD");
    p.commit({ "list.md": LINES.replace("one", "uno") });
    await refused([], 1, /conflicts with what is committed now in list\.md\.[\s\S]*accept --branch NAME/);
    await refused(["--no-commit"], 1, /conflicts with your working files in list\.md/);
    const { files, index, head } = bytesOf(p);
    expect((await p.cli("accept", "--branch", "try/it")).stdout).toContain("on the new branch try/it");
    expect(bytesOf(p)).toMatchObject({ files, index, head, locks: [] });
    expect(p.git("rev-parse", "try/it^")).toBe(start);
    expect(changedBy(p, "try/it")).toEqual(["M\tlist.md", ...NEW_FILES]);
  });

  test("never writes over uncommitted work, even work that git hides; --no-commit merges with it", async (context) => {
    const { expect } = context;
    const { p, refused } = await verified(context, { files: { "list.md": LINES }, builder: EDITS_LIST });
    const mine = LINES.replace("three", "mine");
    p.write({ "src/a.js": "mine\n" });
    await refused([], 1, /uncommitted work of yours: src\/a\.js/);
    p.write({ ".git/info/exclude": "a.js\n" });
    await refused([], 1, /overwrite untracked or ignored files of yours: src\/a\.js\./);
    p.write({ "src/a.js": null });
    p.write({ "src/a.js/inner.txt": "mine\n" });
    await refused(["--no-commit"], 1, /overwrite untracked or ignored files of yours: src\/a\.js\/inner\.txt/);
    rmSync(join(p.root, "src/a.js"), { recursive: true });
    p.write({ ".git/info/exclude": "", "list.md": mine });
    p.git("update-index", "--assume-unchanged", "list.md");
    await refused([], 1, /'list\.md' not uptodate/);
    p.git("update-index", "--no-assume-unchanged", "list.md");
    p.git("add", "list.md");
    p.write({ "list.md": LINES });
    await refused([], 1, /uncommitted work of yours: list\.md[\s\S]*accept --no-commit/);

    p.write({ "list.md": mine });
    const { index, history } = bytesOf(p);
    expect((await p.cli("accept", "--no-commit")).stderr).toContain("Your files have changed since the run began");
    expect(p.read("list.md")).toBe(mine.replace("one", "ONE"));
    expect(bytesOf(p)).toMatchObject({ index, history, locks: [] });
  });

  test("never commits the uncommitted work that a change builds on", async (context) => {
    const prepare = (p) => p.write({ "src/mine.js": "export const mine = () => 1;\n" });
    const { p, refused } = await verified(context, { prepare, builder: builds("a", { uses: "mine", body: "mine()" }) });
    await refused([], 1, /Your uncommitted work stays out of the commit, and the tree that would land fails/);
    await refused(["--branch", "b"], 1, /It builds on your uncommitted work: commit that, then accept again/);
    p.commit({}, "My own");
    await p.cli("accept", "--branch", "b");
    context.expect(p.git("log", "--format=%s", "b")).toBe("Make the change\nMy own\nStart");
  });

  test("obeys hooks that reject, reformat and rewrite, and lands only what passes", async (context) => {
    const { expect } = context;
    const { p, refused } = await verified(context);
    const hook = (folder, name, body) => p.write({ [`${folder}/${name}`]: `#!/bin/sh\n${body}\n` });
    hook(
      ".git/hooks",
      "pre-commit",
      'echo spoilt > src/add.js; echo "no commits on $(git branch --show-current)"; exit 1',
    );
    await refused([], 1, /Your pre-commit hook rejected the commit:\nno commits on main\nNothing was changed/);
    hook(".git/hooks", "pre-commit", "sed -i.old s/1/2/ src/a.js; git add src/a.js");
    await refused([], 1, /Your pre-commit hook changed the files, and the tree that would land fails its gates/);

    p.git("config", "core.hooksPath", "build/hooks");
    hook("build/hooks", "commit-msg", "echo 'needs a ticket' >&2; exit 1");
    await refused([], 1, /Your commit-msg hook rejected the commit:\nneeds a ticket/);
    const format = 'for f in $(git diff --cached --name-only); do echo "// formatted" >> $f; git add $f; done';
    hook("build/hooks", "pre-commit", format);
    hook("build/hooks", "prepare-commit-msg", 'echo "[$2] $(cat "$1")" > "$1"');
    hook("build/hooks", "commit-msg", 'printf "\\nTicket: 7\\n" >> "$1"');
    hook("build/hooks", "post-commit", "git rev-parse HEAD > build/seen");
    const { stderr } = await p.cli("accept");
    expect(stderr).toContain("Your pre-commit hook changed the files, so the hard gates run again");
    expect(p.git("log", "-1", "--format=%B")).toBe("[message] Make the change\n\nTicket: 7");
    expect(changedBy(p)).toEqual(NEW_FILES);
    expect(p.read("src/a.js")).toMatch(/\/\/ formatted\n$/);
    expect(p.read("build/seen").trim()).toBe(p.git("rev-parse", "HEAD"));
    expect(statusOf(p)).toBe("");
  });

  test("takes a failed run only with --unverified, and says so in the commit", async (context) => {
    const { expect } = context;
    const gaveUp = builds("a", { result: { status: "failed" } });
    const p = project(context, QUICK, { script: { builder: gaveUp } });
    expect((await p.small()).json.status).toBe("failed");
    const before = bytesOf(p);
    expect(await p.cli("accept")).toMatchObject({ exit: 1, stderr: expect.stringContaining("failed, not verified") });
    expect(bytesOf(p)).toEqual(before);
    expect((await p.cli("accept", "--unverified")).stdout).toContain("is accepted, NOT verified,");
    expect(p.git("log", "-1", "--format=%b")).toBe("This change did not pass its checks.");
    expect(changedBy(p)).toEqual(NEW_FILES);
  });
});
