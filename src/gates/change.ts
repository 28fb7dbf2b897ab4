import type { Outcome } from "../domain/verdict.ts";
import { count, some } from "../domain/wording.ts";
import type { Subject } from "./gate.ts";

const CONFLICT = /^(<{7}|>{7}) [0-9a-f]{40}/m;

/** There is a change, and it holds neither a merge conflict nor a secret. */
export async function change({ checker, base, files, before, after }: Subject): Promise<Outcome> {
  const fail = (summary: string, detail?: string): Outcome => ({ status: "fail", summary, detail });
  if (!files.length)
    return fail(
      "Nothing was changed.",
      "Make the change in the workspace's files. Files that git ignores, and files inside a submodule, are not part of it.",
    );
  const conflicted = [...after].flatMap(([path, text]) =>
    CONFLICT.test(text) && !CONFLICT.test(before.get(path) ?? "") ? path : [],
  );
  if (conflicted.length)
    return fail(
      `Conflict markers are left in ${some(conflicted)}.`,
      "Keep what both sides meant, and remove the markers.",
    );
  const { secrets, repository } = checker.site;
  for (const [path, text] of after) {
    for (const { name, value } of secrets.found(text)) {
      const { status } = await repository.run(["grep", "--quiet", "-F", "-f", "-", base], { input: value, allow: [1] });
      if (status) return fail(`${path} holds the secret value of ${name}.`, "Read it from the environment instead.");
    }
  }
  return { status: "pass", summary: `${count(files.length, "file")} changed, with no secret or conflict in them.` };
}
