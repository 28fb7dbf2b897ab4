import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { installFor } from "../../build/jobs/start.ts";
import type { Owned } from "../../build/run.ts";
import { Failure } from "../../domain/errors.ts";
import type { Commit } from "../../domain/job.ts";
import { bullets, clip, headline, paragraphs } from "../../domain/wording.ts";
import { remove } from "../../workspace/disk.ts";
import { type GitOutput, git, runGit } from "../../workspace/git/git.ts";

const UNBORN = "refs/heads/slipway-unborn";

/** The goal as a subject in the style of the repository's recent ones, and the tasks as the body. */
export async function commitMessage({ state, repository }: Owned, parent: Commit | undefined): Promise<string> {
  const subjects = parent
    ? (
        await repository.git([
          "log",
          "-20",
          "--no-merges",
          "--no-show-signature",
          "--encoding=UTF-8",
          "--format=%s",
          parent,
        ])
      ).split("\n")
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

const runHook = (name: string, cwd: string, args: string[] = [], settings: string[] = []): Promise<GitOutput> =>
  runGit([...settings, "hook", "run", "--ignore-missing", name, "--", ...args], {
    cwd,
    env: { GIT_EDITOR: ":" },
    allow: "any",
    attached: true,
  });

export const runPostCommit = (root: string): Promise<unknown> => runHook("post-commit", root);

export interface Draft {
  /** Holds the files to commit. */
  change: Commit;
  parent?: Commit;
  /** The ref that hooks should find checked out. */
  branch?: string;
  message: string;
}

/**
 * The tree and the message as the user's hooks leave them. They run in a workspace that git takes for a linked
 * worktree, so that one which rewrites files or fails leaves the checkout alone.
 */
async function throughHooks(run: Owned, root: string, draft: Draft): Promise<{ tree: string; message: string }> {
  const { repository, pool } = run;
  const { change, parent, branch, message } = draft;
  const hooks = await git(["rev-parse", "--path-format=absolute", "--git-path", "hooks"], { cwd: root });
  const present: string[] = [];
  for (const name of ["pre-commit", "prepare-commit-msg", "commit-msg"]) {
    // Newer gits also take hooks from their settings. Older ones have no `hook list`.
    if (existsSync(join(hooks, name)) || !(await runGit(["hook", "list", name], { cwd: root, allow: "any" })).status)
      present.push(name);
  }
  if (!present.length) return { tree: await repository.treeOf(change), message };
  // Inside the user's git directory, where their `includeIf "gitdir:…"` settings apply.
  const gitDir = join(run.journal.folder, "committing");
  await remove(gitDir);
  const hooked = pool.with(change, async (workspace) => {
    const cwd = workspace.dir;
    const messageFile = join(gitDir, "COMMIT_EDITMSG");
    await installFor(run, workspace, change);
    mkdirSync(join(gitDir, "reftable"), { recursive: true });
    writeFileSync(messageFile, `${message}\n`);
    writeFileSync(join(gitDir, "commondir"), `${repository.location.commonDir}\n`);
    writeFileSync(join(gitDir, "HEAD"), `ref: ${UNBORN}\n`);
    await rm(join(cwd, ".git"), { recursive: true });
    writeFileSync(join(cwd, ".git"), `gitdir: ${gitDir}\n`);
    // Where refs are kept in a reftable, git doesn't read the file HEAD.
    await repository.git(["symbolic-ref", "HEAD", branch ?? UNBORN], { cwd });
    if (!branch && parent) await repository.git(["update-ref", "--no-deref", "HEAD", parent], { cwd });
    await repository.git(["read-tree", "--reset", change], { cwd });
    await repository.git(["update-index", "-q", "--refresh"], { cwd, allow: [1] });
    for (const name of present) {
      const args = { "prepare-commit-msg": [messageFile, "message"], "commit-msg": [messageFile] }[name];
      const { status, stderr } = await runHook(name, cwd, args, ["-c", `core.hooksPath=${hooks}`]);
      run.signal.throwIfAborted();
      if (status) throw new Failure(`Your ${name} hook rejected the commit:\n${clip(stderr.trim(), 3000)}`);
    }
    return { tree: await repository.git(["write-tree"], { cwd }), message: readFileSync(messageFile, "utf8") };
  });
  return hooked.finally(() => remove(gitDir));
}

/** Makes a commit as the user would in the checkout at `root`: with their identity, hooks and signing. No ref moves. */
export async function commitAsUser(run: Owned, root: string, draft: Draft): Promise<Commit> {
  const { tree, message } = await throughHooks(run, root, draft);
  const sign = (await git(["config", "--type=bool", "commit.gpgSign"], { cwd: root, allow: [1] })) === "true";
  const args = ["commit-tree", ...(sign ? ["-S"] : []), ...(draft.parent ? ["-p", draft.parent] : []), tree];
  const input = `${await git(["stripspace"], { cwd: root, input: message })}\n`;
  const { status, stdout, stderr } = await runGit(["-c", "i18n.commitEncoding=UTF-8", ...args], {
    cwd: root,
    input,
    allow: "any",
    attached: true,
  });
  if (status) throw new Failure(`git could not make the commit:\n${stderr.trim()}`);
  return stdout.toString().trim();
}
