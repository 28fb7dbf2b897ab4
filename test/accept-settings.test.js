import { spawnSync } from "node:child_process";
import { describe, test } from "vitest";
import { project, writeFiles } from "./support/project.js";
import { builds, QUICK } from "./support/samples.js";

const knows = (words, ...command) => {
  const { stdout, stderr } = spawnSync("git", [...command, "-h"], { encoding: "utf8" });
  return (stdout + stderr).includes(words);
};

/** The repository has the newest formats, and the hook the newest form, that this machine's git knows. */
const FORMATS = ["--object-format=sha256", ...(knows("ref-format", "init") ? ["--ref-format=reftable"] : [])];
const HOOK = "{ git branch --show-current; git config user.email; git diff --cached --name-only; } > ~/saw";

describe("accept, under the user's git settings", () => {
  test("waits for git's own work, shows hooks the user's view, and keeps the message's letters", async (context) => {
    const { expect } = context;
    const p = project(context, QUICK, { init: false, script: { builder: builds("a") } });
    p.git("init", "-q", ...FORMATS);
    p.commit({}, "Start");
    const run = await p.small("Add café");
    expect(run.json.status, run.all).toBe("verified");

    p.git("update-ref", "CHERRY_PICK_HEAD", "HEAD");
    expect((await p.cli("accept")).stderr).toContain("A cherry-pick is under way");
    p.git("cherry-pick", "--quit");
    p.git("bisect", "start");
    expect((await p.cli("accept")).stderr).toContain("A bisect is under way");
    p.git("bisect", "reset");

    if (knows("hook list", "hook")) {
      p.git("config", "hook.look.event", "pre-commit");
      p.git("config", "hook.look.command", HOOK);
    } else p.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${HOOK}\n` });
    writeFiles(p.home, { work: "[user]\nemail = work@example.com\n" });
    p.git("config", "--global", `includeIf.gitdir:${p.root}/.path`, "~/work");
    p.git("config", "i18n.commitEncoding", "ISO-8859-1");
    const { exit, all } = await p.cli("accept");
    expect(exit, all).toBe(0);
    expect(p.read("../home/saw")).toBe("main\nwork@example.com\nsrc/a.js\ntest/a.test.js\n");
    expect(p.git("log", "-1", "--encoding=UTF-8", "--format=%ae %s")).toBe("work@example.com Add café");
  });
});
