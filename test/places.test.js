import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { needs } from "./support/programs.js";
import { project, writeFiles } from "./support/project.js";
import { builds, QUICK } from "./support/samples.js";

/** A sandboxed run whose builder first shows what it can read of the files that `prepare` plants and names. */
async function readIn(context, prepare, folder) {
  const sh = `while read -r file; do grep -s planted "$file"; done < "$SHARED/files" > "$SHARED/read"; true`;
  const p = project(context, QUICK, { folder, sandbox: true, script: { builder: builds("a", { sh }) } });
  const files = prepare(p);
  for (const file of files) writeFiles("/", { [file]: `# planted in ${file}, for https://me:token@example.invalid\n` });
  writeFiles(p.shared, { files: `${files.join("\n")}\n` });
  const run = await p.small();
  context.expect(run.json.status, run.all).toBe("verified");
  return p.sharedLines("read");
}

describe.concurrent("the sandbox, wherever things are", () => {
  needs("sandbox")("works in a home and a cache that lie behind links", async (context) => {
    const read = await readIn(context, (p) => {
      mkdirSync(join(p.top, "disk"));
      symlinkSync(join(p.top, "disk"), join(p.home, ".cache"));
      symlinkSync(p.home, join(p.top, "linked"));
      p.env.HOME = join(p.top, "linked");
      return [join(p.env.HOME, ".ssh/id_rsa"), join(p.env.HOME, ".cache/slipway/other")];
    });
    context.expect(read).toEqual([]);
  });

  needs("sandbox")(
    "hides moved logins, and the journal of a checkout whose path looks like a glob",
    async (context) => {
      const prepare = (p) => {
        const moved = (path) => join(p.top, "moved", path);
        Object.assign(p.env, {
          CARGO_HOME: moved("cargo"),
          XDG_DATA_HOME: moved("data"),
          GEMINI_CLI_HOME: moved("gemini"),
          KUBECONFIG: `${moved("one")}:${moved("two")}`,
        });
        return [
          ...["cargo/credentials.toml", "data/opencode/auth.json", "gemini/.gemini/oauth_creds.json", "two"].map(moved),
          ...[".gitconfig", ".config/git/config"].map((path) => join(p.home, path)),
          ...["slipway/other", "modules/lib/config"].map((path) => join(p.root, ".git", path)),
        ];
      };
      context.expect(await readIn(context, prepare, "[old] work?/repo")).toEqual([]);
    },
  );
});
