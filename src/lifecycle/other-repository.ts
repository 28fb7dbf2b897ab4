import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isInside } from "../workspace/sandbox/access.ts";

/** Words that make a path something to read, not something to change. */
const REFERENCE =
  /\b(like|see|as in|similar|refer\w*|example|inspired|cop(y|ied)|based on|modell?ed|read|look at|compare\w*|don't|do not|never|leave)\b|^\s*(at|File) /i;

function repositoryOf(path: string): string | undefined {
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return realpathSync(folder);
  }
  return undefined;
}

/** Another repository that the request asks to change, if it names one by its path. */
export function otherRepository(request: string, root: string, cwd: string): string | undefined {
  const prose = request.replace(/^(`{3,}|~{3,}).*?^\1/gms, "");
  for (const sentence of prose
    .split(/\n|(?<=[^.][.!?])\s/)
    .filter((text) => text.includes("/") && !REFERENCE.test(text))) {
    for (const [word] of sentence.matchAll(/(?<=^|[\s`'"(])(\.\.|~)?\/[^\s`'",;:)]+/g)) {
      const other = repositoryOf(resolve(cwd, word.replace(/^~/, homedir()).replace(/\.$/, "")));
      // A repository round this one, or in a dot folder, is a home or a tool, not a project.
      if (other && !isInside(root, other) && !isInside(other, root) && !/\/\.[^/]/.test(other)) return other;
    }
  }
  return undefined;
}
