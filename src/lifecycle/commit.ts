import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { installFor } from "../build/jobs.ts";
import type { Owned } from "../build/run.ts";
import { Failure } from "../domain/errors.ts";
import type { Commit } from "../domain/job.ts";
import { bullets, clip, headline, paragraphs } from "../domain/wording.ts";
import { git, runGit } from "../workspace/git.ts";

/** The goal as a subject in the style of the repository's recent ones, and the tasks as the body. */
export async function commitMessage({ state, repository }: Owned, parent: Commit | undefined): Promise<string> {
  const subjects = parent
    ? (await repository.git(["log", "-20", "--no-merges", "--no-show-signature", "--format=%s", parent])).split("\n")
    : [];
  const prefix = /^(feat|fix|chore|docs|refactor|test|build|ci|perf|style|revert)(\(.*\))?!?: /;
  const mostly = (holds: (subject: string) => boolean): boolean => subjects.filter(holds).length > subjects.length / 2;
  const goal = headline(state.plan?.goal ?? state.request ?? "").replace(/\.$/, "");
  const lower = mostly((subject) => /^\p{Ll}/u.test(subject.replace(prefix, "")));
  const words = lower ? goal.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase()) : goal;
  const kind =
    mostly((subject) => prefix.test(subject)) && !prefix.test(goal) ? `${/^fix/i.test(goal) ? "fix" : "feat"}: ` : "";
  const tasks = state.plan?.tasks ?? [];
  return paragraphs(kind + words, tasks.length > 1 && bullets(tasks.slice(0, 50).map(({ title }) => title)));
}

/** Runs one of the user's hooks. A refusal is theirs to read, and changes nothing. */
async function runHook(hooks: string, name: string, cwd: string, args: string[] = []): Promise<void> {
  const call = ["-c", `core.hooksPath=${hooks}`, "hook", "run", "--ignore-missing", name, "--", ...args];
  const { status, stderr } = await runGit(call, { cwd, env: { GIT_EDITOR: ":" }, allow: "any", attached: true });
  if (status)
    throw new Failure(`Your ${name} hook rejected the commit, so nothing was changed:\n${clip(stderr.trim(), 3000)}`);
}

/**
 * Commits the files of `change` as the user would: their identity, hooks and signing. It happens in a workspace that
 * git takes for a linked worktree, so that a hook which rewrites files or fails leaves the checkout alone.
 */
export async function commitAsUser(
  run: Owned,
  root: string,
  change: Commit,
  parent: Commit | undefined,
  branch: string | undefined,
  message: string,
): Promise<Commit> {
  const { repository, pool } = run;
  const hooks = await git(["rev-parse", "--path-format=absolute", "--git-path", "hooks"], { cwd: root });
  const gitDir = join(run.journal.folder, "landing");
  const messageFile = join(gitDir, "COMMIT_EDITMSG");
  await rm(gitDir, { recursive: true, force: true });
  mkdirSync(gitDir);
  writeFileSync(messageFile, `${message}\n`);
  let tree = await repository.treeOf(change);
  if (["pre-commit", "prepare-commit-msg", "commit-msg"].some((name) => existsSync(join(hooks, name)))) {
    tree = await pool.with(change, async (workspace) => {
      const cwd = workspace.dir;
      await installFor(run, workspace, change);
      writeFileSync(join(gitDir, "commondir"), `${repository.location.commonDir}\n`);
      writeFileSync(
        join(gitDir, "HEAD"),
        branch || !parent ? `ref: ${branch ?? "refs/heads/slipway-unborn"}\n` : `${parent}\n`,
      );
      await rm(join(cwd, ".git"), { recursive: true });
      writeFileSync(join(cwd, ".git"), `gitdir: ${gitDir}\n`);
      await repository.git(["read-tree", "--reset", change], { cwd });
      await repository.git(["update-index", "-q", "--refresh"], { cwd, allow: [1] });
      await runHook(hooks, "pre-commit", cwd);
      await runHook(hooks, "prepare-commit-msg", cwd, [messageFile, "message"]);
      await runHook(hooks, "commit-msg", cwd, [messageFile]);
      return repository.git(["write-tree"], { cwd });
    });
  }
  const sign = (await git(["config", "--type=bool", "commit.gpgSign"], { cwd: root, allow: [1] })) === "true";
  const args = ["commit-tree", ...(sign ? ["-S"] : []), ...(parent ? ["-p", parent] : []), tree];
  const { status, stdout, stderr } = await runGit(args, {
    cwd: root,
    input: readFileSync(messageFile),
    allow: "any",
    attached: true,
  });
  if (status) throw new Failure(`git could not make the commit, so nothing was changed:\n${stderr.trim()}`);
  return stdout.toString().trim();
}
