import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fields, git } from "../workspace/git/git.ts";
import { packageFields } from "../workspace/packages/project.ts";
import { detectToolchain } from "../workspace/packages/toolchains.ts";
import type { Detected } from "./stores/store.ts";

const STACKS: Record<string, string[]> = {
  "Node.js": ["package.json"],
  TypeScript: ["tsconfig.json"],
  Python: ["pyproject.toml", "setup.py", "requirements.txt"],
  Go: ["go.mod"],
  Rust: ["Cargo.toml"],
  Ruby: ["Gemfile"],
  PHP: ["composer.json"],
  JVM: ["pom.xml", "build.gradle", "build.gradle.kts"],
};

/** The stack and test command that the working files show. It needs no commit. */
export async function detectContext(root: string): Promise<Detected> {
  const has = (path: string): boolean => existsSync(join(root, path));
  const text = (path: string): string => (has(path) ? readFileSync(join(root, path), "utf8") : "");
  const scriptsOf = (path: string): Record<string, string> => packageFields(text(path)).scripts ?? {};
  const testCommand = (paths: readonly string[]): string | undefined =>
    detectToolchain({
      has,
      text,
      some: (pattern) => paths.some((path) => pattern.test(path)),
      scripts: scriptsOf("package.json"),
      innerScripts: paths.flatMap((path) => (path.endsWith("/package.json") ? Object.keys(scriptsOf(path)) : [])),
    }).test;
  const stack = Object.entries(STACKS).flatMap(([name, files]) => (files.some(has) ? name : []));

  // Listing a large repository would take longer than the rest of an archive, and one manifest mostly settles it.
  const declared = stack.filter((name) => name !== "TypeScript").length === 1 ? testCommand([]) : undefined;
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"];
  return { stack, test_command: declared ?? testCommand(fields(await git(listing, { cwd: root, allow: "any" }))) };
}
